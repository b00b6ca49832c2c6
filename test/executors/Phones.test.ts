import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { afterEach, expect, it, vi } from "vitest"
import * as Phones from "../../layers/executors/adb/Phones.ts"
import { Config } from "../../schema/Config.ts"
import { install } from "../android/Apps.ts"
import { phones } from "../android/Phones.ts"
import { node } from "../processes.ts"
import { attempt } from "./support.ts"

afterEach(() => vi.unstubAllEnvs())

const setUp = async ({ apps = { "org.mail": { isRunning: true } }, quirks, settings, version = 14 } = {}) => {
  const adb = phones()
  vi.stubEnv("ADB", adb.adb)
  const phone = adb.add("R58M", version)
  install(phone, apps, quirks)
  const config = Schema.decodeSync(Config)({ adb: settings ?? {} })
  const { executor } = await Effect.runPromise(Phones.make(() => config))
  return {
    phone,
    act: (words) => attempt(executor, "adb:R58M", words),
    has: (name) => existsSync(join(phone.folder, name))
  }
}

it.each([10, 16])("on Android %i reads code, trims and exempts, and starts nothing", async (version) => {
  const { act, phone } = await setUp({ version, settings: { read_mb: 1 } })
  phone.tool("wc", 'exec /usr/bin/tee read | /usr/bin/wc "$@"')
  for (const type of ["PreWarmProcess", "ReleaseMemory", "ReleaseMemory", "KeepAlive"])
    expect(await act(`${type} pkg:org.mail`)).toBe("done")
  expect(phone.read("read")).toBe("o".repeat(1 << 19) + "a".repeat(1 << 19))
  expect([phone.read("apps/org.mail/trim"), phone.read("exempt")]).toEqual([
    "BACKGROUND\n",
    "UID=10123: +120000ms - shell\n"
  ])
  expect(phone.commands().join("\n")).not.toMatch(/broadcast|start|kill|stop|clear|standby/)
})

it("does not believe a command that exits with 0 and did nothing", async () => {
  const { act } = await setUp({ quirks: ["deaf"] })
  expect([await act("ReleaseMemory pkg:org.mail"), await act("KeepAlive pkg:org.mail")]).toEqual([
    "no_effect",
    "no_effect"
  ])
  expect(await act("KeepAlive pkg:org.mail")).toMatch(/^denied: .* for this app/)
})

it("finds out once what a phone lacks, and what is not installed", async () => {
  const { act, phone } = await setUp({ quirks: ["no_trim", "no_idle"] })
  const all = async (app) => [
    await act(`ReleaseMemory pkg:${app}`),
    await act(`KeepAlive pkg:${app}`),
    await act("PreWarmProcess pkg:org.gone")
  ]
  expect(await all("org.mail")).toEqual(["refused", "refused", "no_effect"])
  const before = phone.commands().length
  for (const fate of await all("org.maps")) expect(fate).toMatch(/^denied: this phone/)
  expect(phone.commands()).toHaveLength(before)
})

it("starts a process only if asked to, and never one that its user stopped", async () => {
  const apps = { "org.mail": {}, "org.old": { hasReceiver: false }, "org.stopped": { isStopped: true } }
  const { act, has } = await setUp({ apps, settings: { start_processes: true } })
  for (const app of Object.keys(apps)) expect(await act(`PreWarmProcess pkg:${app}`)).toBe("done")
  expect(Object.keys(apps).map((app) => has(`apps/${app}/pid`))).toEqual([true, false, false])
})

it("lets no word of an app's name or the phone's answer run in its shell", async () => {
  const { act, has, phone } = await setUp()
  expect(await act("KeepAlive pkg:org.mail+-r")).toBe("denied: that is no Android package")
  phone.write("apps/org.mail/path", "package:/data/x'; touch hacked; '.apk\npackage:/data/$(touch hacked).apk\n")
  expect([await act("PreWarmProcess pkg:org.mail"), has("hacked")]).toEqual(["no_effect", false])
})

it("may try again after a pulled cable, and holds nothing against the phone", async () => {
  const { act, phone } = await setUp()
  phone.unplug()
  expect(await act("KeepAlive pkg:org.mail")).toBe("unavailable, may repeat")
  phone.plug()
  phone.tool("pm", "exit 255")
  expect(await act("PreWarmProcess pkg:org.mail")).toBe("unavailable, may repeat")
  expect(await act("KeepAlive pkg:org.mail")).toBe("done")
})

it("has a script that times launches", async () => {
  const { phone } = await setUp({ apps: { "org.mail": {}, "org.old": { hasReceiver: false } } })
  for (const tool of ["input", "setprop"]) phone.tool(tool, "true")
  const timed = (app) =>
    node(["bench/phone.ts", app], {
      env: { ...process.env, ROUNDS: "1", REST_MS: "0" }
    }).stdout
  expect(timed("org.old")).toMatch(/process started +cannot be done/)
  expect(timed("org.mail")).toMatch(/^cold +500 ms.*\ncode read +500 ms.*\nprocess started +300 ms.*\n$/)
})
