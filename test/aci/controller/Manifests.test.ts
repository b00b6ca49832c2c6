import { spawn } from "node:child_process"
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { root, scratch, until } from "../../processes.ts"
import { capability, controller, isAlive, provider } from "./support.ts"

const granted = async (aci, capabilities = ["main.lamp.on"], manifest) => {
  const c = await controller(aci)
  const lamp = provider(c.folder, "lamp", capabilities, manifest)
  await c.grant("lamp")
  return { c, lamp, call: (params = {}) => c.invoke("main.lamp.on", params) }
}

const stopped = async (each) => {
  each.kill()
  await until(() => !each.starts().some(({ pid }) => isAlive(pid)))
  await new Promise((resolve) => setTimeout(resolve, 50))
}

it("notices a manifest by itself, and leaves its provider alone until it is granted", async () => {
  vi.stubEnv("DIPECS_API_TOKEN", "hush").stubEnv("OTEL_EXPORTER_OTLP_HEADERS", "hush")
  onTestFinished(() => void vi.unstubAllEnvs())
  const c = await controller()
  const lamp = provider(c.folder, "lamp", ["main.lamp.on"])
  expect(await until(() => c.status("lamp"))).toMatchObject({ state: "not_granted" })
  await c.refresh()
  expect(await c.invoke("main.lamp.on", {})).toMatchObject({ code: 404 })
  expect(lamp.starts()).toEqual([])

  expect(await c.grant("lamp")).toMatchObject({ state: "ready", capabilities: ["main.lamp.on"] })
  expect(await c.invoke("main.lamp.on", { a: "personal" })).toEqual({ code: 200, data: { a: "personal" } })
  expect(JSON.stringify(lamp.starts())).not.toContain("hush")
  for (const file of readdirSync(c.data_dir).filter((name) => name.startsWith("db")))
    expect(readFileSync(join(c.data_dir, file), "latin1")).not.toContain("personal")
})

it("refuses a manifest that asks for more, or wakes otherwise, until it is granted again", async () => {
  const needs = (permission) => capability(`main.lamp.${permission}`, { permissions: [permission] })
  const { c, call, lamp } = await granted({}, ["main.lamp.on", needs("light"), needs("camera")], {
    permissions: ["light"]
  })
  expect(c.status("lamp")).toMatchObject({
    capabilities: ["main.lamp.on", "main.lamp.light"],
    detail: expect.stringContaining("camera")
  })

  lamp.declare({ permissions: ["light", "camera"] })
  await until(() => c.status("lamp").state === "refused")
  expect(c.status("lamp").detail).toContain("camera")
  expect(await call()).toMatchObject({ code: 404 })
  expect(await c.grant("lamp", ["light"])).toMatchObject({ state: "refused" })
  expect((await c.grant("lamp")).capabilities).toContain("main.lamp.camera")

  await stopped(lamp)
  lamp.declare({ wake: ["touch", join(lamp.home, "woken")] })
  await call()
  await c.refresh()
  expect(c.status("lamp")).toMatchObject({ state: "refused", detail: expect.stringContaining("new wake command") })
  expect(readdirSync(lamp.home)).not.toContain("woken")
})

it("refuses bad files, each at its own cost and with its reason", async () => {
  const { c, call } = await granted()
  writeFileSync(join(c.folder, "torn.json"), '{"name":', { mode: 0o600 })
  chmodSync(provider(c.folder, "open", []).path, 0o666)
  const token = join(provider(c.folder, "leaky", []).home, "token")
  writeFileSync(token, "t")
  chmodSync(token, 0o660)
  provider(c.folder, "twin", [], { name: "dipecs" })
  await c.refresh()
  const refused = c.providers().filter(({ state }) => state === "refused")
  expect(refused.map(({ detail }) => detail)).toEqual(
    [/token is open to other/, /open.json is open to other/, /is no manifest/, /Another provider has the name/].map(
      (words) => expect.stringMatching(words)
    )
  )
  await expect(c.grant("open")).rejects.toThrow("chmod 600")
  expect(await call()).toMatchObject({ code: 200 })
})

it("gives an id to the earlier grant, keeps main.dipecs, and drops only what is invalid", async () => {
  const { c } = await granted()
  const huge = capability("main.a.huge", { params_schema: { description: "x".repeat(40_000) } })
  const undoing = capability("main.a.fine", { undo: "main.lamp.on" })
  provider(c.folder, "a", ["main.lamp.on", "main.dipecs.status", "main.dipecs.new", "Bad id", null, huge, undoing])
  expect(await c.grant("a")).toMatchObject({ state: "ready", capabilities: ["main.a.fine"] })
  await c.grant("lamp")
  expect(c.find("main.lamp.on").provider).toBe("lamp")
  expect(c.find("main.a.fine").undo).toBeUndefined()
  expect(await c.invoke("main.dipecs.status", {})).toMatchObject({ data: "builtin" })
})

it("follows capabilities that come and go, and risks that are raised", async () => {
  const { c, call, lamp } = await granted()
  lamp.offer(["main.lamp.on", capability("sub.lamp.dim", { risk: "High" })])
  c.configure({ risks: { lamp: "Medium", "main.lamp.on": "Low", "sub.lamp.dim": "Low" } })
  await c.refresh()
  expect(c.offers().map(({ risk }) => risk)).toEqual(["Low", "Medium", "High"])
  expect(await c.invoke("sub.lamp.dim", {})).toMatchObject({ code: 200 })
  lamp.offer([])
  expect(await call()).toMatchObject({ code: 404 })
  await until(() => !c.find("main.lamp.on"))
  expect(lamp.starts()).toHaveLength(1)
})

it("wakes a stopped provider once for many calls, also after a restart, and not for a list", async () => {
  const { c: before, lamp } = await granted()
  await before.stop()
  await stopped(lamp)
  const c = await controller({}, before.data_dir)
  await c.refresh()
  expect(c.status("lamp")).toMatchObject({ state: "stopped", capabilities: ["main.lamp.on"] })
  expect(lamp.starts()).toHaveLength(1)
  const answers = await Promise.all([1, 2, 3].map((n) => c.invoke("main.lamp.on", { n })))
  expect(answers.map(({ data }) => data)).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }])
  expect(lamp.starts()).toHaveLength(2)
})

it("says why a provider cannot be woken", async () => {
  const { c } = await granted({}, [], { wake: ["/nonexistent"] })
  expect(c.status("lamp")).toMatchObject({ state: "stopped", detail: expect.stringContaining("ENOENT") })
})

it("tells a person, and no caller, what a provider wrote when it failed to start", async () => {
  const { c, call, lamp } = await granted({}, ["main.lamp.on"], { wake: [process.execPath, "-r", "./missing.js"] })
  await c.refresh()
  expect(c.status("lamp").detail).toContain("Cannot find module './missing.js'")
  lamp.declare({ wake: lamp.wake })
  await c.grant("lamp")
  await call({ log: "Error: personal\n" })
  await stopped(lamp)
  lamp.declare({ wake: ["sh", "-c", "echo no key hush >&2; exit 3"] })
  await c.grant("lamp")
  expect((await call()).error.message).toBe("It could not be woken: sh ended with 3")
  expect(c.status("lamp").detail).toBe("Its start failed with: no key hush")
})

it("lets a woken provider go on logging after the controller has gone", async () => {
  const { c: before, lamp } = await granted()
  await before.stop()
  const c = await controller({}, before.data_dir)
  for (let round = 0; round < 4; round++)
    expect(await c.invoke("main.lamp.on", { log: "x".repeat(200_000) })).toMatchObject({ code: 200 })
  expect(lamp.starts()).toHaveLength(1)
})

it("does not repeat a call that its handler answered with 401", async () => {
  const { call, lamp } = await granted()
  expect([(await call({ refuse: true })).code, lamp.calls().length]).toEqual([401, 1])
})

it("never repeats a call that a provider crashed on, and stops starting it", async () => {
  const { call, lamp } = await granted()
  for (let round = 0; round < 5; round++) {
    expect(await call({ crash: true })).toMatchObject({ code: 503, error: { detail: { sent: true } } })
    await stopped(lamp)
  }
  expect((await call()).error.message).toContain("keeps failing")
  await until(async () => (await call()).error.message.includes("started 5 times"))
  expect([lamp.calls().length, lamp.starts().length]).toEqual([5, 5])
})

it("reads a new token after a 401, and lets no provider claim that a call awaits approval", async () => {
  const { call, lamp } = await granted()
  await call({ rotate: true })
  expect(await call()).toMatchObject({ code: 200 })
  expect(lamp.calls()).toHaveLength(2)
  expect(await call({ pose: true })).toMatchObject({ code: 502 })
})

it("does not repeat a call whose provider passes on that a request of its own did not leave", async () => {
  const { call, lamp } = await granted()
  expect(await call({ relay: true })).toMatchObject({ code: 503 })
  expect(lamp.calls()).toHaveLength(1)
})

it("wakes a provider of the library that comes back on another port", async () => {
  const c = await controller()
  const program = `import { Capability, Provider } from "dipecs/aci"
    const pid = Capability.make({ id: "main.own.pid", description: "" }, () => process.pid)
    const wake = [process.execPath, ...process.execArgv]
    await Provider.start({ name: "own", capabilities: [pid], endpoint: "http://127.0.0.1:0", wake })`
  const script = program.replace("dipecs/aci", join(root, "dist/layers/aci.js"))
  const env = { ...process.env, DIPECS_DATA_DIR: c.data_dir }
  const first = spawn(process.execPath, ["--input-type=module", "-e", script], { env, stdio: "ignore" })
  onTestFinished(() => void first.kill())
  await until(() => c.status("own"))
  expect(await c.grant("own")).toMatchObject({ state: "ready" })
  first.kill("SIGKILL")
  await until(async () => (await c.refresh(), c.status("own").state === "stopped"))
  const { code, data } = await c.invoke("main.own.pid", {})
  expect(code).toBe(200)
  process.kill(data, "SIGKILL")
})

it("bounds a slow provider, breaks off from it, and comes back to it", async () => {
  const { c, call } = await granted({ timeout_secs: 0.5, calls_in_flight: 5 })
  const hung = Array.from({ length: 5 }, () => call({ hang: true }))
  expect(await call()).toMatchObject({ code: 429 })
  expect(await c.invoke("main.dipecs.status", {})).toMatchObject({ code: 200 })
  expect((await Promise.all(hung)).map(({ code }) => code)).toEqual([504, 504, 504, 504, 504])
  expect(await call()).toMatchObject({ code: 503 })
  expect(c.status("lamp").state).toBe("failing")
  await until(async () => (await call()).code === 200)
})

it("does not let a silent provider hold up a refresh", async () => {
  const { c, call } = await granted()
  const timed = async () => {
    const startMs = performance.now()
    await c.refresh()
    return performance.now() - startMs
  }
  await call({ deafen: true })
  expect(await timed()).toBeLessThan(1500)
  await timed()
  expect(await timed()).toBeLessThan(500)
})

it("keeps a removed provider gone until its manifest appears anew", async () => {
  const { c: before, lamp } = await granted()
  await before.remove("lamp")
  expect(before.ids()).toEqual(["main.dipecs.status"])
  await before.stop()
  const c = await controller({}, before.data_dir)
  expect(c.status("lamp")).toBeUndefined()
  lamp.declare()
  expect(await until(() => c.status("lamp"))).toMatchObject({ state: "not_granted" })
  await expect(c.remove("dipecs")).rejects.toThrow("built in")
})

it("adds a manifest from elsewhere, watches it, and finds a provider that a person starts", async () => {
  const c = await controller()
  const lamp = provider(scratch(), "lamp", ["main.lamp.on"], { wake: undefined })
  expect(await c.add(lamp.path)).toMatchObject({ state: "not_granted" })
  await expect(c.add(provider(scratch(), "lamp", []).path)).rejects.toThrow("already")
  expect(await c.grant("lamp")).toMatchObject({ state: "stopped" })
  spawn(lamp.wake[0], lamp.wake.slice(1), { stdio: "ignore" })
  await until(async () => (await c.refresh(), c.find("main.lamp.on")))
  lamp.declare({ permissions: ["camera"] })
  await until(() => c.status("lamp").state === "refused")
})
