/** Requests and responses as JSON, within the limits that every transport keeps. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as Aci from "../../../schema/Aci.ts"
import * as Decoder from "../../../src/Decoder.ts"
import { isShallow, maxDepth } from "../Json.ts"

export const maxConnections = 64

/** On one socket, or at one HTTP server. A client holds further calls back. */
export const maxCallsInFlight = 256

const [isRequest, isResponse] = [Decoder.guard(Aci.Request), Decoder.guard(Aci.Response)]

export const tooLarge = Aci.error("too_large", "The message is too large.", { max_bytes: Aci.maxMessageBytes })

export const garbled = Aci.error("bad_response", "The provider's answer is no ACI response.")

const malformed = Aci.error(
  "bad_request",
  `A request is a JSON object, at most ${maxDepth} levels deep, with the strings action, token and caller.`
)

/** With `sent: false`, the request certainly did not leave, and is safe to send again. */
export const unavailable = (why: string, sent: boolean): Aci.Response =>
  Aci.error("unavailable", `The provider cannot be reached: ${why}.`, { sent })

const print = (message: object, notJson: Aci.Response): string | Aci.Response => {
  try {
    const text = JSON.stringify(message)
    return 3 * text.length > Aci.maxMessageBytes && Buffer.byteLength(text) > Aci.maxMessageBytes ? tooLarge : text
  } catch {
    return notJson
  }
}

/** The text to send, or the response to a request that cannot be sent. */
export const printRequest = ({ action, caller, params, token }: Aci.Request, id?: number): string | Aci.Response =>
  print({ id, action, params, token, caller }, malformed)

const unprintable = Aci.error("handler_failed", "The result is not JSON.")

export const printResponse = ({ code, data, error }: Aci.Response, id?: unknown): string => {
  const text = print({ id, code, data, error }, unprintable)
  return typeof text === "string" ? text : JSON.stringify({ id, ...text })
}

export const responseOf = (message: unknown): Aci.Response => {
  if (!isShallow(message) || !isResponse(message)) return garbled
  const { code, data, error } = message
  if (error === undefined) return code === 200 ? Aci.ok(data) : garbled
  if (code === 200) return garbled
  if (error.code !== "unavailable") return { code, error }
  // A provider may pass on another's answer, but this request did arrive.
  return { code, error: { ...error, detail: { ...(Predicate.isObject(error.detail) && error.detail), sent: true } } }
}

export const closed = (sent: boolean): Aci.Response => unavailable("this client was closed", sent)

/** Sends a request and settles it once. It may return how to abandon it. */
export type Send = (request: Aci.Request, settle: (response: Aci.Response) => void) => (() => void) | void

/** A client that holds calls back at the limit, and hangs up with its scope. */
export const client = (send: Send, hangUp: () => void): Effect.Effect<Aci.Call, never, Scope.Scope> => {
  const slots = Semaphore.makeUnsafe(maxCallsInFlight)
  let isOpen = true
  const call: Aci.Call = (request) =>
    slots.withPermit(
      Effect.callback<Aci.Response>((resume) => {
        const settle = (response: Aci.Response): void => resume(Effect.succeed(response))
        const abandon = isOpen ? send(request, settle) : settle(closed(false))
        return abandon ? Effect.sync(abandon) : undefined
      })
    )
  const close = Effect.sync(() => {
    isOpen = false
    hangUp()
  })
  return Effect.as(
    Effect.addFinalizer(() => close),
    call
  )
}

export const crashed = Aci.error(
  "handler_failed",
  "The provider failed unexpectedly. Its standard error says why: run it in a terminal to see that."
)

export const answer = (call: Aci.Call, message: unknown): Effect.Effect<Aci.Response> =>
  isShallow(message) && isRequest(message) ? Effect.suspend(() => call(message)) : Effect.succeed(malformed)
