/** Battery and network, from sysfs and the routing tables. The system bus only says when to look. */
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { existsSync } from "node:fs"
import { join } from "node:path"
import type { Network } from "../../../schema/Vocabulary.ts"
import * as Finding from "../../Finding.ts"
import * as Proc from "../../host/Proc.ts"
import { unseen } from "../Envelope.ts"
import type { Source } from "../Source.ts"
import * as Bus from "./Bus.ts"
import * as Link from "./Link.ts"
import * as Outlet from "./Outlet.ts"

const pollMs = 30_000

/** Signals come in bursts. */
const settleMs = 250

const rules = [
  "sender='org.freedesktop.UPower',member='PropertiesChanged'",
  "sender='org.freedesktop.NetworkManager',path='/org/freedesktop/NetworkManager'",
  Bus.sleepRule
]

const attributesOf =
  (folder: string) =>
  (name: string): string =>
    Proc.text(join(folder, name)).trim()

/** Several batteries count by their size. A mouse's is not the machine's. */
export const power = (root: string): { battery_pct: number | null; is_charging: boolean } => {
  const folder = join(root, "sys/class/power_supply")
  const supplies = Proc.names(folder)
    .map((name) => attributesOf(join(folder, name)))
    .filter((read) => read("scope") !== "Device" && read("present") !== "0")
  const batteries = supplies.filter((read) => read("type") === "Battery")
  let [held, room] = [0, 0]
  for (const read of batteries) {
    const full = Number(read("energy_full") || read("charge_full"))
    const percent = Number(read("capacity") || (100 * Number.parseInt(read("energy_now") || read("charge_now"))) / full)
    if (!Number.isFinite(percent)) continue
    const size = Number.isSafeInteger(full) && full > 0 ? full : 1
    held += Math.min(Math.max(percent, 0), 100) * size
    room += size
  }
  const statuses = batteries.map((read) => read("status"))
  const isOnMains = supplies.some((read) => read("type") !== "Battery" && Number(read("online")) > 0)
  return {
    battery_pct: room === 0 ? null : Math.round(held / room),
    is_charging: isOnMains || statuses.includes("Charging") || statuses.every((each) => /^(?:Full|Not)/.test(each))
  }
}

const kindOf = (folder: string): typeof Network.Type => {
  const read = attributesOf(folder)
  const device = /^DEVTYPE=(.*)$/m.exec(read("uevent"))?.[1]
  if (read("operstate") === "down") return "Offline"
  if (device === "wlan" || existsSync(join(folder, "wireless"))) return "Wifi"
  if (device === "wwan") return "Cellular"
  return read("type") === "1" && read("tun_flags") === "" ? "Wired" : "Unknown"
}

/** That of the best default route. A VPN's is of no known kind, so the one that carries it counts. */
export const network = (root: string): typeof Network.Type => {
  const read = attributesOf(join(root, "proc/net"))
  const [four, six] = [read("route"), read("ipv6_route")]
  if (four === "") return "Unknown"
  const defaults = (table: string, pattern: RegExp, radix: number): Array<string> =>
    [...table.matchAll(pattern)]
      .map(({ groups: { metric = "", name = "" } = {} }) => ({ name, metric: Number.parseInt(metric, radix) }))
      .sort((a, b) => a.metric - b.metric)
      .flatMap(({ name }) => (name === "lo" || name === "*" ? [] : [name]))
  const kinds = [
    ...defaults(four, /^(?<name>\S+)\t0{8}(?:\t\S+){4}\t(?<metric>\d+)\t0{8}\b/gm, 10),
    ...defaults(six, /^0{32} 00(?: \S+){3} (?<metric>\S+)(?: \S+){3} +(?<name>\S+)$/gm, 16)
  ]
    .map((name) => kindOf(join(root, "sys/class/net", name)))
    .filter((kind) => kind !== "Offline")
  return kinds.find((kind) => kind !== "Unknown") ?? kinds[0] ?? "Offline"
}

export const source = (env: NodeJS.ProcessEnv, root: string = "/"): Source => ({
  name: "linux:system",
  check: Effect.sync(() => {
    const [{ battery_pct, is_charging }, kind] = [power(root), network(root)]
    return [
      battery_pct === null
        ? Finding.off("battery", "this machine has none")
        : Finding.works("battery", `${battery_pct}%, on ${is_charging ? "mains" : "battery"}`),
      existsSync(join(root, "proc/net/route"))
        ? Finding.works("network", kind === "Unknown" ? "online" : kind.toLowerCase())
        : Finding.missing("network", "the routing table cannot be read", "Let dipecs read /proc/net.")
    ]
  }),
  run: Effect.gen(function* () {
    const emit = yield* Outlet.make
    const nudges = yield* Queue.sliding<void>(1)
    const open = Bus.open("system", env, async (bus) => {
      bus.hear(() => Queue.offerUnsafe(nudges, undefined))
      await bus.match(...rules)
      return "the system bus"
    })
    yield* Effect.forkScoped(Link.keep(open, () => Effect.void))
    for (let last = ""; ;) {
      const state = { ...power(root), network: network(root) }
      if (JSON.stringify(state) !== last)
        emit((timestamp_ms) => [{ SystemState: { timestamp_ms, ...state, ringer_mode: "Unknown", ...unseen } }])
      last = JSON.stringify(state)
      yield* Effect.timeoutOption(Queue.take(nudges), pollMs - settleMs)
      yield* Effect.sleep(settleMs)
    }
  })
})
