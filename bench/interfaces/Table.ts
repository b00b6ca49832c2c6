/** One table of every interface, on a small and on a large input, in Markdown. */
import { round } from "../Measure.ts"
import { calls } from "./Calls.ts"
import type { Group } from "./Group.ts"
import { recordings } from "./Recordings.ts"
import { desktop, fleet, rows, standIns } from "./Sources.ts"
import { queries } from "./Queries.ts"

const groups: ReadonlyArray<Group> = [recordings, rows, desktop, standIns, fleet, queries, calls]

const number = (value: number): string => round(value).toLocaleString("en")

const time = (seconds: number): string => (seconds < 1 ? `${number(seconds * 1000)} ms` : `${number(seconds)} s`)

const line = (...cells: ReadonlyArray<string>): string =>
  `| ${cells.map((cell, column) => (column < 2 ? cell.padEnd(38) : cell.padStart(10))).join(" | ")} |`

export async function* lines(): AsyncGenerator<string> {
  yield line("Interface", "Small and large input", "Small", "Large", "A second")
  yield line("---", "---", "--:", "--:", "--:")
  for (const { hasRate, measure, of, sizes } of groups) {
    const [small, large] = sizes
    const onSmall = new Map<string, number>()
    for await (const [name, seconds] of measure(small)) onSmall.set(name, seconds)
    for await (const [name, seconds] of measure(large)) {
      const input = `${number(small)} and ${number(large)} ${of}`
      yield line(name, input, time(onSmall.get(name) ?? NaN), time(seconds), hasRate ? number(large / seconds) : "")
    }
  }
}
