/** Turns a zone's name into its offset at an instant. `Intl` is far too slow to ask for every row. */
import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"

/** Zones change their offset on a quarter of an hour. */
const quarterMs = 15 * 60_000

/** More than the time zone database has. Names past it count as unknown, so that made-up ones cannot fill memory. */
const maxZones = 2048

const maxNameLength = 64

interface Entry {
  readonly zone: DateTime.TimeZone | undefined
  quarter: number
  offset: number | null
}

/** Minutes east of UTC, or null for a name that is no zone. */
export type UtcOffsets = (name: string, atMs: number) => number | null

export const make = (): UtcOffsets => {
  const entries = new Map<string, Entry>()
  return (name, atMs) => {
    let entry = entries.get(name)
    if (entry === undefined) {
      if (entries.size >= maxZones || name.length > maxNameLength) return null
      entry = { zone: Option.getOrUndefined(DateTime.zoneFromString(name)), quarter: -1, offset: null }
      entries.set(name, entry)
    }
    const quarter = Math.floor(atMs / quarterMs)
    if (entry.zone !== undefined && entry.quarter !== quarter) {
      const zoned = DateTime.makeZonedUnsafe(quarter * quarterMs, { timeZone: entry.zone })
      entry.quarter = quarter
      entry.offset = Math.round(DateTime.zonedOffset(zoned) / 60_000)
    }
    return entry.offset
  }
}
