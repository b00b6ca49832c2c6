/** A provider's round trips, against those of the MCP SDK's own client and server on the same echo tool. */
import * as Effect from "effect/Effect"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Endpoint from "../layers/aci/transport/Endpoint.ts"
import { DataFolder } from "../layers/daemon/DataFolder.ts"
import { withDaemon } from "./daemon/Trial.ts"
import { environment } from "./DaemonProcess.ts"
import { type Figure, median } from "./Measure.ts"

const modes = ["sequential", "pipelined"] as const

const program = join(import.meta.dirname, "programs/echo.js")

const calls = 5000

/** From a caller through the daemon's socket, policy, journal and trace to the example provider, and back. */
export async function* throughPolicy(): AsyncGenerator<Figure> {
  yield* await withDaemon(["http"], { DIPECS_POLICY_CALLS_PER_MINUTE: "1000000" }, async (daemon, home) => {
    const provider = spawn(process.execPath, [join(import.meta.dirname, "../examples/light.js")], {
      env: environment(home)
    })
    await once(provider.stdout, "data")
    await daemon.call("/v1/providers/light/grant", {
      method: "PUT",
      body: "{}",
      headers: { "content-type": "application/json" }
    })
    const { endpoint = "", tokens } = new DataFolder({ data_dir: daemon.folder }).access ?? {}
    const request = { action: "main.light.toggle", params: { on: true }, caller: "cli", token: tokens?.cli ?? "" }
    const times: Array<number> = []
    const timing = Effect.gen(function* () {
      const send = yield* Endpoint.connect(endpoint)
      while (times.length < calls) {
        const startMs = performance.now()
        const { error } = yield* send(request)
        if (error) return yield* Effect.die(error.message)
        times.push(performance.now() - startMs)
      }
    })
    await Effect.runPromise(Effect.scoped(timing)).finally(() => provider.kill())
    return [
      ["a call through the policy, p50", median(times), "ms"],
      ["a call through the policy, p99", times.toSorted((a, b) => a - b)[calls * 0.99] ?? NaN, "ms"]
    ] satisfies Array<Figure>
  })
}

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
