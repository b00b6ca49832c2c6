/** MCP's JSON-RPC, a message to a line, with a child process. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { ChildProcessWithoutNullStreams } from "node:child_process"
import * as Aci from "../../../schema/Aci.ts"
import * as Lines from "../../../src/ingress/Lines.ts"
import { unsent } from "../Responses.ts"
import * as Json from "../Json.ts"
import * as Wire from "../transport/Wire.ts"

export interface Peer {
  readonly request: (method: string, params: object) => Effect.Effect<Aci.Response>
  readonly notify: (method: string, params?: object) => void
  /** Says how the process ended. */
  readonly ended: Effect.Effect<string>
}

const [methodNotFound, invalidParams] = [-32_601, -32_602]

const responseOf = (result: unknown, error: unknown): Aci.Response => {
  if (!error) return Aci.ok(result)
  const { code, message } = Object(error)
  return Aci.error(
    code === invalidParams ? "bad_params" : "handler_failed",
    "The MCP server refused the request",
    message
  )
}

export const over = (child: ChildProcessWithoutNullStreams, notified: (method: unknown) => void): Peer => {
  const waiting = new Map<unknown, (response: Aci.Response) => void>()
  const splitter = new Lines.Splitter(Aci.maxMessageBytes)
  let lastId = 0
  /** Answers that were too long to read, and whose ids went with them. */
  let lost = 0

  const write = (message: object): void => void child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const notify: Peer["notify"] = (method, params) => write({ method, params })
  const answerAll = (response: Aci.Response): void => [...waiting.values()].forEach((answer) => answer(response))

  const receive = (message: unknown): void => {
    // Servers print banners too.
    if (!Predicate.isObject(message)) return
    const { error, id, method, result } = message
    if (method === undefined) waiting.get(id)?.(Json.isShallow(message) ? responseOf(result, error) : Wire.garbled)
    else if (typeof id !== "string" && typeof id !== "number") notified(method)
    else if (!child.stdin.writableNeedDrain)
      write(method === "ping" ? { id, result: {} } : { id, error: { code: methodNotFound, message: "Not supported" } })
  }

  child.stdout.on("data", (chunk: Buffer) => {
    for (const line of splitter.push(chunk)) {
      if (line === Lines.tooLong) lost++
      // One version of the protocol has batches.
      else [Json.parse(line)].flat().forEach(receive)
      // They can only be the answers to the last calls that wait.
      if (waiting.size > lost) continue
      lost = 0
      answerAll(Wire.tooLarge)
    }
  })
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
        // Its answer may have been a lost one, which must not be taken for another call's.
        lost = 0
        if (waiting.delete(id) && method !== "initialize") notify("notifications/cancelled", { requestId: id })
      })
    })

  return { request, notify, ended: Effect.promise(() => ended) }
}
