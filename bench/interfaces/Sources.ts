/** From sending events to a fresh daemon until it has stored the last. */
import { once } from "node:events"
import { createServer } from "node:http"
import { rmSync, mkdtempSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { until } from "../DaemonProcess.ts"
import * as Fleet from "../daemon/Fleet.ts"
import * as Throughput from "../daemon/Throughput.ts"
import { seconds, withDaemon } from "../daemon/Trial.ts"
import { standIn } from "../daemon/World.ts"
import { Desktop } from "../Desktops.ts"
import * as Recording from "../Recording.ts"
import type { Group } from "./Group.ts"

export const rows: Group = {
  of: "events of 100 devices",
  sizes: [100, 200_000],
  hasRate: true,
  async *measure(size) {
    for (const way of Throughput.ways)
      yield [way[0], await Throughput.time(way, () => Recording.crowd(100, 20_000, size))]
  }
}

export const fleet: Group = {
  of: "events, 100 a device",
  sizes: [100, 300_000],
  hasRate: true,
  async *measure(size) {
    yield ["A fleet's node", await Fleet.time(size)]
  }
}

/** The window manager and `xdotool` take nearly all of this time. */
export const desktop: Group = {
  of: "switches of window",
  sizes: [2, 200],
  hasRate: false,
  async *measure(size) {
    const machine = await new Desktop("openbox").start()
    try {
      const windows = [await machine.open("Mail"), await machine.open("Editor")]
      const daemon = await machine.daemon([])
      const switches = async (): Promise<number> =>
        (await daemon.status()).daemon.sources.find(({ name }) => name === "linux:focus")?.accepted ?? 0
      const before = await until(switches)
      const took = await seconds(async () => {
        for (let turn = 0; turn < size; turn++) await windows[turn % 2]?.focus()
        await until(async () => (await switches()) >= before + size)
      })
      yield ["`linux`", took]
    } finally {
      await machine.close()
    }
  }
}

/** Against the tests' stand-ins, which take much of the time. */
export const standIns: Group = {
  of: "switches of app",
  sizes: [100, 20_000],
  hasRate: true,
  async *measure(size) {
    const root = mkdtempSync(join(tmpdir(), "dipecs-bench-"))
    const adb = (await import(standIn("android/Phones.ts"))).phones(root)
    const phone = adb.add("A")
    const overAdb = await withDaemon(["adb"], { ADB: adb.adb, DIPECS_DRY_RUN: "true" }, async (daemon) => {
      await until(() => phone.commands().some((line: string) => line.includes("'-T'")))
      const before = await daemon.events()
      return seconds(() => {
        for (let turn = 0; turn < size; turn++)
          phone.log("wm_set_resumed_activity", `[0,org.example.app${turn % 7}/.Main,resumeTopActivity]`)
        return daemon.accepted(before + size, 120_000)
      })
    })
    rmSync(root, { recursive: true })
    yield ["`adb`", overAdb]

    const watch = await import(standIn("sources/activitywatch/standIn.ts"))
    const history = watch.routine(["mail", "editor", "maps"], size, Date.now() - (size + 10) * 30_000, 30_000)
    const answer = watch.answering(watch.bucketsOf(history))
    const server = createServer(({ url }, response) => answer({ path: url }, response)).listen(0, "127.0.0.1")
    await once(server, "listening")
    const source = `activitywatch:http://127.0.0.1:${Object(server.address()).port}`
    const learning = await withDaemon([source], {}, (daemon) => seconds(() => daemon.accepted(size, 120_000)))
    server.close().closeAllConnections()
    yield ["`activitywatch`, its history", learning]
  }
}
