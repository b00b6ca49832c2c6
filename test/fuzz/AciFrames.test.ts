import { Effect, Schema } from "effect"
import { once } from "node:events"
import { connect, createServer } from "node:net"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { expect, it, onTestFinished } from "vitest"
import { Aci, Endpoint, Provider } from "../../layers/aci.ts"
import * as Chain from "../../layers/aci/gateway/Chain.ts"
import { Steps } from "../../schema/Chain.ts"
import { held, say } from "../aci/providers.ts"
import { scratch } from "../processes.ts"
import { serve } from "../servers.ts"
import { spoil } from "./SpoiltJson.ts"

const request = { id: 1, action: "main.echo.say", params: { text: "hi" }, token: "t", caller: "dipecs" }

const isSound = (response) => Schema.is(Aci.Response)(response) && (response.code === 200) === !response.error

const served = async (endpoint) => {
  const manifest = join(scratch(), "echo.json")
  const [provider] = await held(Provider.serve({ name: "echo", capabilities: [say], manifest, endpoint }))
  return { ...provider, sound: { ...request, token: provider.tokenOf("dipecs") } }
}

it("answers every line on a socket once, and blames none on the provider", async () => {
  const { endpoint, sound } = await served()
  const socket = connect(endpoint.slice("unix:".length))
  onTestFinished(() => void socket.destroy())
  const answers = createInterface(socket)
  const codes = new Set()
  await spoil(600, async ({ either }) => {
    socket.write(`${either(sound).replaceAll("\n", " ").trim() || "?"}\n`)
    codes.add(JSON.parse((await once(answers, "line"))[0]).code)
  })
  expect([...codes].toSorted()).toEqual([200, 400, 401, 403, 404])
})

it("does the same for every body of a POST", async () => {
  const { endpoint, sound } = await served("http://127.0.0.1:0/")
  await spoil(60, async ({ either }) => {
    const response = await fetch(endpoint, { method: "POST", body: either(sound) })
    expect([isSound(await response.json()), response.status < 500]).toEqual([true, true])
  })
})

it.each(["socket", "HTTP"])("makes a sound response of whatever a provider answers over %s", async (transport) => {
  let answer
  const path = join(scratch(), "sock")
  const reply = (socket) => (line) => socket.write(`${answer(JSON.parse(line).id)}\n`)
  const server = createServer((socket) => createInterface(socket).on("line", reply(socket)).on("error", Boolean))
  onTestFinished(() => void server.close())
  await once(server.listen(path), "listening")
  const { url } = await serve((_, response) => response.end(answer(0)))
  const [call] = await held(Endpoint.connect(transport === "HTTP" ? url : `unix:${path}`))
  await spoil(200, async ({ either, pick }) => {
    const failure = { code: 503, error: { code: "unavailable", message: "", detail: { sent: false } } }
    answer = (id) => either({ id, ...pick([{ code: 200, data: { text: "hi" } }, failure]) })
    const response = await Effect.runPromise(call(request))
    expect([isSound(response), JSON.stringify(response).length < 200_000]).toEqual([true, true])
  })
})

it("follows a chain's references only to what a step returned", async () => {
  const tools = { find: () => ({}), call: (_, params) => Effect.succeed(Aci.ok({ id: 7, given: params })) }
  const paths = ["steps.0.id", "steps.0.given", "steps.9", "params.a", "steps.__proto__", "steps.0.constructor", "."]
  await spoil(500, async ({ json, pick }) => {
    const step = () => ({ action: "main.a", params: { a: { $from: pick(paths) }, b: [{ $from: "params.a" }] } })
    const text = json([{ action: "main.a" }, step(), step()], 30)
    if (text.length > 10_000 || !Schema.is(Steps)(JSON.parse(text))) return
    const response = await Effect.runPromise(Chain.run(JSON.parse(text), { a: 1 }, tools))
    expect([isSound(response), structuredClone(response).polluted]).toEqual([true, undefined])
  })
})
