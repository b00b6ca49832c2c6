// npm run bench [-- PART…]. With no part, it prints the table of interfaces.
import * as Aci from "./Aci.ts"
import * as Batch from "./Batch.ts"
import * as Dashboard from "./daemon/Dashboard.ts"
import * as Endurance from "./daemon/Endurance.ts"
import * as Fleet from "./daemon/Fleet.ts"
import * as Latency from "./daemon/Latency.ts"
import * as Soak from "./daemon/Soak.ts"
import * as Throughput from "./daemon/Throughput.ts"
import * as Table from "./interfaces/Table.ts"
import * as Launch from "./Launch.ts"
import { type Figure, round } from "./Measure.ts"

const parts = new Map<string, () => AsyncIterable<Figure> | Iterable<Figure>>([
  ["batch", Batch.measure],
  ["backlog", Throughput.backlogs],
  ["telemetry", Throughput.telemetry],
  ["latency", Latency.measure],
  ["idle", Endurance.idle],
  ["desktop", Endurance.idleOnDesktop],
  ["launch", Launch.measure],
  ["aci", Aci.measure],
  ["fleet", Fleet.measure],
  ["dashboard", Dashboard.measure],
  ["endurance", Endurance.long],
  ["soak", Soak.measure]
])

const words = process.argv.slice(2)
if (words.length === 0) for await (const line of Table.lines()) console.log(line)
for (const word of words) {
  const measure = parts.get(word)
  if (measure === undefined) throw new Error(`No part is called ${word}. The parts: ${[...parts.keys()].join(", ")}`)
  for await (const [what, value, unit] of measure())
    console.log(`${word.padEnd(12)}${what.padEnd(52)}${String(round(value)).padStart(9)} ${unit}`)
}
