/** Turns the readings of a phone's wall clock, in the order in which they were made, into instants. */
import { dayMs, minuteMs } from "../../../schema/Time.ts"
import * as UtcOffsets from "../../../src/UtcOffsets.ts"

const form =
  /^(?:(\d{4})-)?(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01]) ([01]\d|2[0-3]):([0-5]\d):([0-6]\d)(?:\.(\d{3})\d*)?(?: ([+-]\d\d)(\d\d))?$/

/** The latest year in which a day exists and has come, somewhere on earth. */
export const latestYear = (month: number, day: number, nowMs: number): number => {
  const year = new Date(nowMs + dayMs).getUTCFullYear()
  const fits = (date: Date): boolean => date.getUTCDate() === day && date.getTime() <= nowMs + dayMs
  return (
    [0, 1, 2, 3, 4].map((back) => year - back).find((each) => fits(new Date(Date.UTC(each, month - 1, day)))) ?? year
  )
}

/** `firstYear` is asked for by the first reading that has no year. What is no time gives NaN. */
export const reader = (
  zone: string,
  firstYear: (month: number, day: number) => number = () => NaN
): ((text: string) => number) => {
  const offsetOf = UtcOffsets.make()
  const last = { quarter: NaN, offsetMs: 0, atMs: -Infinity, month: NaN, turns: 0 }
  let startYear: number | undefined

  const yearOf = (month: number, day: number): number => {
    // A phone that has just started may say January until it learns the date, so the year can also turn back.
    if (Math.abs(month - last.month) > 6) last.turns = Math.max(last.turns + Math.sign(last.month - month), 0)
    last.month = month
    return (startYear ??= firstYear(month, day)) + last.turns
  }

  /** When summer time ends an hour comes twice, and the second is the one that does not lead back. */
  const offsetMsAt = (localMs: number): number => {
    const at = (atMs: number): number => (offsetOf(zone, atMs) ?? 0) * minuteMs
    const [before, after] = [at(localMs - dayMs), at(localMs + dayMs)]
    const isBefore = at(localMs - before) === before
    const leadsBack = localMs - before < last.atMs - minuteMs && at(localMs - after) === after
    return isBefore && !leadsBack ? before : after
  }

  return (text) => {
    const [, year, month, day, hour, minute, second, ms = 0, hours, minutes] = form.exec(text) ?? []
    if (month === undefined) return NaN
    const dayStart = Date.UTC(year ? Number(year) : yearOf(Number(month), Number(day)), Number(month) - 1, Number(day))
    const localMs = dayStart + ((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000 + Number(ms)
    if (hours) return localMs - (Number(hours) * 60 + Number(`${hours[0]}${minutes}`)) * minuteMs
    const quarter = Math.floor(localMs / (15 * minuteMs))
    if (quarter !== last.quarter && localMs >= 0) Object.assign(last, { quarter, offsetMs: offsetMsAt(localMs) })
    return (last.atMs = localMs - last.offsetMs)
  }
}
