// npm run bench [-- WORD…], where the words pick parts.
import * as Aci from "./Aci.ts"
import * as Android from "./Android.ts"
import * as Batch from "./Batch.ts"
import * as Dashboard from "./daemon/Dashboard.ts"
import * as Endurance from "./daemon/Endurance.ts"
import * as Fleet from "./daemon/Fleet.ts"
import * as Latency from "./daemon/Latency.ts"
import * as Soak from "./daemon/Soak.ts"
import * as Throughput from "./daemon/Throughput.ts"
import * as Launch from "./Launch.ts"
import { type Figure, round } from "./Measure.ts"

const parts: Record<string, () => AsyncIterable<Figure> | Iterable<Figure>> = {
  batch: Batch.measure,
  android: Android.measure,
  throughput: Throughput.measure,
  telemetry: Throughput.telemetry,
  latency: Latency.measure,
  idle: Endurance.idle,
  desktop: Endurance.idleOnDesktop,
  launch: Launch.measure,
  aci: Aci.measure,
  calls: Aci.throughPolicy,
  fleet: Fleet.measure,
  dashboard: Dashboard.measure,
  endurance: Endurance.long,
  soak: Soak.measure
}

const words = process.argv.slice(2)
for (const [part, measure] of Object.entries(parts)) {
  if (words.length > 0 ? !words.includes(part) : part === "soak") continue
  for await (const [what, value, unit] of measure())
    console.log(`${part.padEnd(12)}${what.padEnd(52)}${String(round(value)).padStart(9)} ${unit}`)
}
