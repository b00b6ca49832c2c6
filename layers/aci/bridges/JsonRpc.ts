/** MCP's JSON-RPC, a message to a line, with a child process. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { ChildProcessWithoutNullStreams } from "node:child_process"
import * as Aci from "../../../schema/Aci.ts"
import * as Lines from "../../../src/ingress/Lines.ts"
import { attempt } from "../../host/Proc.ts"
import { unsent } from "../controller/Provider.ts"

export interface Peer {
  readonly request: (method: string, params: object) => Effect.Effect<Aci.Response>
  readonly notify: (method: string, params?: object) => void
  /** Says how the process ended. */
  readonly ended: Effect.Effect<string>
}

const [methodNotFound, invalidParams] = [-32_601, -32_602]

export const over = (child: ChildProcessWithoutNullStreams, notified: (method: unknown) => void): Peer => {
  const waiting = new Map<unknown, (response: Aci.Response) => void>()
  const splitter = new Lines.Splitter(Aci.maxMessageBytes)
  let lastId = 0

  const write = (message: object): void => void child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const notify: Peer["notify"] = (method, params) => write({ method, params })
  const answerAll = (response: Aci.Response): void => waiting.forEach((answer) => answer(response))

  const receive = (line: Lines.Line): void => {
    // Its id went with it, so it can be told only to a lone caller.
    if (line === Lines.tooLong)
      return waiting.size === 1 ? answerAll(Aci.error("too_large", "The answer is over 1 MiB")) : undefined
    // Servers print banners too.
    const message: unknown = attempt(() => JSON.parse(line))
    if (!Predicate.isObject(message)) return
    const { error, id, method, result } = message
    if (method === undefined) {
      const { code, message: why } = Object(error)
      const failure = code === invalidParams ? "bad_params" : "handler_failed"
      waiting.get(id)?.(error ? Aci.error(failure, "The MCP server refused the request", why) : Aci.ok(result))
    } else if (id === undefined) notified(method)
    else if (!child.stdin.writableNeedDrain)
      write(method === "ping" ? { id, result: {} } : { id, error: { code: methodNotFound, message: "Not supported" } })
  }

  child.stdout.on("data", (chunk: Buffer) => splitter.push(chunk).forEach(receive))
  // A server's log can quote parameters.
  child.stderr.resume()
  const ended = new Promise<string>((resolve) =>
    child.once("exit", (status, signal) => resolve(`The MCP server ended with ${status ?? signal}`))
  )
  // By then its last words have been read.
  void ended.then((how) => setTimeout(() => answerAll(Aci.error("unavailable", how)), 20))

  const request: Peer["request"] = (method, params) =>
    Effect.callback((resume) => {
      if (!child.stdin.writable) return resume(Effect.succeed(unsent("The MCP server has ended")))
      if (child.stdin.writableLength > 8 * Aci.maxMessageBytes)
        return resume(Effect.succeed(Aci.error("timeout", "The MCP server does not read its input")))
      const id = ++lastId
      waiting.set(id, (response) => {
        waiting.delete(id)
        resume(Effect.succeed(response))
      })
      write({ id, method, params })
      return Effect.sync(() => {
        if (waiting.delete(id) && method !== "initialize") notify("notifications/cancelled", { requestId: id })
      })
    })

  return { request, notify, ended: Effect.promise(() => ended) }
}
