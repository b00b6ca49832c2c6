import { DateTime } from "effect"
import { expect, it } from "vitest"
import * as UtcOffsets from "../src/UtcOffsets.ts"

it.each([
  ["Europe/Berlin", "2024-03-29"],
  ["Australia/Lord_Howe", "2024-04-04"],
  ["Pacific/Apia", "2011-12-28"]
])("follows the change of offset in %s, forwards and backwards", (timeZone, from) => {
  const offsetOf = UtcOffsets.make()
  const times = Array.from({ length: 900 }, (_, step) => Date.parse(from) + step * 7 * 60_000)
  const there = [...times, ...times.toReversed()]
  const expected = there.map((at) => DateTime.zonedOffset(DateTime.makeZonedUnsafe(at, { timeZone })) / 60_000)
  expect(there.map((at) => offsetOf(timeZone, at))).toEqual(expected)
  expect(new Set(expected).size).toBe(2)
})
