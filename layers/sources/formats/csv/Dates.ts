/** Reads calendar dates. Whether the day or the month comes first is settled for a whole file, never for one cell. */
import { dayMs } from "../../../../schema/Time.ts"
import { type DateOrder, dateOrders } from "../Format.ts"

/** A date's midnight under each order, or NaN where it is no date. */
export type Day = Readonly<Record<DateOrder, number>>

/** A spreadsheet counts days from the end of 1899. Only those from 1982 to 2118 are believed. */
export const fromSerial = (days: number): number =>
  days >= 30_000 && days < 80_000 ? Math.round((days - 25_569) * dayMs) : NaN

const locales = "ar bg cs da de el es fi fr he hi hu id it nb nl pl pt ro ru sv tr uk en-GB en".split(" ")

const wordsOf = (text: string): Array<string> => text.toLowerCase().match(/[\p{L}\p{M}]{3,}/gu) ?? []

let monthNames: Map<string, number> | undefined

const listMonthNames = (): Map<string, number> => {
  const names = new Map<string, number>()
  for (const locale of locales) {
    for (const style of ["long", "short"] as const) {
      // With a day, because Slavic and Greek months then change their form.
      const format = new Intl.DateTimeFormat(locale, { month: style, day: "numeric", timeZone: "UTC" })
      for (let month = 1; month <= 12; month++)
        for (const word of wordsOf(format.format(Date.UTC(2000, month - 1)))) names.set(word, month)
    }
  }
  return names
}

/** The last such word, because a weekday comes first, and Tuesday is "mar" in French and Spanish. */
const monthIn = (text: string): number =>
  wordsOf(text).reduce((month, word) => (monthNames ??= listMonthNames()).get(word) ?? month, NaN)

const midnight = (yearText: string, month: number, day: number): number => {
  const year = Number(yearText) + (yearText.length === 2 ? 2000 : 0)
  const ms = Date.UTC(year, month - 1, day)
  return year >= 1970 && year < 3000 && month >= 1 && month <= 12 && new Date(ms).getUTCDate() === day ? ms : NaN
}

const certain = (ms: number): Day => ({ dmy: ms, mdy: ms, ymd: ms })

const parse = (text: string): Day => {
  if (/^\d{5}(?:[.,]\d+)?$/.test(text)) return certain(fromSerial(parseInt(text)))
  const [a = "", b = "", c, more] = text.replace(/^(\d{4})(\d\d)(\d\d)(?!\d)/, "$1-$2-$3").match(/\d+/g) ?? []
  if (b === "" || more !== undefined) return certain(NaN)
  if (c === undefined) return certain(a.length === 4 ? midnight(a, monthIn(text), +b) : midnight(b, monthIn(text), +a))
  const ymd = midnight(a, +b, +c)
  if (a.length === 4 || /[年년]/.test(text)) return certain(ymd)
  return { dmy: midnight(c, +b, +a), mdy: midnight(c, +a, +b), ymd }
}

/** The dates of one file. */
export class Calendar {
  readonly #days = new Map<string, Day>()

  get size(): number {
    return this.#days.size
  }

  /** The same text gives the same value. */
  read(text: string): Day | undefined {
    let day = this.#days.get(text)
    if (day !== undefined) return day
    day = parse(text)
    if (dateOrders.every((order) => Number.isNaN(day[order]))) return undefined
    this.#days.set(text, day)
    return day
  }

  /** The orders under which most dates exist, and of those the ones with the fewest years: 16/04/24 and 17/04/24 are not a year apart. */
  orders(): Array<DateOrder> {
    const misfit = (order: DateOrder): number => {
      const years = Array.from(this.#days.values(), (day) => new Date(day[order]).getUTCFullYear())
      return years.filter(Number.isNaN).length * 10_000 + new Set(years.filter(Number.isFinite)).size
    }
    const least = Math.min(...dateOrders.map(misfit))
    return dateOrders.filter((order) => misfit(order) === least)
  }

  /** The first date that these orders read differently. */
  disputed(orders: ReadonlyArray<DateOrder>): Day | undefined {
    return [...this.#days.values()].find((day) => new Set(orders.map((order) => day[order])).size > 1)
  }
}
