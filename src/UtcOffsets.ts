/** Turns a zone's name into its offset at an instant. `Intl` is far too slow to ask for every row. */
import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"
import { dayMs, minuteMs } from "../schema/Time.ts"

/** Zones change their offset on a quarter of an hour, and never twice in a day. */
const quarterMs = 15 * minuteMs

/** More than the time zone database has. Names past it count as unknown, so that made-up ones cannot fill memory. */
const maxZones = 2048

const maxNameLength = 64

/** A time in which a zone's offset stays the same. */
interface Span {
  readonly zone: DateTime.TimeZone
  readonly fromMs: number
  readonly toMs: number
  readonly offset: number
}

const offsetAt = (timeZone: DateTime.TimeZone, atMs: number): number =>
  Math.round(DateTime.zonedOffset(DateTime.makeZonedUnsafe(atMs, { timeZone })) / minuteMs)

const spanAround = (zone: DateTime.TimeZone, atMs: number): Span => {
  const fromMs = Math.floor(atMs / quarterMs) * quarterMs
  const offset = offsetAt(zone, fromMs)
  return { zone, fromMs, toMs: fromMs + (offsetAt(zone, fromMs + dayMs) === offset ? dayMs : quarterMs), offset }
}

/** Minutes east of UTC, or null for a name that is no zone. */
export type UtcOffsets = (name: string, atMs: number) => number | null

export const make = (): UtcOffsets => {
  const spans = new Map<string, Span | null>()
  return (name, atMs) => {
    const known = spans.get(name)
    if (known && known.fromMs <= atMs && atMs < known.toMs) return known.offset
    if (known === null || (!known && (spans.size >= maxZones || name.length > maxNameLength))) return null
    const zone = known?.zone ?? Option.getOrUndefined(DateTime.zoneFromString(name))
    const span = zone ? spanAround(zone, atMs) : null
    spans.set(name, span)
    return span && span.offset
  }
}
