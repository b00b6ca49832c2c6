/** How a phone stands now, asked in one call of its shell. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as UtcOffsets from "../../../src/UtcOffsets.ts"
import * as Adb from "../../android/Adb.ts"
import type { WireEvent } from "../Envelope.ts"
import { app, type Changes, type Status } from "./Changes.ts"

export interface Probe {
  /** On the phone's clock, before anything else was asked. */
  readonly atMs: number
  readonly clockOffsetMs: number
  readonly zone: string
  readonly release: string
  readonly api: number
  readonly events: (phone: Changes) => Array<WireEvent>
}

const networks = { WIFI: "Wifi", ETHERNET: "Wired", CELLULAR: "Cellular" }
const ringerModes = ["Silent", "Vibrate", "Normal"]

/** Shares of memory that are available. Between them the level stays, so that it does not flap. */
const memory = { short: 0.1, ample: 0.15 }

const resumed = new RegExp(String.raw`^ *\w*ResumedActivity[:=] ?ActivityRecord\{\w+ u\d+ ${app}/(\S+)`, "m")

const networkOf = (dump: string): string => {
  const [, id] = /^Active default network: (\w+)/m.exec(dump) ?? []
  if (id === "none") return "Offline"
  const agent = dump.split("\n").find((line) => line.includes(`network{${id}}`)) ?? ""
  const [, transports = ""] = / Transports: (\S+)/.exec(agent) ?? []
  return Object.entries(networks).find(([transport]) => transports.includes(transport))?.[1] ?? "Unknown"
}

const field = (dump: string, name: string): string | undefined =>
  new RegExp(`^ *${name}[:=] *(\\S+)`, "m").exec(dump)?.[1]

export const statusOf = (dump: string): Status => {
  const percent = Math.round((100 * Number(field(dump, "level"))) / Number(field(dump, "scale") ?? 100))
  return {
    battery_pct: percent >= 0 && percent <= 100 && field(dump, "present") !== "false" ? percent : null,
    is_charging: /^ *\w+ powered: true/m.test(dump),
    network: networkOf(dump),
    ringer_mode: ringerModes[Number(field(dump, "ringer"))] ?? "Unknown"
  }
}

const eventsOf = (dump: string, atMs: number, phone: Changes): Array<WireEvent> => {
  const available = Number(field(dump, "MemAvailable")) / Number(field(dump, "MemTotal"))
  const level = available < memory.short ? "Pressure" : available > memory.ample ? "Normal" : undefined
  const wakefulness = field(dump, "mWakefulness")
  const [, name, activity] = resumed.exec(dump) ?? []
  return [
    phone.status(atMs, statusOf(dump)),
    level && phone.memory(atMs, level),
    wakefulness ? phone.screen(atMs, wakefulness === "Awake" || wakefulness === "Dreaming") : null,
    name && wakefulness === "Awake" ? phone.foreground(atMs, name, activity) : null
  ].flatMap((event) => event ?? [])
}

/** `clock` is quick, `status` adds what the log does not tell, and `all` what it tells only when that changes. */
type Depth = "clock" | "status" | "all"

const script = (depth: Depth): Adb.Script => Adb.sh`echo "clock=$(date +%s.%N/%z)"
echo "zone=$(getprop persist.sys.timezone)"
echo "release=$(getprop ro.build.version.release)"
echo "api=$(getprop ro.build.version.sdk)"
[ ${depth} = clock ] && exit
echo "ringer=$(settings get global mode_ringer)"
cat /proc/meminfo | grep '^Mem'
dumpsys -t 2 battery
dumpsys -t 2 connectivity | grep -E '^Active default network|^ *NetworkAgentInfo'
[ ${depth} = status ] && exit
dumpsys -t 2 power | grep mWakefulness=
dumpsys -t 2 activity activities | grep ResumedActivity`

const offsetOf = UtcOffsets.make()

export const ask = Effect.fnUntraced(function* (
  serial: string,
  depth: Depth,
  timeoutMs?: number
): Effect.fn.Return<Probe, Adb.AdbError> {
  const askedMs = yield* Clock.currentTimeMillis
  const { status, stdout } = yield* Adb.shell(serial, script(depth), timeoutMs)
  const [, seconds, hours, minutes] =
    /^(\d{1,11}(?:\.\d{1,9})?)\b[^/]*\/([+-]\d\d)(\d\d)$/.exec(field(stdout, "clock") ?? "") ?? []
  if (seconds === undefined || status === Adb.linkDropped) return yield* new Adb.AdbError({ reason: "unreachable" })
  const atMs = Math.floor(Number(seconds) * 1000)
  const named = field(stdout, "zone") ?? ""
  return {
    atMs,
    clockOffsetMs: atMs - askedMs,
    zone: offsetOf(named, atMs) === null ? `${hours}:${minutes}` : named,
    release: field(stdout, "release") ?? "of an unknown version",
    api: Number(field(stdout, "api")),
    events: (phone) => eventsOf(stdout, atMs, phone)
  }
})
