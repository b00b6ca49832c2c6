/** The user's processes, from `/proc`. The kernel makes these files in memory, so they are read synchronously. */
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs"

/** A pid may be used again. With its start time it names one process, until the next boot. */
export interface Identity {
  readonly pid: number
  /** In hundredths of a second since the boot. */
  readonly started: number
}

export interface Process extends Identity {
  readonly parent: number
  readonly session: number
  readonly hasTerminal: boolean
  readonly state: string
  /** Empty for one that may not be looked into. */
  readonly exe: string
}

/** A process may end, or refuse, at any moment. Both read as nothing. */
export const attempt = <A>(read: () => A): A | undefined => {
  try {
    return read()
  } catch {
    return undefined
  }
}

/** Empty for a file that cannot be read. */
export const text = (path: string): string => {
  const content = attempt(() => readFileSync(path, "utf8")) ?? ""
  // Of all that ends a line for a pattern, the kernel escapes only the newline in a name that a program chose.
  return path.startsWith("/proc/") ? content.replace(/[\r\u2028\u2029]/g, "?") : content
}

export const names = (folder: string): Array<string> => attempt(() => readdirSync(folder)) ?? []

/** The number after a name, as in `meminfo`, `status` and `io`. */
export const field = (lines: string, name: string): number | undefined => {
  const digits = new RegExp(`^${name}:?\\s+(\\d+)`, "m").exec(lines)?.[1]
  return digits === undefined ? undefined : Number(digits)
}

/** The fields of `stat` from the third on. The second is a name, which may hold brackets and spaces. */
const statOf = (pid: number | "self"): Array<string> => {
  const line = text(`/proc/${pid}/stat`)
  return line.slice(line.lastIndexOf(")") + 2).split(" ")
}

/** Undefined for one that has ended, or is another user's. */
export const find = (pid: number): Process | undefined => {
  const owner = attempt(() => statSync(`/proc/${pid}`).uid)
  if (owner === undefined || owner !== process.getuid?.()) return undefined
  const stat = statOf(pid)
  const [state = "Z", parent, , session, terminal] = stat
  if (state === "Z" || stat[19] === undefined) return undefined
  const exe = attempt(() => readlinkSync(`/proc/${pid}/exe`))?.replace(/ \(deleted\)$/, "") ?? ""
  return {
    pid,
    started: Number(stat[19]),
    parent: Number(parent),
    session: Number(session),
    hasTerminal: terminal !== "0",
    state,
    exe
  }
}

export const isAlive = ({ pid, started }: Identity): boolean => find(pid)?.started === started

export const all = (): Array<Process> =>
  names("/proc").flatMap((name) => (/^\d/.test(name) && find(Number(name))) || [])

/** Now, on the scale of `started`. */
export const ticks = (): number => Math.floor(Number.parseFloat(text("/proc/uptime")) * 100)

export const bootId = (): string => text("/proc/sys/kernel/random/boot_id").trim()

/** Its path in the unified hierarchy. */
export const cgroupOf = (pid: number): string | undefined => /^0::(.*)$/m.exec(text(`/proc/${pid}/cgroup`))?.[1]

/** The share of the last ten seconds, in percent, for which some task waited. */
export const stalled = (resource: "memory" | "io"): number =>
  Number(/^some avg10=(\S+)/.exec(text(`/proc/pressure/${resource}`))?.[1] ?? 0)
