/** `dipecs doctor`, for a person. */
import type { Finding } from "../../layers/Finding.ts"
import { labelled } from "./Text.ts"

const marks: Readonly<Record<Finding["state"], string>> = {
  works: "ok",
  off: "off",
  missing: "missing",
  broken: "BROKEN"
}

const linesOf = ({ detail, part, remedy, state }: Finding): Array<readonly [string, string]> => [
  [`${marks[state].padEnd(7)}  ${part}`, detail],
  ...(remedy ? [["", remedy] as const] : [])
]

export const render = (sections: Readonly<Record<string, ReadonlyArray<Finding>>>): string =>
  Object.entries(sections)
    .map(([heading, findings]) => `${heading}\n${labelled(findings.flatMap(linesOf), "  ")}`)
    .join("\n\n")
