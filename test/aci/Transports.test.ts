import * as Effect from "effect/Effect"
import { once } from "node:events"
import { request } from "node:http"
import { connect, createServer } from "node:net"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { setTimeout } from "node:timers/promises"
import { describe, expect, it, onTestFinished } from "vitest"
import { Aci, Endpoint, Provider } from "../../layers/aci.ts"
import { scratch, until } from "../processes.ts"
import { asker, held, offer, refused, say } from "./providers.ts"

const echo = ({ params }) => Effect.succeed(Aci.ok(params))
const addresses = { socket: () => `unix:${scratch()}/s`, HTTP: () => "http://127.0.0.1:0/" }
const client = async (endpoint) => asker((await held(Endpoint.connect(endpoint)))[0], "token")
const frame = (id, params) => `${JSON.stringify({ id, action: "main.a", params, token: "", caller: "" })}\n`

const raw = (endpoint) => {
  const socket = connect(endpoint.slice("unix:".length)).on("error", () => {})
  onTestFinished(() => socket.destroy())
  return socket
}

const answersOf = (socket) => {
  const answers = []
  createInterface(socket).on("line", (line) => answers.push(JSON.parse(line)))
  return answers
}

describe.each(Object.keys(addresses))("%s", (transport) => {
  it("says whether a request may have left, and reconnects", async () => {
    let isRunning = false
    const hang = () => Effect.suspend(() => ((isRunning = true), Effect.never))
    const [endpoint, stop] = await held(Endpoint.serve(addresses[transport](), hang))
    const ask = await client(endpoint)
    const cut = ask("main.a")
    await until(() => isRunning)
    await stop()
    expect(await cut).toMatchObject(refused("unavailable", { sent: true }))
    expect(await ask("main.a")).toMatchObject(refused("unavailable", { sent: false }))
    await held(Endpoint.serve(endpoint, echo))
    expect(await ask("main.a", 1)).toEqual({ code: 200, data: 1 })
  })

  it.each(["nonsense\n", '{"id":1}\n', '{"id":1,"code":500}\n', '{"id":9,"code":200}\n', `${"a".repeat(2 ** 21)}\n`])(
    "takes garbage %# for a bad response",
    async (garbage) => {
      const body = garbage.replace('"id":9,"code":200', '"id":9')
      const http = `HTTP/1.1 200 OK\r\ncontent-length: ${body.length}\r\n\r\n${body}`
      const answer = transport === "HTTP" && garbage !== "nonsense\n" ? http : garbage
      const server = createServer((socket) => socket.on("error", () => {}).once("data", () => socket.write(answer)))
      onTestFinished(() => void server.close())
      const path = join(scratch(), "s")
      await once(transport === "HTTP" ? server.listen(0, "127.0.0.1") : server.listen(path), "listening")
      const ask = await client(transport === "HTTP" ? `http://127.0.0.1:${server.address().port}/` : `unix:${path}`)
      expect(await ask("main.a")).toMatchObject(refused("bad_response"))
    }
  )

  it("interrupts the calls of a client that hangs up, which sends no more", async () => {
    let running = 0
    const hang = () =>
      Effect.suspend(
        () => (
          running++,
          Effect.ensuring(
            Effect.never,
            Effect.sync(() => running--)
          )
        )
      )
    const [endpoint] = await held(Endpoint.serve(addresses[transport](), hang))
    const [call, close] = await held(Endpoint.connect(endpoint))
    const calls = Array.from({ length: 300 }, () => asker(call, "")("main.a"))
    await until(() => running === 256)
    await close()
    const sent = (await Promise.all(calls)).filter(({ error }) => error.detail.sent)
    expect(sent).toHaveLength(256)
    await until(() => running === 0)
  })
})

it("speaks HTTP only on loopback", async () => {
  for (const endpoint of [
    "http://provider.invalid/",
    "http://127.0.0.1.invalid/",
    "ftp://provider.invalid/",
    "nonsense"
  ]) {
    await expect(held(Endpoint.serve(endpoint, echo))).rejects.toThrow("on loopback")
    const response = await (await client(endpoint))("main.a")
    expect(response).toMatchObject(refused("unavailable", { sent: false }))
    expect(response.error.message).toContain("on loopback")
  }
})

it.each([
  [{}, frame(1), 200],
  [{ headers: { origin: "null" } }, frame(1), 403],
  [{ headers: { host: "rebound.invalid" } }, frame(1), 403],
  [{ method: "PUT" }, frame(1), 400],
  [{ path: "/other" }, frame(1), 400],
  [{}, "{", 400],
  [{}, frame(1, "a".repeat(2 ** 21)), 413]
])("answers the HTTP request %j", async (options, body, status) => {
  const [endpoint] = await held(Endpoint.serve(addresses.HTTP(), echo))
  const outgoing = request(endpoint, { method: "POST", ...options }).on("error", () => {})
  expect((await once(outgoing.end(body), "response"))[0].statusCode).toBe(status)
})

it("runs a limited number of a connection's calls, and the rest later", async () => {
  let [running, most] = [0, 0]
  const slow = Effect.fnUntraced(function* () {
    most = Math.max(most, ++running)
    yield* Effect.sleep(20)
    return Aci.ok(running--)
  })
  const socket = raw((await held(Endpoint.serve(addresses.socket(), slow)))[0])
  const answers = answersOf(socket)
  socket.write(Array.from({ length: 2000 }, (_, id) => frame(id)).join(""))
  await until(() => answers.length === 2000)
  expect(most).toBe(256)
})

it("stops reading from a client that does not read", async () => {
  let calls = 0
  const large = () => Effect.sync(() => (calls++, Aci.ok("a".repeat(50_000))))
  const socket = raw((await held(Endpoint.serve(addresses.socket(), large)))[0])
  socket.write(frame(1).repeat(1000))
  await setTimeout(300)
  expect(calls).toBeLessThan(50)
  socket.resume()
  await until(() => calls === 1000)
})

it("drops a connection beyond its limit", async () => {
  const [endpoint] = await held(Endpoint.serve(addresses.socket(), echo))
  const sockets = Array.from({ length: 65 }, () => raw(endpoint).resume())
  await until(() => sockets.some(({ closed }) => closed))
  expect(sockets.filter(({ closed }) => closed)).toHaveLength(1)
})

it.each([1, 2, 3])(
  "answers each of a stream of damaged frames once, and runs none without the token: seed %i",
  async (seed) => {
    const below = (limit) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * limit)
    let ran = 0
    const capabilities = [say, offer("main.a", () => ++ran)]
    const [provider] = await held(Provider.serve({ name: "it", manifest: join(scratch(), "it.json"), capabilities }))
    const token = provider.tokenOf("dipecs")
    const sound = (id) => JSON.stringify({ id, action: "main.a", params: {}, token, caller: "dipecs" })
    const pieces = ['"', "\\", "{", "]", "\0", "\xff", "null", "1e999", '"__proto__":{},', "[".repeat(5000), ""]
    const frames = Array.from({ length: 3000 }, (_, id) => {
      const [text, at] = [sound(id), 1 + below(sound(id).length)]
      return text.slice(0, at) + pieces[below(pieces.length)] + text.slice(at + below(4))
    })
    frames.push("null", "[]", "7", "a".repeat(2 ** 21), `{"id":${"[".repeat(1e5)}${"]".repeat(1e5)}}`, sound("last"))
    const [bytes, socket] = [Buffer.from(`${frames.join("\n")}\n`, "latin1"), raw(provider.endpoint)]
    const answers = answersOf(socket)
    for (let at = 0; at < bytes.length; await new Promise(setImmediate))
      socket.write(bytes.subarray(at, (at += 1 + below(9000))))
    await until(() => answers.some(({ id }) => id === "last"))
    expect(answers).toHaveLength(frames.length)
    expect(new Set(answers.map(({ code }) => code))).toEqual(new Set([200, 400, 401, 403, 404, 413]))
    expect(answers.filter(({ code }, at) => code === 200 && frames[at].includes(`"${token}"`))).toHaveLength(ran)
  }
)
