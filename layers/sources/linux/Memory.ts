/** Memory pressure, and while it lasts the apps that hold the most. */
import * as Effect from "effect/Effect"
import * as Finding from "../../Finding.ts"
import { Desktop } from "../../host/Desktop.ts"
import * as Proc from "../../host/Proc.ts"
import type { WireEvent } from "../Envelope.ts"
import { Inlet, type Source } from "../Source.ts"
import * as Outlet from "./Outlet.ts"

/** Both in percent: of recent time in which a task waited for memory, and of memory that is available. */
interface Gauge {
  readonly stalled: number
  readonly available: number
}

const pollMs = 5000
const pollsPerReport = 6
const appsPerReport = 5

/** Pressure begins when either is passed, and ends only when both are well clear. */
const onset: Gauge = { stalled: 10, available: 5 }
const relief: Gauge = { stalled: 2, available: 10 }

const gauge = (): Gauge | undefined => {
  const info = Proc.text("/proc/meminfo")
  const [available, total] = [Proc.field(info, "MemAvailable"), Proc.field(info, "MemTotal")]
  return available !== undefined && total
    ? { stalled: Proc.stalled("memory"), available: (100 * available) / total }
    : undefined
}

/** Each app as one process, under the pid of its first. */
const largest = (desktop: Desktop["Service"], timestamp_ms: number): Array<WireEvent> =>
  [...desktop.running()]
    .map(([package_name, family]) => {
      const files = family.map(({ pid }) => Proc.text(`/proc/${pid}/status`) + Proc.text(`/proc/${pid}/io`))
      const sum = (name: string): number => files.reduce((total, lines) => total + (Proc.field(lines, name) ?? 0), 0)
      const pid = family[0]?.pid ?? 0
      return {
        timestamp_ms,
        package_name,
        pid,
        uid: process.getuid?.() ?? 0,
        vm_rss_kb: sum("VmRSS"),
        vm_swap_kb: sum("VmSwap"),
        threads: sum("Threads"),
        oom_score: Number(Proc.text(`/proc/${pid}/oom_score`)),
        io_read_mb: sum("read_bytes") / 2 ** 20,
        io_write_mb: sum("write_bytes") / 2 ** 20,
        state: family.some(({ state }) => state === "R") ? "Running" : "Sleeping"
      }
    })
    .sort((a, b) => b.vm_rss_kb - a.vm_rss_kb)
    .slice(0, appsPerReport)
    .map((ProcStateChange) => ({ ProcStateChange }))

export const source = (read: () => Gauge | undefined = gauge): Source => ({
  name: "linux:memory",
  check: Effect.sync(() => {
    const now = read()
    return [
      now
        ? Finding.works("memory", `${Math.round(now.available)}% available`)
        : Finding.missing("memory", "/proc/meminfo cannot be read", "Let dipecs read /proc.")
    ]
  }),
  run: Effect.gen(function* () {
    const [inlet, desktop, emit] = [yield* Inlet, yield* Desktop, yield* Outlet.make]
    if (read() === undefined) return yield* Effect.andThen(inlet.waitFor("/proc/meminfo"), Effect.never)
    let level: string | undefined
    let polls = 0
    const poll = ({ available, stalled }: Gauge): void => {
      const limit = level === "Pressure" ? relief : onset
      const now = stalled >= limit.stalled || available <= limit.available ? "Pressure" : "Normal"
      polls = now === level ? polls + 1 : 0
      level = now
      emit((timestamp_ms) => [
        // First, so that the firing at the onset knows whom to release.
        ...(now === "Pressure" && polls % pollsPerReport === 0 ? largest(desktop, timestamp_ms) : []),
        ...(polls === 0 ? [{ MemoryState: { timestamp_ms, level: now } }] : [])
      ])
    }
    while (true) {
      const now = read()
      if (now) poll(now)
      yield* Effect.sleep(pollMs)
    }
  })
})
