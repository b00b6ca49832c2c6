/**
 * Groups a device's events by their own time. A window opens with its first event, may fire early
 * while it is open, and fires once more when it closes.
 */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Count } from "../schema/Primitives.ts"
import { SanitizedEvent } from "../schema/SanitizedEvent.ts"
import { ContextSummary, type StructuredContext, type Trigger } from "../schema/StructuredContext.ts"
import type { DeviceState } from "./device/DeviceState.ts"
import * as Mutable from "./device/Mutable.ts"
import type { Turn } from "./device/Turn.ts"
import { Settings } from "./Settings.ts"

/** The phone app polls, so its rows arrive out of order by up to five seconds. */
const latenessMs = 6000
const maxEvents = 4096

const OpenWindow = Mutable.struct({
  window_id: Schema.String,
  start_ms: Count,
  end_ms: Count,
  /** In a live run, when the timer closes it. */
  due_ms: Schema.NullOr(Schema.Finite),
  firings: Count,
  summary: ContextSummary,
  events: Mutable.array(SanitizedEvent)
})
type OpenWindow = typeof OpenWindow.Type

export const State = Mutable.struct({
  opened: Count,
  open: Schema.NullOr(OpenWindow),
  /** Elapsed times of the last early firings. */
  early_ms: Mutable.array(Count)
})

export const initial = (): typeof State.Type => ({ opened: 0, open: null, early_ms: [] })

export class Windows extends Context.Service<
  Windows,
  {
    /** Whether an open window must close before an event of this time is added. */
    readonly closesBefore: (device: DeviceState, timestampMs: number) => boolean
    /** Adds an event, and returns the early firing that it causes, if any. */
    readonly add: (
      turn: Turn,
      event: SanitizedEvent,
      trigger: Trigger | null,
      isSuperseded: boolean
    ) => StructuredContext | null
    readonly isFull: (device: DeviceState) => boolean
    /** Closes the open window, if there is one, and returns its final firing. */
    readonly close: (device: DeviceState) => StructuredContext | null
  }
>()("dipecs/Windows") {}

const nothingYet: ContextSummary = {
  foreground_apps: [],
  notified_apps: [],
  all_semantic_hints: [],
  file_categories: [],
  foreground_changes: 0
}

const including = <A>(items: ReadonlyArray<A>, item: A): ReadonlyArray<A> =>
  items.includes(item) ? items : [...items, item]

/** A summary is never changed, because the window's earlier firings hold it. */
const extend = (summary: ContextSummary, event: SanitizedEvent, foreground_changes: number): ContextSummary => {
  let { all_semantic_hints, file_categories, foreground_apps, notified_apps } = summary
  if (event.kind === "AppTransition" && event.transition === "Foreground")
    foreground_apps = including(foreground_apps, event.app)
  else if (event.kind === "FileActivity") file_categories = including(file_categories, event.category)
  else if (event.kind === "Notification") {
    notified_apps = including(notified_apps, event.app)
    for (const label of event.semantic_hints) all_semantic_hints = including(all_semantic_hints, label)
  } else return summary
  return { foreground_apps, notified_apps, all_semantic_hints, file_categories, foreground_changes }
}

export const summarize = (events: ReadonlyArray<SanitizedEvent>, foregroundChanges: number): ContextSummary =>
  events.reduce((summary, event) => extend(summary, event, foregroundChanges), nothingYet)

/** Takes one of this second's early firings, if one is left. */
const mayFireEarly = ({ conditions, windows: { early_ms } }: DeviceState, perSecond: number): boolean => {
  while (conditions.elapsed_ms - (early_ms[0] ?? Infinity) >= 1000) early_ms.shift()
  if (early_ms.length >= perSecond) return false
  early_ms.push(conditions.elapsed_ms)
  return true
}

export const make: Effect.Effect<Windows["Service"]> = Effect.gen(function* () {
  const settings = yield* Settings
  const lengthMs = Math.round(settings.window_secs * 1000)

  const fire = (
    device: DeviceState,
    window: OpenWindow,
    trigger: Trigger | null,
    at_ms: number
  ): StructuredContext => ({
    window_id: window.window_id,
    position: window.firings++,
    trigger,
    at_ms,
    window_start_ms: window.start_ms,
    window_end_ms: window.end_ms,
    utc_offset_min: device.conditions.utc_offset_min,
    summary: window.summary,
    events: trigger === null ? window.events : window.events.slice()
  })

  return {
    closesBefore: ({ windows: { open } }, timestampMs) =>
      open !== null && (timestampMs >= open.end_ms || timestampMs < open.start_ms - latenessMs),

    add: ({ device, nowMs }, event, trigger, isSuperseded) => {
      const window = (device.windows.open ??= {
        // Joined, to keep `JSON.stringify` on its fast path.
        window_id: [device.device_id, ++device.windows.opened].join("-"),
        start_ms: event.timestamp_ms,
        end_ms: event.timestamp_ms + lengthMs,
        due_ms: nowMs === null ? null : nowMs + lengthMs,
        firings: 0,
        summary: nothingYet,
        events: []
      })
      window.events.push(event)
      window.summary = extend(
        window.summary,
        event,
        window.summary.foreground_changes + Number(trigger === "foreground")
      )
      // The last of a second is saved for a trigger that can act.
      const fires =
        trigger !== null &&
        settings.early_firings &&
        mayFireEarly(device, settings.early_firings_per_sec - (isSuperseded ? 1 : 0))
      return fires ? fire(device, window, trigger, event.timestamp_ms) : null
    },

    isFull: ({ windows: { open } }) => open !== null && open.events.length >= maxEvents,

    close: (device) => {
      const window = device.windows.open
      device.windows.open = null
      return window && fire(device, window, null, window.end_ms)
    }
  }
})

export const layer: Layer.Layer<Windows> = Layer.effect(Windows, make)
