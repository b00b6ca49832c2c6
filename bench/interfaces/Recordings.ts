/** What reads a recording, as whole processes. A replay writes its trace. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { cli } from "../DaemonProcess.ts"
import * as Dumps from "../Dumps.ts"
import { median, node } from "../Measure.ts"
import * as Recording from "../Recording.ts"
import type { Group, Timing } from "./Group.ts"

const timed = (name: string, ...args: ReadonlyArray<string>): Timing => [
  name,
  median(Array.from({ length: 3 }, () => node(args).seconds))
]

export const recordings: Group = {
  of: "lines",
  sizes: [100, 200_000],
  hasRate: true,
  *measure(size) {
    const folder = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
    const [input, output] = [join(folder, "input"), join(folder, "trace")]
    const replay = (name: string, ...flags: ReadonlyArray<string>): Timing =>
      timed(name, cli, "replay", input, "--output", output, ...flags)
    try {
      Recording.write(input, "dense", size)
      yield replay("`replay --no-early`, dense", "--no-early")
      yield replay("`replay`, dense")
      Recording.write(input, "sparse", size)
      yield replay("`replay --no-early`, sparse", "--no-early")
      yield replay("`replay`, sparse")
      yield timed("`evaluate`, sparse", cli, "evaluate", input)
      for (const mode of ["replay", "live"])
        yield timed(`\`Pipeline.${mode}\`, sparse`, "bench/programs/library.js", mode, input)
      const trace = (lines: number): string => readFileSync(output, "utf8").split("\n", lines).join("\n")
      for (const [format, text] of Object.entries({ trace, ...Dumps.formats })) {
        writeFileSync(input, text(size))
        yield replay(`\`replay --format ${format}\``, "--format", format)
      }
    } finally {
      rmSync(folder, { recursive: true })
    }
  }
}
