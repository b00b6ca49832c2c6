/** Reads the bodies of requests within limits of size and time, and puts the fault of a malformed request into words. */
import { toIncomingMessage } from "@effect/platform-node/NodeHttpServerRequest"
import * as ByteSize from "effect/ByteSize"
import * as Effect from "effect/Effect"
import { HttpApiSchemaError } from "effect/http-api/HttpApiError"
import { HttpServerRequest, MaxBodySize } from "effect/http/HttpServerRequest"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Readable } from "node:stream"
import { BadRequest, TooLarge, TooMany, TooSlow, Wellformed } from "../../schema/Api.ts"
import type { Config } from "../../schema/Config.ts"
import { Daemon } from "../daemon/Daemon.ts"

/** JSON is parsed in one piece, and can take forty times its size in memory. */
export const maxJsonBytes = 4 * 2 ** 20

export const tooMuchJson = (): TooLarge =>
  new TooLarge({ message: "A JSON body holds at most 4 MiB. More rows can go as application/x-ndjson." })

export const isJson = (contentType: string): boolean => /^application\/json\s*(?:;|$)/i.test(contentType)

/** How many of the largest uploads may be in memory at once. An ordinary one is never refused for their sake. */
const largeUploads = 4
export const ordinaryBytes = 256 * 1024

const inTime = <A, E>(
  reading: Effect.Effect<A, E>,
  { upload_timeout_secs }: Config["http"]
): Effect.Effect<A, E | TooSlow> =>
  Effect.timeoutOrElse(reading, {
    duration: upload_timeout_secs * 1000,
    orElse: () =>
      Effect.fail(new TooSlow({ message: `The body took over ${upload_timeout_secs} s (http.upload_timeout_secs).` }))
  })

type Receive = (
  request: HttpServerRequest,
  limits: Config["http"]
) => Effect.Effect<Array<Uint8Array>, BadRequest | TooLarge | TooMany | TooSlow, Scope.Scope>

/** Makes the reader of all uploads. A body counts toward their memory until the scope closes. */
export const receiver = (): Receive => {
  let buffered = 0
  return Effect.fnUntraced(function* (request, limits) {
    const { headers } = request
    const maxBytes = limits.max_upload_mb * 2 ** 20
    const tooLarge = (): TooLarge =>
      new TooLarge({
        message: `An upload holds at most ${limits.max_upload_mb} MiB (http.max_upload_mb). Send it in parts.`
      })
    if (Number(headers["content-length"]) > maxBytes) return yield* tooLarge()
    if ((headers["content-encoding"] ?? "identity") !== "identity")
      return yield* new BadRequest({ message: "Send the body uncompressed." })
    const chunks: Array<Uint8Array> = []
    let size = 0
    yield* Effect.addFinalizer(() => Effect.sync(() => (buffered -= size)))
    // A `Stream` of the body would cost more than taking a row does.
    const reading = Effect.callback<void, BadRequest | TooLarge | TooMany>((resume) => {
      const body: Readable = toIncomingMessage(request)
      const stop = (): void => void body.off("data", take).pause()
      const refuse = (error: BadRequest | TooLarge | TooMany): void => (stop(), resume(Effect.fail(error)))
      const take = (chunk: Uint8Array): void => {
        chunks.push(chunk)
        size += chunk.length
        buffered += chunk.length
        if (size > maxBytes) refuse(tooLarge())
        else if (size > ordinaryBytes && buffered > largeUploads * maxBytes)
          refuse(new TooMany({ message: "Too many large uploads at once.", retry_after_secs: 2 }))
      }
      body.on("data", take)
      body.on("end", () => resume(Effect.void))
      body.on("error", () => refuse(new BadRequest({ message: "The body was cut short." })))
      return Effect.sync(stop)
    })
    return yield* Effect.as(inTime(reading, limits), chunks)
  })
}

/** The request keeps its text for the decoder, which would itself read any length, for any time. */
const readJson = Effect.fnUntraced(function* (limits: Config["http"]) {
  const { headers, text } = yield* HttpServerRequest
  if (!isJson(headers["content-type"] ?? "application/json"))
    return yield* new BadRequest({ message: "Send the body as Content-Type: application/json." })
  const bounded = Effect.provideService(text, MaxBodySize, ByteSize.bytes(maxJsonBytes))
  return yield* inTime(Effect.mapError(bounded, tooMuchJson), limits)
})

const inWords = <E>(error: E): E | BadRequest =>
  HttpApiSchemaError.is(error)
    ? new BadRequest({ message: `${error.kind}: ${error.cause.message.replace(/\s+/g, " ")}` })
    : error

export const wellformed: Layer.Layer<Wellformed, never, Daemon> = Layer.effect(
  Wellformed,
  Effect.map(Daemon, ({ config }) => (respond, { endpoint }) => {
    const hasJson = endpoint.payload.size > 0 && endpoint.identifier !== "upload"
    return Effect.mapError(hasJson ? Effect.andThen(readJson(config().http), respond) : respond, inWords)
  })
)
