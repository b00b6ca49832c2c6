/** How this machine's sources hand over events from their callbacks, and keep a flood out. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import { hostDevice } from "../../../schema/Primitives.ts"
import type * as Intake from "../../../src/ingress/Intake.ts"
import * as Live from "../../../src/live/Live.ts"
import { envelope, localZone, type WireEvent } from "../Envelope.ts"
import { Inlet } from "../Source.ts"

/** Takes the events of one moment, as one batch. */
export type Emit = (events: (timestamp_ms: number) => ReadonlyArray<WireEvent>) => void

/** The desktop cannot be made to wait, so while the pipeline takes nothing the oldest give way. */
const maxWaiting = 1024

/** Events pass the air gap at once, so what waits holds nothing personal. */
export const make: Effect.Effect<Emit, never, Inlet | Scope.Scope> = Effect.gen(function* () {
  const inlet = yield* Inlet
  const clock = yield* Clock.Clock
  const read = yield* inlet.reader()
  const waiting = yield* Queue.sliding<Intake.Batch>(maxWaiting)
  yield* Queue.take(waiting).pipe(
    Effect.flatMap((batch) => Live.insist(inlet.offer(batch))),
    Effect.forever,
    Effect.forkScoped
  )
  return (events) => {
    const nowMs = clock.currentTimeMillisUnsafe()
    const rows = events(nowMs).map((event) => envelope(event, { tier: "Daemon", timezone: localZone(nowMs) }))
    if (rows.length > 0) Queue.offerUnsafe(waiting, read(rows, hostDevice))
  }
})

/** Allows `burst` events at once, and then one every `everyMs`. */
export const allowance = (burst: number, everyMs: number): (() => boolean) => {
  let spentUntil = 0
  return () => {
    const nowMs = performance.now()
    if (spentUntil > nowMs + (burst - 1) * everyMs) return false
    spentUntil = Math.max(spentUntil, nowMs) + everyMs
    return true
  }
}
