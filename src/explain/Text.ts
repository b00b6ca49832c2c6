/** Numbers and times for a person, in the zone of the machine that shows them. */
import { minuteMs } from "../../schema/Time.ts"

// Not `toLocaleString`, whose first call takes longer than a small replay.
export const number = (value: number): string => String(value).replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?!\d))/g, ",")

export const some = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`

export const megabytes = (bytes: number): string => `${number(Number((bytes / 2 ** 20).toFixed(1)))} MB`

const local = (ms: number): string =>
  new Date(ms - new Date(ms).getTimezoneOffset() * minuteMs).toISOString().slice(0, -5)

export const moment = (ms: number): string => local(ms).replace("T", " ")

export const clock = (ms: number): string => local(ms).slice(-8)

/** Another program's text, with whatever could move the cursor, hide or reorder written out as JSON would. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
  )

/** Indented, and whole. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value ?? null, null, 2)
    .split("\n")
    .map(printable)
    .join("\n")
