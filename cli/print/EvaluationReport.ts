/** An evaluation, for a person. */
import type { Totals } from "../../schema/Trace.ts"
import { faultSections, lineFates } from "./ReplayReport.ts"
import { number, some } from "./Text.ts"
import type { Evaluation, Hits, Period } from "./Scoreboard.ts"
import type { Tally } from "./Tally.ts"

/** With fewer scored switches, chance alone moves a hit rate by ten points. */
const fewSwitches = 100

const percent = (value: number | null): string => (value === null ? "-" : `${value.toFixed(1)}%`)

/** The first column is set left, and the figures right. */
const table = (title: string, rows: ReadonlyArray<ReadonlyArray<string>>): Array<string> => {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const set = (cell: string, at: number): string => (at === 0 ? cell.padEnd(width(at)) : cell.padStart(width(at)))
  return ["", title, ...rows.map((row) => `  ${row.map(set).join("  ")}`)]
}

const hitRow = (name: string, hits: Hits): Array<string> => [name, percent(hits.hit_at_1), percent(hits.hit_at_3)]

const periodRow = (period: Period): Array<string> => [
  period.first_day === period.last_day ? `${period.first_day}` : `${period.first_day}-${period.last_day}`,
  number(period.users),
  number(period.switches),
  percent(period.hit_at_1),
  percent(period.hit_at_3),
  percent(period.baselines.previous_app.hit_at_1),
  percent(period.baselines.most_used.hit_at_1),
  percent(period.covered),
  period.cost?.toFixed(2) ?? "-"
]

const verdict = ({ baselines, hit_at_1, switches }: Evaluation): string => {
  if (switches < fewSwitches) return "Too few switches to tell whether dipecs would help: try a log of a week or more."
  const lead = hit_at_1 - Math.max(baselines.previous_app.hit_at_1, baselines.most_used.hit_at_1)
  const standing =
    Math.abs(lead) < 1 ? "about as good as" : `${Math.abs(lead).toFixed(1)} points ${lead > 0 ? "ahead of" : "behind"}`
  return `The first guess of dipecs is ${standing} the better of the two simple rules.`
}

const coldLaunches = ({ cold_launches, cost, covered, prewarms }: Evaluation): Array<string> =>
  cost === null
    ? ["  None among the scored switches"]
    : [
        `  ${percent(covered)} of ${number(cold_launches)} were pre-warmed in time`,
        `  at a cost of ${cost.toFixed(2)} pre-warms for each cold launch, ${number(prewarms)} in all`
      ]

export const render = (
  name: string,
  evaluation: Evaluation,
  { notes, tally, totals }: { readonly notes: ReadonlyArray<string>; readonly tally: Tally; readonly totals: Totals }
): string => {
  const { baselines, growth, switches, switches_total, users } = evaluation
  return [
    `Evaluated ${name}`,
    ...[lineFates(totals), ...notes].map((line) => `  ${line}`),
    `  ${some(users, "user")} and ${number(switches_total)} app switches, of which the last fifth is scored: ${number(switches)}`,
    ...table("The next app", [
      ["", "first guess", "first three"],
      hitRow("dipecs", evaluation),
      hitRow("Go back to the previous app", baselines.previous_app),
      hitRow("Most used", baselines.most_used)
    ]),
    "",
    "Cold launches (the app was last on screen over 30 minutes before)",
    ...coldLaunches(evaluation),
    ...table("By days of use (all switches)", [
      ["Day", "users", "switches", "first guess", "first three", "previous app", "most used", "covered", "cost"],
      ...growth.map(periodRow)
    ]),
    ...faultSections(tally),
    "",
    verdict(evaluation)
  ].join("\n")
}
