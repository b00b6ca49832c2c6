// From a phone's events to real actions on it, through the built daemon.
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { Rows } from "../../layers/testing.ts"
import { install } from "../android/Apps.ts"
import { bridge } from "../android/BridgeServer.ts"
import { phones, versions } from "../android/Phones.ts"
import { cli, home, jsonl, parseLines, until } from "../processes.ts"

const minute = 60_000

const actionsOf = async (daemon) => {
  const actions = []
  await daemon.listen((decision) => actions.push(...decision.actions))
  return (type) =>
    until(() => actions.find(({ action_type, denial_reason }) => action_type === type && denial_reason !== "stale"))
}

const doctor = async (user, env, source) => {
  const running = promisify(execFile)(process.execPath, [cli, "doctor", "--json", "--source", source], {
    env: environment(user.path, env)
  })
  return Object.fromEntries(
    parseLines((await running.catch((error) => error)).stdout).map(({ part, state }) => [part, state])
  )
}

it.each(versions)("on Android %i, yesterday's habit brings a real pre-warm of the next app", async (version) => {
  const adb = phones()
  const phone = adb.add("R58M", version)
  install(phone, { "org.mail": {}, "org.maps": {}, "org.news": {} })
  for (let round = 20; round > 0; round--)
    ["org.mail", "org.maps", "org.news"].forEach((app, index) =>
      phone.used("ACTIVITY_RESUMED", app, Date.now() - round * 65 * minute + index * minute)
    )
  const daemon = await home().start(["adb"], adb.env)
  const first = await actionsOf(daemon)
  await until(() => phone.commands().some((line) => line.includes("'-T'")))
  expect(phone.commands().join()).not.toContain("pm path")
  phone.open("org.mail")
  expect(await first("PreWarmProcess")).toMatchObject({
    target: "pkg:org.maps",
    state: "Completed",
    latency_us: expect.any(Number)
  })
  expect(phone.commands().join()).toMatch(/cat '[^;]*org\.maps[^;]*base\.odex'/)
})

it("doctor says what a phone lets adb do", async () => {
  const adb = phones()
  install(adb.add("R58M", 13), { "com.android.shell": {} }, ["no_idle"])
  expect(await doctor(home(), adb.env, "adb")).toMatchObject({
    R58M: "works",
    "R58M pre-warm": "works",
    "R58M release memory": "works",
    "R58M keep alive": "missing"
  })
})

it.each([
  ["answer", { state: "Completed" }],
  ["stall", { state: "RolledBack", error: "timeout" }]
])("low battery in the phone app's upload ends in one signed request, when the app does %s", async (mode, fate) => {
  const app = Object.assign(await bridge(), { mode })
  const daemon = await home().start(["http"], { ...app.env, DIPECS_POLICY_ACTION_TIMEOUT_SECS: "1" })
  const first = await actionsOf(daemon)
  const low = { eventId: "1", ...Rows.system(Date.now(), { battery_pct: 9 }) }
  await daemon.call("/v1/events?device=tablet", { body: jsonl([low]) })
  await daemon.call("/v1/events", { body: JSON.stringify({ schema: "dipecs.collector.v1", events: [low] }) })
  await first("ReleaseMemory")
  const { body } = await until(async () => {
    const page = await daemon.call("/v1/traces?device=local")
    return page.body.records.some(({ actions }) => actions) && page
  })
  expect(body.records.flatMap(({ actions = [] }) => actions)[0]).toMatchObject(fate)
  expect(await daemon.stop()).toBe(0)
  expect([app.ran, app.failures]).toEqual([["ReleaseMemory cache:volatile"], 0])
  expect(daemon.log).not.toContain(app.token)
})

it("doctor pings the phone app, and config hides its token", async () => {
  const [app, user] = [await bridge(), home()]
  expect([(await doctor(user, app.env, "http"))["phone app"], app.failures, app.ran]).toEqual(["works", 0, []])
  app.token = "another"
  expect((await doctor(user, app.env, "http"))["phone app"]).toBe("broken")
  expect(user.command(["config"], { env: app.env }).stdout).not.toContain("sécret")
})
