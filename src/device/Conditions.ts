/** How a device stands now: its clock, screen, battery, network and memory. Noticing a change here is what fires a window early. */
import * as Schema from "effect/Schema"
import { AppId, Count, Percent, UtcOffset } from "../../schema/Primitives.ts"
import type { Arrival, SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type { Settings } from "../../schema/Settings.ts"
import type { Trigger } from "../../schema/StructuredContext.ts"
import { dayMs, minuteMs } from "../../schema/Time.ts"
import { MemoryLevel, Network } from "../../schema/Vocabulary.ts"
import * as UtcOffsets from "../UtcOffsets.ts"
import * as Mutable from "./Mutable.ts"

/** An event this far behind the newest is merely late. Further back, the device's clock was set. */
const lateMs = minuteMs

export const Conditions = Mutable.struct({
  /** The earliest event time. */
  first_ms: Schema.NullOr(Count),
  /** The newest event time. */
  event_ms: Schema.NullOr(Count),
  /** Time as cooldowns, rates and decay count it: from the first event, never backwards, and at most a day in one step. */
  elapsed_ms: Count,
  /** The clock as it stood before it last went back, in case it returns there. */
  left: Schema.NullOr(Schema.Struct({ event_ms: Count, elapsed_ms: Count })),
  utc_offset_min: UtcOffset,
  /** Whether the device has named its zone. Until then the `timezone` setting stands in. */
  has_own_zone: Schema.Boolean,
  foreground: Schema.NullOr(AppId),
  screen_on: Schema.Boolean,
  battery_pct: Schema.NullOr(Percent),
  is_charging: Schema.Boolean,
  network: Network,
  memory: MemoryLevel
})
export type Conditions = typeof Conditions.Type

export const initial = (): Conditions => ({
  first_ms: null,
  event_ms: null,
  elapsed_ms: 0,
  left: null,
  utc_offset_min: 0,
  has_own_zone: false,
  foreground: null,
  screen_on: true,
  battery_pct: null,
  is_charging: false,
  network: "Unknown",
  memory: "Unknown"
})

/** The device's elapsed time at an event time. */
export const elapsedAt = (
  { elapsed_ms, event_ms }: Pick<Conditions, "elapsed_ms" | "event_ms">,
  atMs: number
): number => elapsed_ms + Math.min(Math.max(atMs - (event_ms ?? atMs), 0), dayMs)

export const isBatteryLow = ({ battery_pct, is_charging }: Readonly<Conditions>, settings: Settings): boolean =>
  battery_pct !== null && battery_pct < settings.policy.low_battery_pct && !is_charging

/** A stray old row, or a second source whose clock is behind, must not make the way back count as time. */
export const tick = (now: Conditions, atMs: number): void => {
  const { elapsed_ms, event_ms, left } = now
  if (event_ms !== null && atMs <= event_ms) {
    if (atMs >= event_ms - lateMs) return
    now.left = { event_ms, elapsed_ms }
  } else if (left !== null && atMs >= left.event_ms - lateMs) {
    now.elapsed_ms = Math.max(elapsed_ms, elapsedAt(left, atMs))
    now.left = null
  } else now.elapsed_ms = elapsedAt(now, atMs)
  now.event_ms = atMs
}

const change = (now: Conditions, event: SanitizedEvent, settings: Settings): Trigger | null => {
  switch (event.kind) {
    case "AppTransition":
      // Going to the background changes nothing: Android reports it between two screens of one app.
      if (event.transition === "Background" || event.app === now.foreground) return null
      now.foreground = event.app
      return "foreground"
    case "Notification":
      return "notification"
    case "Screen": {
      const wasOn = now.screen_on
      if (event.state !== "KeyguardShown") now.screen_on = event.state !== "NonInteractive"
      return event.state === "Interactive" || (now.screen_on && !wasOn) ? "screen_on" : null
    }
    case "SystemStatus": {
      const wasLow = isBatteryLow(now, settings)
      now.battery_pct = event.battery_pct ?? now.battery_pct
      now.is_charging = event.is_charging
      now.network = event.network
      return isBatteryLow(now, settings) && !wasLow ? "low_battery" : null
    }
    case "Memory": {
      const onset = event.level === "Pressure" && now.memory !== "Pressure"
      now.memory = event.level
      return onset ? "memory_pressure" : null
    }
    default:
      return null
  }
}

/** Makes the function that takes an event in, and returns the trigger that it is, if any. */
export const observer = (settings: Settings): ((now: Conditions, arrival: Arrival) => Trigger | null) => {
  const offsetOf = UtcOffsets.make()
  return (now, { event, utc_offset_min }) => {
    const at = event.timestamp_ms
    tick(now, at)
    if (now.first_ms === null || at < now.first_ms) now.first_ms = at
    now.has_own_zone ||= utc_offset_min !== null
    now.utc_offset_min =
      utc_offset_min ?? (now.has_own_zone ? now.utc_offset_min : (offsetOf(settings.timezone, at) ?? 0))
    return change(now, event, settings)
  }
}
