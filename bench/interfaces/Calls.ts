/** A call of an echo provider in another process, through the daemon's policy, journal and trace, and back. */
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import * as Effect from "effect/Effect"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import * as Endpoint from "../../layers/aci/transport/Endpoint.ts"
import { DataFolder } from "../../layers/daemon/DataFolder.ts"
import { cli, type DaemonProcess, environment } from "../DaemonProcess.ts"
import { medianOf, seconds, withDaemon } from "../daemon/Trial.ts"
import type { Group, Timing } from "./Group.ts"

const action = "main.echo"

const trial = async (daemon: DaemonProcess, home: string, text: string): Promise<Array<Timing>> => {
  const env = environment(home)
  const command = (...args: ReadonlyArray<string>): string =>
    execFileSync(process.execPath, [cli, "aci", ...args], { env, encoding: "utf8" })
  const echo = join(import.meta.dirname, "../programs/echo.js")
  const provider = spawn(process.execPath, [echo, "aci", join(daemon.folder, "aci"), "serve"], { env })
  await once(provider.stdout, "data")
  command("grant", "echo")

  const time = (runs: number, call: () => unknown): Promise<number> =>
    medianOf(runs, async () => {
      let answer: unknown
      const took = await seconds(async () => (answer = await call()))
      if (!JSON.stringify(answer).includes(text)) throw new Error(`No echo in ${JSON.stringify(answer)}`)
      return took
    })
  const runs = text.length > 1000 ? 500 : 5000
  const params = { text }
  const { endpoint = "", tokens } = new DataFolder({ data_dir: daemon.folder }).access ?? {}
  const request = { action, params, caller: "cli", token: tokens?.cli ?? "" }
  const overSocket = Effect.flatMap(Endpoint.connect(endpoint), (send) =>
    Effect.promise(() => time(runs, () => Effect.runPromise(send(request))))
  )
  const mcp = new Client({ name: "bench", version: "1" })
  try {
    await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [cli, "mcp"], env: Object(env) }))
    const name = (await mcp.listTools()).tools.find((tool) => tool.name.includes("echo"))?.name ?? action
    return [
      ["ACI, the daemon's socket", await Effect.runPromise(Effect.scoped(overSocket))],
      ["MCP, the SDK's client", await time(runs, () => mcp.callTool({ name, arguments: params }))],
      ["`aci call`", await time(5, () => command("call", action, JSON.stringify(params)))]
    ]
  } finally {
    await mcp.close()
    provider.kill()
  }
}

export const calls: Group = {
  of: "bytes each way",
  sizes: [50, 100_000],
  hasRate: false,
  async *measure(size) {
    const env = { DIPECS_POLICY_CALLS_PER_MINUTE: "1000000" }
    yield* await withDaemon(["http"], env, (daemon, home) => trial(daemon, home, "x".repeat(size)))
  }
}
