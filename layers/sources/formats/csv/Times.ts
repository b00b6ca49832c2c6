/** Reads a time from one cell, or from a date's cell and a clock's. */
import { dayMs, minuteMs } from "../../../../schema/Time.ts"
import { type Calendar, type Day, fromSerial } from "./Dates.ts"

interface Time {
  /** Since the start of `day` in UTC, or since 1970 if there is none. */
  readonly ms: number
  readonly day: Day | undefined
  /** Minutes east of UTC, if the time tells the local hour. A time without a zone is the wall clock, so its offset is 0. */
  readonly offset: number | undefined
}

type Rewrites = ReadonlyArray<readonly [RegExp, string]>

/** Other ways to write a clock, for a cell that has no colon. */
const clockSpellings: Rewrites = [
  [/^((?:19|20)\d{6})[T _-]?(\d\d)(\d\d)(\d\d)(?:\.?(\d{3}))?(?!\d)/, "$1 $2:$3:$4.$50"],
  [/^((?:19|20)\d{6})[T _-]?(\d\d)(\d\d)$/, "$1 $2:$3"],
  [/(\d+) ?[時时点시] ?(\d+) ?[分분](?: ?(\d+) ?[秒초])?/, "$1:$2:0$3"],
  [/(?<=^|[ T_])(\d\d?)[.h-](\d\d)(?:[.-](\d\d))?(?= ?(?:[ap]m)?$)/i, "$1:$2:0$3"]
]

const clockPattern =
  /(?<!\d)(\d\d?):(\d\d?)(?::(\d{1,3})(?:[.,:](\d+))?)?(?![\d:]) ?(?:([ap])\.? ?m\b\.?)? ?(Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?/i
const morning = /上午|凌晨|早上|午前|오전|ص$|ÖÖ/
const afternoon = /下午|中午|晚上|午後|오후|م$|ÖS/

const plain = (cell: string): string =>
  /^[ -~]*$/.test(cell)
    ? cell
    : cell
        .normalize("NFKC")
        .replace(/\p{Cf}/gu, "")
        .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) & 15))

/** The clock in a text, and what is left of the text. */
const readClock = (cell: string): (Omit<Time, "day"> & { readonly rest: string }) | undefined => {
  const text = cell.includes(":") ? cell : clockSpellings.reduce((sofar, [from, to]) => sofar.replace(from, to), cell)
  const match = clockPattern.exec(text)
  if (match === null) return undefined
  const [clock, hours = "", minutes = "", seconds = "0", fraction = "0", letter, utc, sign, east = "", past = "0"] =
    match
  const half = letter?.toLowerCase() ?? (morning.test(text) ? "a" : afternoon.test(text) ? "p" : undefined)
  const hour = half === undefined ? +hours : (+hours % 12) + (half === "p" ? 12 : 0)
  if (+hours > 24 || +minutes > 59 || +seconds > 60 || +east > 14) return undefined
  const offset = sign ? (sign === "-" ? -1 : 1) * (+east * 60 + +past) : utc ? undefined : 0
  const ms = ((hour * 60 + +minutes - (offset ?? 0)) * 60 + +seconds) * 1000 + +fraction.padEnd(3, "0").slice(0, 3)
  return { ms, offset, rest: `${text.slice(0, match.index)} ${text.slice(match.index + clock.length)}`.trim() }
}

/** With a decimal point or comma, and with or without separators of thousands. */
const readNumber = (text: string): number =>
  /^\d+$/.test(text)
    ? Number(text)
    : Number(
        text
          .replace(/^\d{1,3}(?:([,. '])\d{3})(?:\1\d{3})+|^\d\d[,. ']\d{3}(?=[.,])/, (whole) =>
            whole.replace(/\D/g, "")
          )
          .replace(",", ".")
      )

const scientific = /^\d(?:[.,](\d+))?e\+?(\d+)$/i

export const isScientific = (cell: string): boolean => scientific.test(cell)

/** The unit is told by size: seconds have 9 or 10 digits, and each finer unit three more. Digits in between are a compact date. */
const fromEpoch = (value: number, text: string): number => {
  const perSecond = [1, 1e3, 1e6, 1e9].find((unit) => value >= 4e8 * unit && value < 1e10 * unit) ?? NaN
  const [, decimals = "", exponent = "0"] = scientific.exec(text) ?? []
  const lostSeconds = 10 ** (+exponent - decimals.length) / perSecond
  // Nanoseconds are past what a double holds exactly, so they are rounded to microseconds before they are cut.
  return lostSeconds > 10 ? NaN : Math.floor(Math.round(value * (1e6 / perSecond)) / 1000)
}

const readWhole = (calendar: Calendar, text: string): Time | undefined => {
  const value = readNumber(text)
  const epoch = fromEpoch(value, text)
  if (epoch > 0) return { ms: epoch, day: undefined, offset: undefined }
  if (!Number.isInteger(value) && fromSerial(value) > 0) return { ms: fromSerial(value), day: undefined, offset: 0 }
  const clock = readClock(text)
  const day = clock && calendar.read(clock.rest)
  return day && { ms: clock.ms, day, offset: clock.offset }
}

const readParts = (calendar: Calendar, text: string, date: string): Time | undefined => {
  // A spreadsheet gives a date a clock of midnight, and keeps a clock as a part of a day.
  const own = date.includes(":") ? readClock(date) : { rest: date, ms: 0, offset: 0 }
  const day = own && own.ms + (own.offset ?? 0) * minuteMs === 0 ? calendar.read(own.rest) : undefined
  const clock = /^0(?:[.,]\d{3,})?$/.test(text)
    ? { ms: Math.round(readNumber(text) * dayMs), offset: 0 }
    : readClock(text.replace(/^(\d\d?)(\d\d)(\d\d)$/, "$1:$2:$3"))
  return day && clock && { ms: clock.ms, day, offset: clock.offset }
}

const maxLength = 100

export const read = (calendar: Calendar, time: string, date?: string): Time | undefined => {
  if (time.length + (date?.length ?? 0) > maxLength) return undefined
  return date === undefined ? readWhole(calendar, plain(time)) : readParts(calendar, plain(time), plain(date))
}
