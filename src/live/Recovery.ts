/**
 * Rebuilds a device from its snapshot and its journal. The step is run again over the journal, but
 * settings and backends may have changed since, and then it takes another course. So what was in
 * flight is kept as a fact, and overrides the rerun: no event is lost or traced twice.
 */
import * as Schema from "effect/Schema"
import { Count } from "../../schema/Primitives.ts"
import { Unsettled } from "../actions/Unsettled.ts"
import { type DeviceState, Unanswered } from "../device/DeviceState.ts"
import { Input } from "../device/Input.ts"
import type { Step } from "../device/Step.ts"
import type { Outbox } from "../device/Turn.ts"
import { summarize } from "../Windows.ts"

/** An input, and when on the wall clock it was applied. */
export const Applied = Schema.Struct({ input: Input, nowMs: Schema.Finite })
export type Applied = typeof Applied.Type

const InFlight = Schema.Struct({
  opened: Count,
  /** Its events are the device's last `size`. */
  open: Schema.NullOr(
    Schema.Struct({
      window_id: Schema.String,
      start_ms: Count,
      end_ms: Count,
      due_ms: Schema.NullOr(Schema.Finite),
      firings: Count,
      foreground_changes: Count,
      size: Count
    })
  ),
  unanswered: Schema.Array(Unanswered),
  unsettled: Schema.Array(Unsettled)
})

/** What one commit adds to a device's journal. It is plain data, which `JSON.stringify` encodes. */
export const Entry = Schema.Struct({ applied: Schema.Array(Applied), in_flight: InFlight })
export type Entry = typeof Entry.Type

/** It shares parts with the device, so encode it before the commit ends. */
export const entry = (
  { unanswered, unsettled, windows: { open, opened } }: DeviceState,
  applied: ReadonlyArray<Applied>
): Entry => ({
  applied,
  in_flight: {
    opened,
    open: open && {
      window_id: open.window_id,
      start_ms: open.start_ms,
      end_ms: open.end_ms,
      due_ms: open.due_ms,
      firings: open.firings,
      foreground_changes: open.summary.foreground_changes,
      size: open.events.length
    },
    unanswered,
    unsettled
  }
})

export const isAtRest = ({ unanswered, unsettled, windows }: DeviceState): boolean =>
  windows.open === null && unanswered.length === 0 && unsettled.length === 0

/** A snapshot, and the entries since. */
export interface Kept {
  readonly device: DeviceState
  readonly journal: ReadonlyArray<Entry>
}

/** What a journalled input once caused was recorded and started then. */
export const nowhere: Outbox = { record: () => {}, ask: () => {}, act: () => {} }

export const restore = (step: Step["Service"], { device, journal }: Kept): DeviceState => {
  let events = device.windows.open?.events.slice() ?? []
  for (const { applied, in_flight } of journal) {
    for (const { input, nowMs } of applied) {
      step.apply({ device, nowMs, outbox: nowhere }, input)
      if (input._tag === "Events") for (const { event } of input.arrivals) events.push(event)
    }
    const { foreground_changes = 0, size = 0, ...open } = in_flight.open ?? {}
    events = events.slice(events.length - size)
    device.windows.opened = in_flight.opened
    device.windows.open =
      "window_id" in open ? { ...open, summary: summarize(events, foreground_changes), events: events.slice() } : null
    device.unanswered = [...in_flight.unanswered]
    device.unsettled = [...in_flight.unsettled]
  }
  return device
}
