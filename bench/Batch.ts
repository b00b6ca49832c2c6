/** Times a replay as a whole process, in turns with the baseline, and takes its peak memory. */
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { cli } from "./DaemonProcess.ts"
import { type Figure, median, node } from "./Measure.ts"
import * as Recording from "./Recording.ts"

const commands = (input: string, output: string): Record<string, ReadonlyArray<string>> => ({
  "replay --no-early": [cli, "replay", input, "--no-early", "--output", output],
  replay: [cli, "replay", input, "--output", output]
})

/** The last is ten times the one before, to show that time grows in step and memory does not grow. */
const inputs: ReadonlyArray<readonly [Recording.Pace, rows: number, runs: number]> = [
  ["dense", 200_000, 3],
  ["sparse", 100_000, 3],
  ["sparse", 1_000_000, 1]
]

export function* measure(): Generator<Figure> {
  const folder = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
  process.on("exit", () => rmSync(folder, { recursive: true }))
  const input = join(folder, "rows.jsonl")
  for (const [pace, rows, runs] of inputs) {
    Recording.write(input, pace, rows)
    for (const [name, args] of Object.entries(commands(input, join(folder, "trace.ndjson")))) {
      const turns = Array.from({ length: runs }, () => ({
        base: node(["bench/programs/baseline.js", input]),
        own: node(args)
      }))
      const what = `${name}, ${rows} ${pace}`
      yield [what, median(turns.map(({ own }) => own.seconds)), "s"]
      yield [what, median(turns.map(({ base, own }) => own.seconds / base.seconds)), "baselines"]
      yield [what, median(turns.map(({ own }) => own.peakMb)), "MB at the peak"]
    }
  }
}
