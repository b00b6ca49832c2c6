/** What reads the store of a running daemon: commands as whole processes, the API, and the page in Chromium. */
import { execFileSync } from "node:child_process"
import { launch } from "../Chromium.ts"
import { cli, type DaemonProcess, environment } from "../DaemonProcess.ts"
import { firstView } from "../daemon/Dashboard.ts"
import { busy, fill } from "../daemon/LargeStore.ts"
import { medianOf, seconds, withDaemon } from "../daemon/Trial.ts"
import type { Group, Timing } from "./Group.ts"

const commands = ["--version", "status", "explain", "traces --last 100"]

const trial = async (daemon: DaemonProcess, home: string): Promise<Array<Timing>> => {
  const timings: Array<Timing> = []
  const time = async (name: string, work: () => unknown): Promise<unknown> =>
    timings.push([name, await medianOf(5, () => seconds(work))])
  for (const command of commands)
    await time(`\`${command}\``, () =>
      execFileSync(process.execPath, [cli, ...command.split(" ")], { env: environment(home) })
    )
  await time("`GET /v1/traces`, 100 records", async () => {
    const { status } = await daemon.call(`/v1/traces?device=${busy}&limit=100`)
    if (status !== 200) throw new Error(`The API answered ${status}`)
  })
  const browser = await launch()
  try {
    const page = await browser.newPage()
    return [...timings, ["The page's first view", (await medianOf(5, () => firstView(daemon, page))) / 1000]]
  } finally {
    await browser.close()
  }
}

export const queries: Group = {
  of: "stored decisions",
  sizes: [1000, 1_000_000],
  hasRate: false,
  async *measure(size) {
    yield* await withDaemon(["http"], { DIPECS_STORE_MAX_MB: "8192" }, trial, (folder) => fill(folder, size))
  }
}
