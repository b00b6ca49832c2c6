/** What a daemon costs when idle, and how it stands after three million events. */
import { spawnSync } from "node:child_process"
import { once } from "node:events"
import { setTimeout } from "node:timers/promises"
import { cli, type DaemonProcess, environment } from "../DaemonProcess.ts"
import { Desktop } from "../Desktops.ts"
import { type Figure, median } from "../Measure.ts"
import * as Recording from "../Recording.ts"
import { cpuSeconds, residentMb, seconds, withDaemon } from "./Trial.ts"

const idleSecs = 60
const events = 3_000_000

const atRest = async (daemon: DaemonProcess, how: string): Promise<Array<Figure>> => {
  await setTimeout(12_000)
  const before = cpuSeconds(daemon)
  await setTimeout(idleSecs * 1000)
  return [
    [`processor, ${how}`, (100 * (cpuSeconds(daemon) - before)) / idleSecs, "% of a core"],
    [`memory, ${how}`, residentMb(daemon), "MB"]
  ]
}

export async function* idle(): AsyncGenerator<Figure> {
  yield* await withDaemon(
    ["http", "socket:in", "stdin", "file:rows.jsonl"],
    {},
    async (daemon): Promise<Array<Figure>> => {
      await daemon.call("/v1/events", { body: [...Recording.lines("sparse", 2000)].join("\n") })
      return atRest(daemon, "with four sources of rows")
    }
  )
}

/** With every sense that a user has, after some use. Child processes count. */
export async function* idleOnDesktop(): AsyncGenerator<Figure> {
  const desktop = new Desktop("openbox")
  try {
    const daemon = await (await desktop.start()).daemon([])
    for (const name of ["Mail", "Editor", "Browser"]) await desktop.open(name)
    yield* await atRest(daemon, "on a desktop")
  } finally {
    await desktop.close()
  }
}

/** The store fills to its limit on the way, which here is raised to hold a million decisions. */
export async function* long(): AsyncGenerator<Figure> {
  yield* await withDaemon(["stdin"], { DIPECS_STORE_MAX_MB: "1400" }, async (daemon, home) => {
    const figures: Array<Figure> = []
    let count = 0
    for (const line of Recording.lines("sparse", events)) {
      if (!daemon.child.stdin.write(`${line}\n`)) await once(daemon.child.stdin, "drain")
      if ([0.1, 0.5, 1].includes(++count / events))
        figures.push(
          [`memory after ${count} events`, residentMb(daemon), "MB"],
          [`store after ${count} events`, (await daemon.status()).store.bytes / 2 ** 20, "MB"]
        )
    }
    await daemon.accepted(events)
    await setTimeout(15_000)
    const run = (command: string): string =>
      spawnSync("sh", ["-c", `"$0" "$1" ${command}`, process.execPath, cli], {
        env: environment(home),
        encoding: "utf8"
      }).stdout
    figures.push(
      ["store", (await daemon.status()).store.bytes / 2 ** 20, "MB"],
      ["decisions in it", Number(run("traces --json | wc -l")), ""]
    )
    for (const command of ["status", "explain"]) {
      const times: Array<number> = []
      while (times.length < 5) times.push(await seconds(() => run(command)))
      figures.push([command, median(times), "s"])
    }
    return [...figures, ["shutdown", await seconds(() => daemon.stop()), "s"] as const]
  })
}
