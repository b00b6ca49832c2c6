/**
 * Takes rows through ingress and the air gap. This is the last module that holds a raw event, and
 * it holds each for one turn of a loop.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type DeviceId, localDevice } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { ErrorRecord } from "../../schema/Trace.ts"
import { AirGap } from "../airgap/AirGap.ts"
import * as RecentRows from "../device/RecentRows.ts"
import * as UtcOffsets from "../UtcOffsets.ts"
import { Ingress } from "./Ingress.ts"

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

export const isArrival = (item: Arrival | ErrorRecord): item is Arrival => "event" in item

/** An entry for each event and each rejected row. */
export const devicesOf = ({ items }: Batch): Array<DeviceId> => items.map(({ device_id }) => device_id ?? localDevice)

/** Rows that name no device belong to the one given. */
export type Reader = (rows: ReadonlyArray<unknown>, defaultDevice?: DeviceId) => Batch

/** A reader for one source, whose lines it counts on from `line`. */
export const make: (source?: string, line?: number) => Effect.Effect<Reader, never, Ingress | AirGap> =
  Effect.fnUntraced(function* (source, line = 0) {
    const ingress = yield* Ingress
    const airGap = yield* AirGap
    const clock = yield* Clock.Clock
    const offsetOf = UtcOffsets.make()
    let lastGoodMs: number | null = null

    const rejection = (
      device_id: DeviceId | undefined,
      stage: ErrorRecord["stage"],
      kind: string,
      field?: string
    ): ErrorRecord => ({
      type: "error",
      stage,
      kind,
      timestamp_ms: lastGoodMs,
      device_id,
      source,
      line,
      ...(field !== undefined && { field })
    })

    return (rows, defaultDevice) => {
      const items: Array<Arrival | ErrorRecord> = []
      const startNs = clock.currentTimeNanosUnsafe()
      let skipped = 0
      for (const row of rows) {
        line++
        let stage: ErrorRecord["stage"] = "ingress"
        try {
          const reading = ingress.read(row)
          if (reading._tag === "Skipped") skipped++
          if (reading._tag === "Rejected") items.push(rejection(defaultDevice, stage, reading.kind, reading.field))
          if (reading._tag === "Sanitized") for (const arrival of reading.arrivals) items.push(arrival)
          if (reading._tag !== "Event") continue
          stage = "airgap"
          const { device, rowId, tier, timezone } = reading.origin
          const event = airGap.sanitize(reading.event, tier)
          lastGoodMs = event.timestamp_ms
          items.push({
            device_id: device ?? defaultDevice ?? localDevice,
            row_digest: RecentRows.digest(String(rowId ?? "")),
            utc_offset_min: timezone ? offsetOf(timezone, event.timestamp_ms) : null,
            event
          })
        } catch {
          // What was thrown may quote the row, so it is dropped with it.
          items.push(rejection(defaultDevice, stage, "defect"))
        }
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
