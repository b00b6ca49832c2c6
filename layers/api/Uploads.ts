/**
 * `POST /v1/events`. A body is read whole, so that one past a limit changes nothing, and is then
 * taken a batch at a time, so that a large one keeps no other device waiting.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpTraceContext from "effect/http/HttpTraceContext"
import * as Iterable from "effect/Iterable"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Semaphore from "effect/Semaphore"
import { createHash } from "node:crypto"
import {
  BadRequest,
  type Caller,
  Forbidden,
  NothingTaken,
  type TooLarge,
  TooMany,
  type TooSlow,
  type Unavailable
} from "../../schema/Api.ts"
import { type Receipt, sumOf } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import * as Words from "../../src/explain/Words.ts"
import * as Intake from "../../src/ingress/Intake.ts"
import * as Lines from "../../src/ingress/Lines.ts"
import type { KeeperError } from "../../src/Keeper.ts"
import { Daemon } from "../daemon/Daemon.ts"
import { Rates } from "../daemon/Rates.ts"
import { shortBatch } from "../sources/Source.ts"
import * as Sources from "../sources/Sources.ts"
import * as Bodies from "./Bodies.ts"
import { deviceFor } from "./Guard.ts"
import { unavailable } from "./Operations.ts"

type Refusal = BadRequest | Forbidden | NothingTaken | TooLarge | TooMany | TooSlow | Unavailable

/** Known whatever its content type, which curl sets to that of a form. */
const phoneBody = /^\s*\{\s*"(?:schema|events)"\s*:/

const utf8 = new TextDecoder()

const nothing = sumOf([])

const unstored = unavailable("Not all rows could be stored, so send the same bytes again")

/** The phone app's body holds its rows in `events`. A list of rows, or one row, is as clear. */
const rowsOfJson = (body: Uint8Array): Effect.Effect<Array<unknown>, BadRequest | TooLarge> =>
  body.length > Bodies.maxJsonBytes
    ? Effect.fail(Bodies.tooMuchJson())
    : Effect.try({
        try: (): unknown => JSON.parse(utf8.decode(body)),
        catch: () =>
          new BadRequest({
            message: "The body is not JSON. For one row a line, send Content-Type: application/x-ndjson."
          })
      }).pipe(Effect.map((json) => [Predicate.hasProperty(json, "events") ? json.events : json].flat()))

/** A sender that looks only at the status must learn that all it sends is lost. */
const unlessAllRejected = (receipt: Receipt): Effect.Effect<Receipt, NothingTaken> => {
  const {
    accepted,
    errors: [first],
    forgotten,
    repeated,
    skipped
  } = receipt
  return first && accepted + forgotten + repeated + skipped === 0
    ? Effect.fail(new NothingTaken({ ...receipt, message: `Every row was rejected. The first: ${Words.what(first)}.` }))
    : Effect.succeed(receipt)
}

function* linesOf(chunks: ReadonlyArray<Uint8Array>): Generator<Lines.Line> {
  const splitter = new Lines.Splitter()
  for (const chunk of chunks) yield* splitter.push(chunk)
  yield* splitter.end()
}

export const make: Effect.Effect<
  (request: HttpServerRequest, device: DeviceId | undefined) => Effect.Effect<Receipt, Refusal, Caller>,
  never,
  Daemon
> = Effect.gen(function* () {
  const daemon = yield* Daemon
  const inlet = daemon.inletOf(Sources.http)
  const rates = new Rates()
  const receive = Bodies.receiver()
  // One at a time, since its rows stay in memory until the last is taken.
  const largeJson = yield* Semaphore.make(1)

  /** An upload that was let in is taken whole, however far over the rate it goes. The device's next one waits for that. */
  const charge = Effect.fnUntraced(function* (batch: Intake.Batch, isFirst: boolean) {
    const devices = Intake.devicesOf(batch)
    const perSec = daemon.config().http.max_events_per_sec
    const nowMs = (yield* Clock.Clock).monotonicTimeNanosUnsafe() / 1_000_000n
    const waitMs = isFirst ? rates.waitMs(devices, Number(nowMs)) : 0
    if (waitMs === 0) return rates.charge(devices, perSec, Number(nowMs))
    const message = `A device may send ${perSec} events a second (http.max_events_per_sec).`
    return yield* new TooMany({ message, retry_after_secs: Math.ceil(waitMs / 1000) })
  })

  return Effect.fnUntraced(function* (request, named) {
    if (inlet === undefined)
      return yield* new Forbidden({ message: "This daemon takes no uploads. Start it with --source http." })
    const device = yield* deviceFor(named)
    const chunks = yield* receive(request, daemon.config().http)
    const upload = chunks
      .reduce((hash, chunk) => hash.update(chunk), createHash("sha256"))
      .digest()
      .readUIntBE(0, 6)
    const isJson =
      Bodies.isJson(request.headers["content-type"] ?? "") || phoneBody.test(utf8.decode(chunks[0]?.subarray(0, 64)))
    if (isJson && chunks.reduce((size, { length }) => size + length, 0) > Bodies.ordinaryBytes)
      yield* largeJson.takeScoped(1)
    const rows = isJson ? yield* rowsOfJson(Buffer.concat(chunks)) : linesOf(chunks)
    const link = Option.getOrUndefined(HttpTraceContext.w3c(request.headers))
    const read = yield* inlet.reader()
    let receipt = nothing
    let index = 0
    // A commit holds all that earlier ones failed to keep, so the last part speaks for the whole.
    let kept: Effect.Effect<void, KeeperError> = Effect.void
    for (const part of Iterable.chunksOf(rows, shortBatch)) {
      const batch = read(part, device)
      for (const id of new Set(Intake.devicesOf(batch))) yield* deviceFor(id)
      yield* charge(batch, index === 0)
      const done = yield* unstored(inlet.offer(batch, { part: { upload, index: index++ }, link }))
      receipt = index === 1 ? done.result : sumOf([receipt, done.result])
      kept = done.kept
    }
    return yield* Effect.andThen(unstored(kept), unlessAllRejected(receipt))
  }, Effect.scoped)
})
