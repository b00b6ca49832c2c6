/** An MCP server on stdio, as a provider. Effect's client drops `list_changed`, insists on one protocol version, and loses a whole list to one bad tool. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import manifest from "../../../package.json" with { type: "json" }
import * as Aci from "../../../schema/Aci.ts"
import type { Program } from "../../../schema/AciConfig.ts"
import { digestOf } from "../../Secrets.ts"
import * as Programs from "../controller/Programs.ts"
import { unsent } from "../Responses.ts"
import type { Link } from "../controller/Provider.ts"
import * as JsonRpc from "./JsonRpc.ts"

type Tool = Readonly<Record<string, unknown>> & { readonly name: string }

const [maxPages, maxTools] = [64, 1024]

/** `npx` may download the server first. */
const startMs = 120_000

const isTool = (tool: unknown): tool is Tool =>
  Predicate.isObject(tool) && typeof tool.name === "string" && Object(tool.execution).taskSupport !== "required"

const snake = (name: string): string =>
  name
    .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z0-9_]/g, "_")
    .replace(/^(?![a-z])/, "tool_")

/** A name that is too long, or that reads the same as another, ends in its digest, whatever the order of the list. */
const byId = (server: string, tools: ReadonlyArray<Tool>): Map<string, Tool> => {
  const counts = new Map<string, number>()
  for (const { name } of tools) counts.set(snake(name), (counts.get(snake(name)) ?? 0) + 1)
  return new Map(
    tools.map((tool) => {
      const word = snake(tool.name)
      const id = `main.${server}.${word}`
      if (id.length <= 64 && (word === tool.name || counts.get(word) === 1)) return [id, tool]
      return [`${id.slice(0, 55)}_${digestOf(tool.name).slice(0, 8)}`, tool]
    })
  )
}

const capabilityOf = ([id, { description, inputSchema, name, title }]: readonly [string, Tool]): object => ({
  id,
  name: (Predicate.isString(title) ? title : name).slice(0, 200),
  description: Predicate.isString(description) ? description.slice(0, 4000) : "",
  params_schema: inputSchema,
  // Annotations are the server's own word.
  risk: "Medium",
  permissions: []
})

const ask = (
  peer: JsonRpc.Peer,
  method: string,
  params: object
): Effect.Effect<Record<string, unknown>, Aci.Response> =>
  Effect.flatMap(peer.request(method, params), (response) =>
    response.error ? Effect.fail(response) : Effect.succeed(Object(response.data))
  )

export const open: (name: string, program: Program, changed: () => void) => Effect.Effect<Link, never, Scope.Scope> =
  Effect.fnUntraced(function* (name, program, changed) {
    const scope = yield* Effect.scope
    const mayStart = Programs.allowance()
    let session: Deferred.Deferred<JsonRpc.Peer, Aci.Response> | undefined
    let names = new Map<string, string>()
    let complaint: (() => string) | undefined

    const learn = Effect.fnUntraced(function* (peer: JsonRpc.Peer) {
      let found: ReadonlyArray<Tool> = []
      let cursor: unknown
      for (let page = 0; page === 0 || (cursor && page < maxPages && found.length < maxTools); page++) {
        const result = yield* ask(peer, "tools/list", cursor ? { cursor } : {})
        found = [...found, ...[result.tools].flat().filter(isTool)].slice(0, maxTools)
        cursor = result.nextCursor
      }
      const tools = [...byId(name, found)]
      names = new Map(tools.map(([id, tool]) => [id, tool.name]))
      return Aci.ok(tools.map(capabilityOf))
    })

    const begin = Effect.gen(function* () {
      const child = yield* Effect.mapError(Programs.start(program), unsent)
      complaint = Programs.complaintOn(child.stderr)
      const peer = JsonRpc.over(child, (method) => method === "notifications/tools/list_changed" && changed())
      const clientInfo = { name: Aci.controllerName, version: manifest.version }
      // Listing and calling tools is the same in every version that a server may answer with.
      yield* ask(peer, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo })
      peer.notify("notifications/initialized")
      yield* learn(peer)
      // From now on, its log can quote parameters.
      complaint = undefined
      return peer
    }).pipe(
      Effect.mapError(({ error }) => unsent(error?.message ?? "")),
      Effect.timeoutOrElse({ duration: startMs, orElse: () => Effect.fail(unsent("The MCP server is silent")) })
    )

    /** The server lives in a fiber of its own, so that a caller who gives up does not end it. */
    const connected: Effect.Effect<JsonRpc.Peer, Aci.Response> = Effect.suspend(() => {
      if (session) return Deferred.await(session)
      if (!mayStart()) return Effect.fail(unsent(`The MCP server keeps ending: ${Programs.tooOften}`))
      const ready = (session = Deferred.makeUnsafe())
      return begin.pipe(
        Effect.flatMap((peer) =>
          Effect.andThen(Deferred.succeed(ready, peer), Effect.andThen(Effect.sync(changed), peer.ended))
        ),
        Effect.catch((response) => Deferred.fail(ready, response)),
        Effect.ensuring(
          Effect.suspend(() => {
            session = undefined
            return Deferred.fail(ready, unsent("The MCP server was stopped"))
          })
        ),
        Effect.scoped,
        Effect.forkIn(scope),
        Effect.andThen(Deferred.await(ready))
      )
    })

    const call = Effect.fnUntraced(function* (action: string, params: unknown) {
      const peer = yield* connected
      const tool = names.get(action)
      if (!tool) return Aci.error("unknown_action", `${name} no longer has ${action}`)
      const { content, isError, structuredContent } = yield* ask(peer, "tools/call", {
        name: tool,
        arguments: params
      })
      const result = structuredContent === undefined ? { content } : { content, structuredContent }
      return isError ? Aci.error("handler_failed", "The tool reported an error", result) : Aci.ok(result)
    })

    return {
      list: () => Effect.catch(Effect.flatMap(connected, learn), Effect.succeed),
      call: (action, params) => Effect.catch(call(action, params), Effect.succeed),
      complaint: () => (session ? undefined : complaint?.())
    }
  })
