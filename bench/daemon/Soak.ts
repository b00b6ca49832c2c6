/**
 * A daemon with every source, a failing cloud and a dead collector, for `SOAK_MINUTES`. In each minute a
 * source drops out, the file rotates and the clock jumps; then every source must be heard and every device acted for.
 */
import { spawnSync } from "node:child_process"
import { once } from "node:events"
import { statSync } from "node:fs"
import { join } from "node:path"
import { setInterval, setTimeout } from "node:timers/promises"
import { attempt, field, names, text } from "../../layers/host/Proc.ts"
import type { DaemonProcess } from "../DaemonProcess.ts"
import type { Figure } from "../Measure.ts"
import { cpuSeconds, seconds } from "./Trial.ts"
import * as World from "./World.ts"

const minutes = Number(process.env.SOAK_MINUTES ?? 30)
const jumpHours = [8, -3, 14, -20, 72, -1]
const devices = ["host", "adb:A", ...World.senders]

/** These senses of the desktop run, but nothing that they report changes. */
const quiet = /^linux:(?:lock|system|memory|files)$/

const settings = {
  DIPECS_STORE_MAX_MB: "8",
  DIPECS_WINDOW_SECS: "2",
  DIPECS_FORECAST_COLD_AFTER_MINS: "0",
  DIPECS_POLICY_COOLDOWN_MINS: "0.1",
  DIPECS_BREAKER_OPEN_SECS: "4",
  DIPECS_CLOUD_LLM_DEADLINE_SECS: "3",
  DIPECS_CLOUD_LLM_REQUESTS_PER_HOUR: "100000",
  DIPECS_CLOUD_LLM_TOKENS_PER_HOUR: "1000000000"
}

const gauges: Record<string, readonly [unit: string, read: (daemon: DaemonProcess) => number]> = {
  memory: ["MB", ({ child }) => (field(text(`/proc/${child.pid}/status`), "VmRSS") ?? NaN) / 1024],
  descriptors: ["", ({ child }) => names(`/proc/${child.pid}/fd`).length],
  "child processes": ["", ({ child }) => Number(spawnSync("pgrep", ["-cP", String(child.pid)]).stdout)],
  "store with its log": [
    "MB",
    ({ folder }) =>
      names(folder).reduce((sum, name) => sum + (attempt(() => statSync(join(folder, name)).size) ?? 0), 0) / 2 ** 20
  ]
}

/** Resident memory also holds garbage and compiled code, which would hide a slow leak. */
const liveHeapMb = async ({ child, exited }: DaemonProcess): Promise<number> => {
  child.kill("SIGURG")
  return Number(await Promise.race([once(child.stdout, "data"), exited.then(() => NaN)])) / 2 ** 20
}

/** The gauges' peaks in each third of the run tell whether any grows. Progress, misses and the daemon's log go to stderr. */
export async function* measure(): AsyncGenerator<Figure> {
  const world = await World.start(settings)
  const { daemon } = world
  const over = new AbortController()
  const peaks = new Map<string, Figure>()
  const actedFor = new Set<string>()
  const counts = { decisions: 0, "sources unheard after a jump": 0, "devices not acted for after a jump": 0 }
  let [minute, turn] = [0, 0]

  const every = async (ms: number, work: (turn: number) => unknown): Promise<void> => {
    let count = 0
    for await (const _ of setInterval(ms)) {
      if (over.signal.aborted) return
      work(count++)
    }
  }
  const sample = (): void => {
    for (const [name, [unit, read]] of Object.entries(gauges)) {
      const what = `${name}, peak of third ${Math.floor((3 * minute) / minutes) + 1}`
      peaks.set(what, [what, Math.max(peaks.get(what)?.[1] ?? 0, read(daemon)), unit])
    }
  }
  const miss = (count: keyof typeof counts, missing: ReadonlyArray<string>): void => {
    counts[count] += missing.length
    if (missing.length > 0) console.error(`minute ${minute}: ${count}: ${missing.join(", ")}`)
  }

  try {
    await daemon.listen(({ device_id, outcome }) => {
      counts.decisions++
      if (outcome === "effective") actedFor.add(device_id)
    })
    const [startMs, cpuBefore, logBefore] = [performance.now(), cpuSeconds(daemon), daemon.log.length]
    const steady = Promise.all([every(200, world.sendRows), every(2000, sample)])
    const useUntil = async (second: number): Promise<void> => {
      while (performance.now() - startMs < (minute * 60 + second) * 1000)
        await Promise.all([world.use(turn++), setTimeout(1500)])
    }
    for (; minute < minutes; minute++) {
      await world.drops[minute % world.drops.length]?.()
      world.rotate()
      if (minute % 4 === 3) daemon.child.kill("SIGHUP")
      for (const path of ["/metrics", "/v1/apps?device=host", "/v1/decisions"]) (await daemon.open(path)).destroy()
      await useUntil(15)
      await world.suspend(jumpHours[minute % jumpHours.length] ?? 0)
      await useUntil(22)
      actedFor.clear()
      const before = (await daemon.status()).daemon.sources
      await useUntil(60)
      const { sources } = (await daemon.status()).daemon
      miss(
        "sources unheard after a jump",
        sources
          .filter(({ accepted, name }, index) => accepted === before[index]?.accepted && !quiet.test(name))
          .map(({ name }) => name)
      )
      miss(
        "devices not acted for after a jump",
        devices.filter((device) => !actedFor.has(device))
      )
      const what = `live heap after minute ${minute + 1}`
      if ((minute + 1) % Math.ceil(minutes / 3) === 0) peaks.set(what, [what, await liveHeapMb(daemon), "MB"])
      console.error(
        `minute ${minute}:`,
        ...Object.entries(gauges).map(([name, [, read]]) => `${name} ${Math.round(read(daemon))};`)
      )
    }
    over.abort()
    await steady
    const leaks =
      spawnSync("grep", ["-rlF", World.marker, daemon.folder]).stdout.length + daemon.log.indexOf(World.marker) + 1
    yield* [...peaks.values()].sort(([a], [b]) => a.localeCompare(b))
    yield ["events", await daemon.events(), ""]
    yield* Object.entries(counts).map(([what, count]): Figure => [what, count, ""])
    yield ["requests to the cloud in its rarest mood", Math.min(...world.asked), ""]
    yield ["personal text in the store or the log", Math.sign(leaks), ""]
    yield ["log", daemon.log.slice(logBefore).split("\n").length - 1, "lines"]
    yield ["processor, with child processes", (cpuSeconds(daemon) - cpuBefore) / (0.6 * minutes), "% of a core"]
    yield ["shutdown", await seconds(() => daemon.stop()), `s, with status ${await daemon.exited}`]
  } finally {
    over.abort()
    console.error(daemon.log)
    await world.close()
  }
}
