/**
 * Groups a device's events by their own time. A window opens with its first event, may fire early
 * while it is open, and fires once more when it closes.
 */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { type AppId, Count } from "../schema/Primitives.ts"
import { SanitizedEvent } from "../schema/SanitizedEvent.ts"
import type { ContextSummary, StructuredContext, Trigger } from "../schema/StructuredContext.ts"
import type { FileCategory, Label } from "../schema/Vocabulary.ts"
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
  foreground_changes: Count,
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

export const summarize = ({
  events,
  foreground_changes
}: Pick<OpenWindow, "events" | "foreground_changes">): ContextSummary => {
  const foreground = new Set<AppId>()
  const notified = new Set<AppId>()
  const labels: Array<Label> = []
  const files: Array<FileCategory> = []
  for (const event of events) {
    if (event.kind === "AppTransition" && event.transition === "Foreground") foreground.add(event.app)
    else if (event.kind === "FileActivity" && !files.includes(event.category)) files.push(event.category)
    else if (event.kind === "Notification") {
      notified.add(event.app)
      for (const label of event.semantic_hints) if (!labels.includes(label)) labels.push(label)
    }
  }
  return {
    foreground_apps: [...foreground],
    notified_apps: [...notified],
    all_semantic_hints: labels,
    file_categories: files,
    foreground_changes
  }
}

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
    summary: summarize(window),
    events: trigger === null ? window.events : window.events.slice()
  })

  return {
    closesBefore: ({ windows: { open } }, timestampMs) =>
      open !== null && (timestampMs >= open.end_ms || timestampMs < open.start_ms - latenessMs),

    add: ({ device, nowMs }, event, trigger, isSuperseded) => {
      const window = (device.windows.open ??= {
        window_id: `${device.device_id}-${++device.windows.opened}`,
        start_ms: event.timestamp_ms,
        end_ms: event.timestamp_ms + lengthMs,
        due_ms: nowMs === null ? null : nowMs + lengthMs,
        firings: 0,
        foreground_changes: 0,
        events: []
      })
      window.events.push(event)
      if (trigger === "foreground") window.foreground_changes++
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
