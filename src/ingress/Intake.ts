/** Sifts a source's rows in batches, and says of each rejected one where it stood. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type DeviceId, localDevice } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { ErrorRecord } from "../../schema/Trace.ts"
import { AirGap } from "../airgap/AirGap.ts"
import { Ingress } from "./Ingress.ts"
import * as Sieve from "./Sieve.ts"

/** What a run of rows came to, in their order. */
export interface Batch {
  readonly items: ReadonlyArray<Arrival | ErrorRecord>
  /** Valid rows that carry no event. */
  readonly skipped: number
  /** Events that were taken out because a `forget` covers them. */
  readonly forgotten?: number
  /** When they were read, on the wall clock. */
  readonly read?: { readonly startNs: bigint; readonly endNs: bigint } | undefined
}

export const isArrival = (item: Arrival | Sieve.Rejection): item is Arrival => "event" in item

/** An entry for each event and each rejected row. */
export const devicesOf = ({ items }: Batch): Array<DeviceId> => items.map(({ device_id }) => device_id ?? localDevice)

/** Rows that name no device belong to the one given. */
export type Reader = (rows: ReadonlyArray<unknown>, defaultDevice?: DeviceId) => Batch

/** A reader for one source, whose lines it counts on from `line`. */
export const make: (source?: string, line?: number) => Effect.Effect<Reader, never, Ingress | AirGap> =
  Effect.fnUntraced(function* (source, line = 0) {
    const sift = Sieve.make(yield* Ingress, yield* AirGap)
    const clock = yield* Clock.Clock
    let lastGoodMs: number | null = null

    return (rows, device_id) => {
      const items: Array<Arrival | ErrorRecord> = []
      const startNs = clock.currentTimeNanosUnsafe()
      let skipped = 0
      const take = (outcome: Sieve.Outcome): void => {
        if (typeof outcome === "string") skipped += outcome === "Skipped" ? 1 : 0
        else if (isArrival(outcome)) {
          lastGoodMs = outcome.event.timestamp_ms
          items.push(outcome)
        } else {
          const { field, kind, stage } = outcome
          const where = { timestamp_ms: lastGoodMs, device_id, source, line }
          items.push({ type: "error", stage, kind, ...where, ...(field !== undefined && { field }) })
        }
      }
      for (const row of rows) {
        line++
        if (row instanceof Sieve.Sifted) row.outcomes.forEach(take)
        else take(sift(row, device_id ?? localDevice))
      }
      return { items, skipped, read: { startNs, endNs: clock.currentTimeNanosUnsafe() } }
    }
  })

/** One batch for each chunk of rows. */
export const batches = <E, R>(rows: Stream.Stream<unknown, E, R>): Stream.Stream<Batch, E, R | Ingress | AirGap> =>
  Stream.unwrap(Effect.map(make(), (take) => Stream.map(Stream.chunks(rows), (chunk) => take(chunk))))

/** The rejection of an event whose device would be one more than `max_devices`. */
export const tooManyDevices = ({ event }: Arrival): ErrorRecord => ({
  type: "error",
  stage: "ingress",
  kind: "too_many_devices",
  timestamp_ms: event.timestamp_ms
})
