/** ACI over HTTP on loopback: the request is the body of a POST, and the response the body of its answer. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import type * as Scope from "effect/Scope"
import { once } from "node:events"
import * as Http from "node:http"
import * as Aci from "../../../schema/Aci.ts"
import { isLoopback } from "../../../schema/Loopback.ts"
import { type AciError, cannot } from "../AciError.ts"
import * as Json from "../Json.ts"
import * as Wire from "./Wire.ts"

const json = { "content-type": "application/json" }

const notLoopback = "its endpoint is neither unix:PATH nor an http:// URL on loopback"

const loopbackUrl = (text: string): URL | undefined => {
  const url = URL.parse(text)
  return url?.protocol === "http:" && isLoopback(url) ? url : undefined
}

/** No resolver is asked, which could name any machine. */
const hostOf = ({ hostname }: URL): string => (hostname === "localhost" ? "127.0.0.1" : hostname.replace(/[[\]]/g, ""))

/** Gives null as soon as the body is too large, and drops the rest. */
const read = (body: Http.IncomingMessage, take: (text: string | null) => void): void => {
  const chunks: Array<Buffer> = []
  let size = 0
  const end = (): void => take(Buffer.concat(chunks).toString())
  const add = (chunk: Buffer): void => {
    if ((size += chunk.length) <= Aci.maxMessageBytes) return void chunks.push(chunk)
    body.off("data", add).off("end", end)
    take(null)
  }
  body.on("data", add).on("end", end)
}

/** A page in a browser can reach loopback too: it sends an Origin, or after rebinding a name, a foreign Host. */
const refusalOf = ({ headers, method, url }: Http.IncomingMessage, path: string): Aci.Response | undefined => {
  if (headers.origin !== undefined || !loopbackUrl(`http://${headers.host}`))
    return Aci.error("forbidden", "Browsers may not call a provider.")
  return method === "POST" && url === path ? undefined : Aci.error("bad_request", "POST the request to the endpoint.")
}

export const serve: (address: string, call: Aci.Call) => Effect.Effect<string, AciError, Scope.Scope> =
  Effect.fnUntraced(function* (address, call) {
    const [url, failure] = [loopbackUrl(address), cannot(`listen on ${address}`)]
    if (url === undefined) return yield* failure(notLoopback)
    const fork = yield* FiberSet.makeRuntime<never, Aci.Response, never>()
    let inFlight = 0
    const server = Http.createServer({ requestTimeout: 30_000 }, (incoming, outgoing) => {
      const reply = (response: Aci.Response): void => {
        const status = response.code >= 200 && response.code < 600 ? response.code : 500
        outgoing.writeHead(status, json).end(Wire.printResponse(response))
      }
      const refusal = refusalOf(incoming, url.pathname + url.search)
      if (refusal) return reply(refusal)
      read(incoming, (text) => {
        if (text === null) return reply(Wire.tooLarge)
        if (inFlight >= Wire.maxCallsInFlight) return reply(Aci.error("busy", "Too many calls are running."))
        inFlight++
        const fiber = fork(Wire.answer(call, Json.parse(text)))
        outgoing.on("close", () => fiber.interruptUnsafe())
        fiber.addObserver((exit) => {
          inFlight--
          reply(Exit.isSuccess(exit) ? exit.value : Wire.crashed)
        })
      })
    })
    // A connection carries one call at a time.
    server.maxConnections = 2 * Wire.maxCallsInFlight
    server.on("error", () => {})
    yield* Effect.acquireRelease(
      Effect.tryPromise({
        try: () => once(server.listen(Number(url.port || 80), hostOf(url)), "listening"),
        catch: failure
      }),
      () => Effect.sync(() => server.close().closeAllConnections())
    )
    const bound = server.address()
    if (typeof bound === "object" && bound !== null) url.port = String(bound.port)
    return url.href
  })

export const connect = (address: string): Effect.Effect<Aci.Call, never, Scope.Scope> =>
  Effect.suspend(() => {
    const url = loopbackUrl(address)
    // Idle connections go sooner than servers drop them, or a call could be lost on one that is closing.
    const agent = new Http.Agent({ keepAlive: true, timeout: 1000 })
    const send: Wire.Send = (request, settle) => {
      if (url === undefined) return settle(Wire.unavailable(notLoopback, false))
      const text = Wire.printRequest(request)
      if (typeof text !== "string") return settle(text)
      const fail = ({ code = "it hung up", syscall }: NodeJS.ErrnoException): void =>
        settle(code.startsWith("HPE_") ? Wire.garbled : Wire.unavailable(code, syscall !== "connect"))
      const outgoing = Http.request(url, { agent, headers: json, hostname: hostOf(url), method: "POST" }, (incoming) =>
        read(incoming.on("error", fail), (body) => {
          if (body === null) outgoing.destroy()
          settle(body === null ? Wire.garbled : Wire.responseOf(Json.parse(body)))
        })
      )
      outgoing.on("error", fail).end(text)
      return () => outgoing.destroy()
    }
    return Wire.client(send, () => agent.destroy())
  })
