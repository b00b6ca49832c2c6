/** What a daemon costs when idle, and how it stands after three million events. */
import { once } from "node:events"
import { setTimeout } from "node:timers/promises"
import type { DaemonProcess } from "../DaemonProcess.ts"
import { Desktop } from "../Desktops.ts"
import type { Figure } from "../Measure.ts"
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

/** The store fills to its limit on the way. */
export async function* long(): AsyncGenerator<Figure> {
  yield* await withDaemon(["stdin"], {}, async (daemon) => {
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
    return [...figures, ["shutdown", await seconds(() => daemon.stop()), "s"] as const]
  })
}
