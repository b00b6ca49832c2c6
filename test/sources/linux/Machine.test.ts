import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { spawn } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import * as Proc from "../../../layers/host/Proc.ts"
import * as Files from "../../../layers/sources/linux/Files.ts"
import * as Memory from "../../../layers/sources/linux/Memory.ts"
import * as System from "../../../layers/sources/linux/System.ts"
import { scratch, until } from "../../processes.ts"
import { bareDesktop, checked, collecting, running, tree, wired } from "./running.ts"

const devices = (kind, all) =>
  Object.fromEntries(
    Object.entries(all).flatMap(([name, files]) =>
      Object.entries(files).map(([file, value]) => [`sys/class/${kind}/${name}/${file}`, value])
    )
  )

const pass = (seconds) =>
  Effect.andThen(
    TestClock.adjust(seconds * 1000),
    Effect.promise(() => new Promise(setImmediate))
  )

describe("battery and network", () => {
  const battery = (capacity, more) => ({ type: "Battery", status: "Discharging", capacity, ...more })

  it.each([
    ["a desktop with a mouse", { mouse: battery(3, { scope: "Device" }) }, null, true],
    ["a laptop", { BAT0: battery(15), AC: { type: "Mains", online: 0 } }, 15, false],
    ["one on mains that does not charge", { BAT0: battery(15), AC: { type: "USB", online: 1 } }, 15, true],
    [
      "two batteries",
      { a: battery(100, { energy_full: 1, status: "Full" }), b: battery(0, { energy_full: 3 }) },
      25,
      false
    ],
    [
      "no capacity, and an empty bay",
      { a: battery("", { charge_now: 1, charge_full: 2 }), b: battery(0, { present: 0 }) },
      50,
      false
    ],
    ["a size that is none", { a: battery(40, { energy_full: -1 }), b: battery(60, { energy_full: 1 }) }, 50, false],
    ["nonsense", { a: battery("many") }, null, false]
  ])("reads %s", (_, supplies, battery_pct, is_charging) => {
    expect(System.power(tree(devices("power_supply", supplies)))).toEqual({ battery_pct, is_charging })
  })

  const four = (name, metric, mask = "00000000") =>
    `${name}\t00000000\t0100A8C0\t0003\t0\t0\t${metric}\t${mask}\t0\t0\t0`
  const zeros = "0".repeat(32)
  const six = (name) => `${zeros} 00 ${zeros} 00 ${zeros} 00000400 00000001 00000000 00000003 ${name.padStart(8)}`
  const interfaces = devices("net", {
    eth0: { type: 1 },
    eth1: { type: 1, operstate: "down" },
    wlan0: { type: 1, uevent: "DEVTYPE=wlan" },
    wwan0: { uevent: "DEVTYPE=wwan" },
    tun0: { type: 65534 }
  })

  it.each([
    ["Wired", [four("wlan0", 600), four("eth0", 100)], []],
    ["Wifi", [four("tun0", 50), four("eth1", 100), four("wlan0", 600)], []],
    ["Cellular", [], [six("wwan0")]],
    ["Unknown", [four("tun0", 50)], []],
    ["Offline", [four("eth0", 0, "00000080")], [six("lo")]]
  ])("knows a network as %s", (kind, routes, routes6) => {
    const tables = { "proc/net/route": ["Iface", ...routes].join("\n"), "proc/net/ipv6_route": routes6.join("\n") }
    expect(System.network(tree({ ...interfaces, ...tables }))).toBe(kind)
  })

  it.effect("are told at the start, and then only when they change", () =>
    Effect.gen(function* () {
      const root = tree(devices("power_supply", { BAT0: battery(50) }))
      const { run, seen } = wired(System.source({ DBUS_SYSTEM_BUS_ADDRESS: "none" }, root))
      yield* Effect.forkChild(run)
      yield* pass(100)
      tree(devices("power_supply", { BAT0: battery(49) }), root)
      yield* pass(30)
      expect(seen.events).toMatchObject([{ battery_pct: 50, network: "Unknown" }, { battery_pct: 49 }])
    })
  )
})

it.effect("tells memory pressure with hysteresis, and the largest apps while it lasts", () =>
  Effect.gen(function* () {
    let gauge = { stalled: 0, available: 50 }
    const self = Proc.find(process.pid)
    const apps = new Map([1, 2, 3, 40, 5, 6].map((count) => [`app${count}`, Array(count).fill(self)]))
    const { run, seen } = wired(
      Memory.source(() => gauge),
      { ...bareDesktop(), running: () => apps }
    )
    yield* Effect.forkChild(run)
    yield* pass(1)
    for (const [stalled, available, seconds] of [
      [9, 6, 60],
      [10, 50, 5],
      [3, 50, 15],
      [0, 9, 15],
      [1, 11, 60],
      [0, 4, 5]
    ]) {
      gauge = { stalled, available }
      yield* pass(seconds)
    }
    const largest = "app40 app6 app5 app3 app2"
    expect(seen.batches.map((items) => items.map(({ event }) => event.app ?? event.level).join(" "))).toEqual([
      "Normal",
      `${largest} Pressure`,
      largest,
      "Normal",
      `${largest} Pressure`
    ])
  })
)

describe("file access", () => {
  it("is only another process's, to a file that is in the home and not hidden, and is bounded", () => {
    const many = Array.from({ length: 50 }, (_, index) => `${index}.txt`)
    const names = ["a (1): b.pdf", ".secret", "x/.git/HEAD", "data/dipecs.db-wal", ...many]
    const home = tree(Object.fromEntries(names.map((name) => [name, ""])))
    const child = spawn("cat")
    onTestFinished(() => child.kill())
    const { emit, events } = collecting()
    const line = (name, kinds = "O", pid = process.ppid) => `Web Content(${pid}): ${kinds.padEnd(3)} ${home}/${name}`
    const lines = [
      ...[process.pid, child.pid, 2 ** 23].map((pid) => line("0.txt", "O", pid)),
      ...["x", "../other", ...names.slice(1, 4), names[0], names[0]].map((name) => line(name)),
      `vi(${process.ppid}): O /etc/passwd`,
      "nonsense",
      ...many.map((name) => line(name, "CW"))
    ]
    lines.forEach(Files.listener(home, emit))
    expect(events.map(({ access_type, file_path }) => `${access_type} ${file_path.slice(home.length + 1)}`)).toEqual([
      `OpenRead ${names[0]}`,
      ...many.slice(0, 4).map((name) => `OpenWrite ${name}`)
    ])
  })

  it("asks a fatrace that refuses only once", async () => {
    const PATH = tree({ fatrace: "#!/bin/sh\necho tried >> tries; exit 1" })
    const HOME = scratch()
    const source = Files.source({ PATH, HOME })
    expect(await checked(source)).toMatchObject([{ state: "missing", detail: "fatrace may not watch files" }])
    const seen = running(source)
    await until(() => seen.waiting)
    expect(readFileSync(join(HOME, "tries"), "utf8")).toBe("tried\n")
  })

  it("keeps only the category of what fatrace reports", async () => {
    const PATH = tree({ fatrace: `#!/bin/sh\necho "vi(${process.ppid}): O $PWD/marker.pdf"; exec /bin/sleep 60` })
    const seen = running(Files.source({ PATH, HOME: tree({ "marker.pdf": "" }) }))
    await until(() => seen.events.length > 0)
    expect(seen.events).toMatchObject([{ kind: "FileActivity", category: "Document", access_type: "OpenRead" }])
    expect(JSON.stringify(seen)).not.toContain("marker")
  })
})
