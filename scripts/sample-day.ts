// Writes examples/sample-day.jsonl: one invented day.
import { writeFileSync } from "node:fs"
import { moments } from "../bench/Person.ts"

const midnight = Date.UTC(2026, 2, 3)
const lines: Array<string> = []
for (const { atMs, row } of moments(midnight, 7, 1)) {
  if (atMs > midnight + 23.5 * 3_600_000) break
  lines.push(
    `${JSON.stringify({ eventId: `sample-${lines.length + 1}`, timestampMs: atMs, source: "sample", ...row })}\n`
  )
}
writeFileSync("examples/sample-day.jsonl", lines.join(""))
