// Times each interface as a whole process, in turns with the baseline: npm run bench [-- WORD], where WORD picks rows of the table.
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Measure from "./Measure.ts"
import * as Recording from "./Recording.ts"

const folder = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
process.on("exit", () => rmSync(folder, { recursive: true }))
const [input, output] = [join(folder, "rows.jsonl"), join(folder, "trace.ndjson")]

const interfaces: Record<string, ReadonlyArray<string>> = {
  "replay --no-early": ["dist/cli/main.js", "replay", input, "--no-early", "--output", output],
  replay: ["dist/cli/main.js", "replay", input, "--output", output],
  evaluate: ["dist/cli/main.js", "evaluate", input],
  "Pipeline.replay": ["bench/programs/library.js", "replay", input],
  "Pipeline.live": ["bench/programs/library.js", "live", input]
}

/** The last is ten times the one before, to show that time grows in step and memory does not grow. */
const inputs: ReadonlyArray<readonly [Recording.Pace, rows: number, runs: number]> = [
  ["sparse", 100, 5],
  ["dense", 200_000, 3],
  ["sparse", 100_000, 3],
  ["sparse", 1_000_000, 1]
]

const table = inputs.flatMap(([pace, rows, runs]) => {
  Recording.write(input, pace, rows)
  return Object.entries(interfaces)
    .filter(([name]) => name.includes(process.argv[2] ?? ""))
    .map(([name, args]) => {
      const turns = Array.from({ length: runs }, () => ({
        base: Measure.node(["bench/programs/baseline.js", input]),
        own: Measure.node(args)
      }))
      const typical = (figure: (turn: (typeof turns)[number]) => number): number =>
        Measure.round(Measure.median(turns.map(figure)))
      return {
        interface: name,
        input: `${rows} ${pace}`,
        seconds: typical(({ own }) => own.seconds),
        baselines: typical(({ base, own }) => own.seconds / base.seconds),
        "peak MB": typical(({ own }) => own.peakMb)
      }
    })
})
console.table(table)
