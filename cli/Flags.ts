/** The flags that several commands share. */
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import { AppId, DeviceId } from "../schema/Primitives.ts"
import { dayMs, hourMs, minuteMs } from "../schema/Time.ts"

export const optional = <A>(flag: Flag.Flag<A>, description: string): Flag.Flag<A | undefined> =>
  flag.pipe(Flag.withDescription(description), Flag.withDefault(undefined))

const text = (name: string, metavar: string): Flag.Flag<string> => Flag.withMetavar(Flag.String(name), metavar)

export const json = optional(Flag.Boolean("json"), "Print JSON, one object a line")
export const config = optional(text("config", "FILE"), "The settings file (default: ~/.config/dipecs/config.toml)")
export const windowSecs = optional(Flag.Finite("window-secs"), "The length of a window (default: 10)")

export const sources = text("source", "SOURCE").pipe(
  Flag.withDescription(
    "What to watch: linux (the default), activitywatch[:URL], adb[:SERIAL], file:PATH, stdin, socket:PATH or http. May be repeated."
  ),
  Flag.atLeast(0),
  Flag.map((named) => (named.length > 0 ? named : undefined))
)

/** Which data folder a command works on. */
export const place = {
  config,
  dataDir: optional(text("data-dir", "DIR"), "The data folder (default: ~/.local/share/dipecs)")
}
export interface Place {
  readonly config: string | undefined
  readonly dataDir: string | undefined
}

const unitsMs: Readonly<Record<string, number>> = { s: 1000, m: minuteMs, h: hourMs, d: dayMs, w: 7 * dayMs }
const ago = /^(\d+(?:\.\d+)?) ?(s|m|h|d|w)(?:ec(?:ond)?|in(?:ute)?|(?:ou)?r|ay|eek)?s?(?: ago)?$/
const calendar = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ](\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-]\d\d:?\d\d)?)?$/

/** A day-first or month-first date is refused: this decides what is deleted. */
const instantOf = (words: string): number => {
  const midnight = (daysAgo: number): number =>
    new Date(new Date().setDate(new Date().getDate() - daysAgo)).setHours(0, 0, 0, 0)
  const named: Readonly<Record<string, number>> = { now: Date.now(), today: midnight(0), yesterday: midnight(1) }
  const [, amount, unit = ""] = ago.exec(words) ?? []
  if (amount) return Math.max(Math.round(Date.now() - Number(amount) * (unitsMs[unit] ?? NaN)), 0)
  if (/^\d{10}(?:\d{3})?$/.test(words)) return Number(words.padEnd(13, "0"))
  const [, year, month = "", day = "", hour = "0", rest = ":00", zone = ""] = calendar.exec(words) ?? []
  if (year === undefined) return named[words] ?? NaN
  const isRealDay = new Date(Number(year), Number(month) - 1, Number(day)).getDate() === Number(day)
  const [mm, dd, hh] = [month, day, hour].map((part) => part.padStart(2, "0"))
  return isRealDay ? Math.max(Date.parse(`${year}-${mm}-${dd}T${hh}${rest}${zone.toUpperCase()}`), 0) : NaN
}

const instant = (name: string, description: string): Flag.Flag<number | undefined> =>
  optional(
    Flag.filterMap(
      text(name, "TIME"),
      (words) => Option.liftPredicate(instantOf(words.trim().toLowerCase()), Number.isFinite),
      () => "a time such as 30m, 2h, 7d, today, 2027-01-31 or 2027-01-31T14:00"
    ),
    description
  )

/** Narrows the stored events. The names are those of the API. */
export const scope = {
  device: optional(Flag.withSchema(text("device", "ID"), DeviceId), "Only this device"),
  app: optional(Flag.withSchema(text("app", "ID"), AppId), "Only this app"),
  since_ms: instant("since", "From this time on: 30m, 2h, 7d, today, 2027-01-31 or 2027-01-31T14:00"),
  until_ms: instant("until", "Before this time")
}
