/** One measurement of a fresh daemon with its store on. */
import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { field, text } from "../../layers/host/Proc.ts"
import { DaemonProcess } from "../DaemonProcess.ts"
import { median } from "../Measure.ts"

export const withDaemon = async <A>(
  sources: ReadonlyArray<string>,
  env: NodeJS.ProcessEnv,
  measure: (daemon: DaemonProcess, home: string) => Promise<A>,
  prepare?: (folder: string) => Promise<void>
): Promise<A> => {
  const home = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
  await prepare?.(join(home, "data/dipecs"))
  const daemon = new DaemonProcess(
    home,
    sources.flatMap((source) => ["--source", source]),
    env
  )
  try {
    return await measure(await daemon.ready(), home)
  } finally {
    await daemon.stop()
    rmSync(home, { recursive: true })
  }
}

export const seconds = async (work: () => unknown): Promise<number> => {
  const start = performance.now()
  await work()
  return (performance.now() - start) / 1000
}

/** The middle one of several runs, one after another. */
export const medianOf = async (runs: number, once: () => Promise<number>): Promise<number> => {
  const values: Array<number> = []
  while (values.length < runs) values.push(await once())
  return median(values)
}

/** Adds up what a file of `/proc` says of the daemon and of its children. */
const summed = ({ child }: DaemonProcess, file: string, value: (text: string) => number | undefined): number => {
  const children = spawnSync("pgrep", ["-P", String(child.pid)], { encoding: "utf8" }).stdout.match(/\d+/g) ?? []
  return [child.pid, ...children].reduce<number>((sum, pid) => sum + (value(text(`/proc/${pid}/${file}`)) || 0), 0)
}

export const residentMb = (daemon: DaemonProcess): number =>
  summed(daemon, "status", (lines) => field(lines, "VmRSS")) / 1024

/** User and system time, with that of children that have ended. Linux counts it in hundredths. */
export const cpuSeconds = (daemon: DaemonProcess): number =>
  summed(daemon, "stat", (line) =>
    line
      .split(") ")[1]
      ?.split(" ")
      .slice(11, 15)
      .reduce((sum, ticks) => sum + Number(ticks), 0)
  ) / 100
