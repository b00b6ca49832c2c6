/** Takes one batch into a round: each device's events, its rejections and its place in the source. */
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Tracer from "effect/Tracer"
import { maxErrorsShown, type Receipt } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { Input } from "../device/Input.ts"
import type { UploadPart } from "../device/RecentUploads.ts"
import * as Intake from "../ingress/Intake.ts"
import type { KeeperError } from "../Keeper.ts"
import * as Metrics from "../telemetry/Metrics.ts"
import type { Spans } from "../telemetry/Spans.ts"
import { ErrorAllowance } from "./ErrorAllowance.ts"
import type { Ledger } from "./Ledger.ts"
import type { Residents } from "./Residents.ts"
import type { Round } from "./Round.ts"

export interface Origin {
  /** How far the source's clock is ahead of ours. */
  readonly clockOffsetMs?: number | undefined
  /** Where the batch ends in its source. It is kept together with the batch. */
  readonly position?: { readonly source: string; readonly cursor: string } | undefined
  /** A part of an upload that was taken before is a repeat, whatever its rows' ids. */
  readonly part?: UploadPart | undefined
  /**
   * The batch is from the past: it is learned, and neither decided nor traced. Events of a time that
   * the device knows count as repeats, so offer the oldest first, and those of one instant together.
   */
  readonly isHistory?: boolean | undefined
  /** The span that sent the batch. The traces of its firings link to it. */
  readonly link?: Tracer.AnySpan | undefined
}

interface Run {
  /** Makes a device a resident, if there is room. */
  readonly find: (round: Round, id: DeviceId) => Effect.Effect<unknown, KeeperError>
  readonly ledger: Ledger
  readonly registry: Context.Context<never>
  readonly residents: Residents
  readonly spans: Spans | undefined
}

export const make = ({
  find,
  ledger,
  registry,
  residents,
  spans
}: Run): ((round: Round, batch: Intake.Batch, origin: Origin) => Effect.Effect<Receipt, KeeperError>) => {
  const allowance = new ErrorAllowance()
  return Effect.fnUntraced(function* (
    round: Round,
    { forgotten = 0, items, read, skipped }: Intake.Batch,
    origin: Origin
  ) {
    if (ledger.refusal) return yield* ledger.refusal
    const byDevice = new Map<DeviceId, Array<Arrival>>()
    for (const item of items)
      if (Intake.isArrival(item) && !byDevice.has(item.device_id)) byDevice.set(item.device_id, [])
    // Every device is found before any is changed, so that a batch is applied whole or not at all.
    for (const id of byDevice.keys()) yield* find(round, id)
    const errors = items.flatMap((item) => {
      if (!Intake.isArrival(item)) return [item]
      byDevice.get(item.device_id)?.push(item)
      return residents.all.has(item.device_id) ? [] : [Intake.tooManyDevices(item)]
    })
    const recorded = allowance.take(errors, round.nowMs)
    for (const record of errors.slice(0, recorded)) round.records.push(record)
    Metrics.countRecords(registry, errors.slice(recorded))
    const clock_offset_ms = Number.isFinite(origin.clockOffsetMs) ? Number(origin.clockOffsetMs) : 0
    let accepted = 0
    if (spans) spans.cause = { read, link: origin.link }
    for (const [id, arrivals] of byDevice) {
      const device = residents.all.get(id)
      const input: Input = origin.isHistory
        ? { _tag: "Learn", arrivals }
        : { _tag: "Events", arrivals, clock_offset_ms, part: origin.part }
      if (device) accepted += round.apply(device, input)
      if (device?.windows.open && origin.link) spans?.joined(device.windows.open.window_id)
    }
    if (spans) spans.cause = null
    if (origin.position) round.positions.set(origin.position.source, origin.position.cursor)
    const [rejected, repeated] = [errors.length, items.length - errors.length - accepted]
    Metrics.countRows(registry, { accepted, forgotten, repeated, skipped })
    return {
      accepted,
      repeated,
      rejected,
      skipped,
      forgotten,
      errors: errors.slice(0, maxErrorsShown)
    }
  })
}
