// What becomes of a call when something changes while it waits or runs.
import { Effect } from "effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { cli, until } from "../processes.ts"
import { codeOf, desk } from "./desk.ts"

const idOf = ({ error }) => error.detail.call_id

const configured = async (text) => {
  const file = join(mkdtempSync(join(tmpdir(), "dipecs-")), "config.toml")
  writeFileSync(file, text)
  const setup = await desk({ DIPECS_CONFIG: file })
  const reload = async (next) => {
    writeFileSync(file, next)
    setup.daemon.child.kill("SIGHUP")
    await until(() => setup.daemon.log.includes("Reloaded"))
  }
  return { ...setup, reload }
}

const say = (word) => `[aci.commands."main.text.say"]
description = "Says it."
command = "echo"
args = ["${word}", "{n}"]
params = { n = { type = "integer", default = 7 } }
`

it("obeys a reload at once", async () => {
  const { call, ran, reload } = await configured(say("hi"))
  await reload('[aci.risks]\n"main.note.add" = "High"')
  const fates = [await call("main.note.add"), await call("main.text.say")].map(codeOf)
  expect([fates, ran]).toEqual([["suggestion_only", "unknown_action"], []])
})

it("shows a command filled in, and allows no other in its place", async () => {
  const { call, command, reload } = await configured(say("hi"))
  const id = idOf(await call("main.text.say"))
  expect((await command("approve")).stdout).toMatch(/By running +\["echo","hi","7"\]/)
  await reload(say("changed"))
  expect((await command("approve", id, "--yes")).stderr).toMatch(/has changed since this was asked/)
})

it("is allowed only by a running daemon, whose successor still says that it ran", async () => {
  const setup = await desk()
  const { call, command, ran } = setup
  const call_id = idOf(await call("main.door.open"))
  await setup.daemon.stop()
  expect([(await command("approve", call_id, "--yes")).stderr, ran]).toEqual([
    expect.stringMatching(/Only a running/),
    []
  ])
  await setup.start()
  await command("approve", call_id, "--yes")
  await setup.daemon.stop()
  await setup.start()
  expect((await call("aci.result", { call_id })).data.note).toMatch(/Allowed, and done/)
  expect([codeOf(await call("aci.result", { call_id }, { caller: "ask" })), ran]).toEqual([
    "bad_params",
    ["main.door.open"]
  ])
})

it("takes no answer that was meant for another asking", async () => {
  const { api, call, ran } = await desk()
  const first = idOf(await call("main.door.open"))
  await api("/v1/forget", { all: true })
  const second = idOf(await call("main.door.open"))
  await api(`/v1/approvals/${second}`, { approved: true, asked_ms: 1 })
  expect([first === second, ran]).toEqual([false, []])
})

it("is denied when its token is revoked, or its caller withdraws it", async () => {
  const { api, call } = await desk()
  const { secret: token } = await api("/v1/tokens", { name: "bot", scopes: ["call"] })
  const call_id = idOf(await call("main.door.open", {}, { caller: "bot", token }))
  expect([codeOf(await call("aci.withdraw", { call_id })), (await api("/v1/approvals")).length]).toEqual([
    "bad_params",
    1
  ])
  await api("/v1/tokens/bot", undefined, "DELETE")
  expect(codeOf(await call("aci.withdraw", { call_id: idOf(await call("main.door.open")) }))).toBe("approval_refused")
  expect(await api("/v1/approvals")).toEqual([])
})

it("is withdrawn when its MCP client hangs up", async () => {
  const { api, user } = await desk()
  const server = spawn(process.execPath, [cli, "mcp"], { env: environment(user.path) })
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  send({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } }
  })
  await once(server.stdout, "data")
  send({ method: "notifications/initialized" })
  send({ id: 2, method: "tools/call", params: { name: "main-door-open", arguments: {} } })
  await until(async () => (await api("/v1/approvals")).length === 1)
  server.stdin.end()
  expect([(await once(server, "exit"))[0], await api("/v1/approvals")]).toEqual([0, []])
})

it("does not say that a call was unsent when a stop cut it off", async () => {
  const { command, daemon, offer, provider, ran } = await desk()
  await provider.register(offer("main.note.slow", "Low", () => Effect.never))
  const answer = command("aci", "call", "main.note.slow", "--json")
  await until(() => ran.length > 0)
  await daemon.stop("SIGKILL")
  expect(JSON.parse((await answer).stdout).error.detail?.sent).not.toBe(false)
})

it("undoes a chain that the rate stopped, and says so", async () => {
  const { call } = await desk({ DIPECS_POLICY_CALLS_PER_MINUTE: "2" })
  const { error } = await call("main.dipecs.chain", { steps: [1, 2, 3].map(() => ({ action: "main.note.add" })) })
  expect(error.message).toMatch(/Step 2 .* Step 1 was undone. Step 0 was undone.$/)
})

it("checks a declared chain's parameters before its first step", async () => {
  const { call, ran } = await configured(`${say("hi")}
[aci.chains."main.note.count"]
description = "Counts."
steps = [{ action = "main.note.add" }, { action = "main.text.say", params = { n = { "$from" = "params.n" } } }]`)
  const fates = await Promise.all(
    [{}, { n: "one" }, { n: 1, more: 1 }].map((params) => call("main.note.count", params))
  )
  expect([fates.map(codeOf), ran]).toEqual([["bad_params", "bad_params", "bad_params"], []])
})
