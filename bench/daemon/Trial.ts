/** One measurement of a fresh daemon with its store on. */
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { DaemonProcess } from "../DaemonProcess.ts"

export const withDaemon = async <A>(
  sources: ReadonlyArray<string>,
  env: NodeJS.ProcessEnv,
  measure: (daemon: DaemonProcess, home: string) => Promise<A>
): Promise<A> => {
  const home = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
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

export const residentMb = ({ child }: DaemonProcess): number =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024

/** User and system time, which Linux counts in hundredths. */
export const cpuSeconds = ({ child }: DaemonProcess): number => {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? []
  return (Number(fields[11]) + Number(fields[12])) / 100
}
