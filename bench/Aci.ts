/** A provider's round trips, against those of the MCP SDK's own client and server on the same echo tool. */
import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Figure, median } from "./Measure.ts"

const modes = ["sequential", "pipelined"] as const

const program = join(import.meta.dirname, "programs/echo.js")

export function* measure(): Iterable<Figure> {
  const folder = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
  const rates = (kind: string): Record<(typeof modes)[number], number> =>
    JSON.parse(execFileSync(process.execPath, [program, kind, folder], { encoding: "utf8", timeout: 120_000 }))
  try {
    const rounds = Array.from({ length: 5 }, () => ({ aci: rates("aci"), mcp: rates("mcp") }))
    for (const mode of modes) {
      yield [`provider, ${mode}`, median(rounds.map(({ aci }) => aci[mode])), "round trips/s"]
      yield [`MCP SDK, ${mode}`, median(rounds.map(({ mcp }) => mcp[mode])), "round trips/s"]
      yield [`provider to MCP SDK, ${mode}`, median(rounds.map(({ aci, mcp }) => aci[mode] / mcp[mode])), "times"]
    }
  } finally {
    rmSync(folder, { recursive: true })
  }
}
