/** The summary of a replay, for a person. */
import type { Summary, Totals } from "../../schema/Trace.ts"
import * as Words from "../../src/explain/Words.ts"
import type { Counts, Fault, Tally } from "./Tally.ts"
import { number, some } from "./Text.ts"

type Row = readonly [count: number, what: string, why?: string]

const section = (title: string, rows: ReadonlyArray<Row>): Array<string> => {
  const whatWidth = Math.max(...rows.map(([, what]) => what.length))
  const lines = rows
    .toSorted((a, b) => b[0] - a[0])
    .map(([count, what, why = ""]) => `${number(count).padStart(9)}  ${what.padEnd(whatWidth)}  ${why}`.trimEnd())
  return rows.length === 0 ? [] : ["", title, ...lines]
}

const plain = (counts: Counts<string>): Array<Row> => [...counts].map(([what, count]) => [count, what])

const explained = <Reason extends string>(
  groups: Map<string, Counts<Reason>>,
  words: Record<Reason, string>
): Array<Row> =>
  [...groups].flatMap(([what, reasons]) => [...reasons].map(([reason, count]): Row => [count, what, words[reason]]))

const faultRow = (fault: Fault): Row => {
  const { count, lines } = fault
  const where = `${count === 1 ? "line" : "lines"} ${lines.join(", ")}${count > lines.length ? ", …" : ""}`
  return [count, Words.what(fault.first), lines.length > 0 ? where : ""]
}

export const lineFates = (totals: Totals): string => {
  const fates = [
    some(totals.events_ingested, "event"),
    totals.lines_skipped > 0 && `${number(totals.lines_skipped)} without an event`,
    totals.duplicates > 0 && `${number(totals.duplicates)} repeated`,
    totals.lines_rejected > 0 && `${number(totals.lines_rejected)} rejected`
  ]
  return `${some(totals.lines_total, "line")}: ${fates.filter(Boolean).join(", ")}`
}

export const faultSections = (tally: Tally): Array<string> => {
  const faults = [...tally.faults.values()]
  const isRejected = ({ first }: Fault): boolean => first.stage === "ingress" || first.stage === "airgap"
  return [
    ...section("Rejected lines", faults.filter(isRejected).map(faultRow)),
    ...section("Errors", faults.filter((fault) => !isRejected(fault)).map(faultRow))
  ]
}

export const render = (name: string, summary: Summary, tally: Tally): string =>
  [
    `Replayed ${name}`,
    `  ${lineFates(summary)}`,
    `  ${some(summary.windows_closed, "window")}, and ${some(tally.earlyFirings, "early firing")}`,
    ...section("Events", plain(tally.events)),
    ...section("Routes", explained(tally.routes, Words.routeReasons)),
    ...section("Actions (simulated)", plain(tally.completed)),
    ...section("Denied", explained(tally.denied, Words.denials)),
    ...faultSections(tally),
    "",
    `Audit hash ${summary.audit_hash}`
  ].join("\n")
