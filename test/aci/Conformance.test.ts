import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { Capability, Provider } from "../../layers/aci.ts"
import { scratch, until } from "../processes.ts"
import { asker, byManifest, core, held, offer, refused, say } from "./providers.ts"

const serving = (endpoint) => async (options) => {
  const manifest = join(scratch(), "echo.json")
  const quiet = Effect.provide(Logger.layer([]))
  const [provider] = await held(quiet(Provider.serve({ ...options, endpoint, manifest })))
  return Object.assign(await byManifest(manifest), { provider })
}

const transports = {
  socket: serving(undefined),
  HTTP: serving("http://127.0.0.1:0/aci"),
  "in-process": async (options) => {
    const [provider] = await held(Provider.make(options))
    const call = (request) => Effect.provide(provider.call(request), Logger.layer([]))
    return Object.assign(asker(call, provider.tokenOf("dipecs")), { provider })
  }
}

const raise = (error) => {
  throw error
}

class Jammed extends Data.TaggedError("Jammed") {}

describe.each(Object.keys(transports))("%s", (transport) => {
  const open = (...more) => transports[transport]({ name: "echo", capabilities: [say, ...more] })
  const outcomeOf = async (handler, spec) => (await open(offer("main.it", handler, spec)))("main.it")

  core(open)

  it.each([
    ["a value", () => 1, 1],
    ["nothing", () => {}, null],
    ["a promise", async () => [1], [1]],
    ["an effect", () => Effect.delay(Effect.succeed({ a: 1 }), 1), { a: 1 }],
    ["its caller", (_, { caller }) => caller, "dipecs"]
  ])("a handler returns %s", async (_, handler, data) => {
    expect(await outcomeOf(handler)).toEqual({ code: 200, data })
  })

  it.each([
    [() => raise(new Capability.Failure({ message: "No bulb", detail: { kind: "Jammed" } }))],
    [async () => raise(new Capability.Failure({ message: "No bulb", detail: { kind: "Jammed" } }))],
    [() => Effect.fail(new Jammed({ message: "No bulb" }))]
  ])("tells the caller of an expected failure %#", async (handler) => {
    expect(await outcomeOf(handler)).toEqual({
      code: 500,
      error: { code: "handler_failed", message: "No bulb", detail: { kind: "Jammed" } }
    })
  })

  it.each([
    [() => raise(new Error("secret"))],
    [() => Promise.reject("secret")],
    [() => Effect.die("secret")],
    [() => Effect.interrupt],
    [() => ({ secret: 1n })]
  ])("keeps the words of a defect %#", async (handler) => {
    const response = await outcomeOf(handler)
    expect(response).toMatchObject(refused("handler_failed"))
    expect(JSON.stringify(response)).not.toContain("secret")
  })

  it("ends a call that takes too long, and tells its handler", async () => {
    let aborted
    const handler = (_, { signal }) => new Promise(() => (aborted = signal))
    expect(await outcomeOf(handler, { timeout: 20 })).toMatchObject(refused("timeout", { timeout_ms: 20 }))
    expect(aborted.aborted).toBe(true)
  })

  it("stops the handler of an interrupted call, and no other", async () => {
    const signals = []
    const finish = []
    const wait = (_, { signal }) => new Promise((resolve) => (signals.push(signal), finish.push(resolve)))
    const ask = await open(offer("main.wait", wait))
    const controller = new AbortController()
    const interrupted = ask("main.wait", {}, {}, controller).catch(() => "interrupted")
    await until(() => signals.length === 1)
    const other = ask("main.wait")
    await until(() => signals.length === 2)
    controller.abort()
    expect(await interrupted).toBe("interrupted")
    expect((await ask("main.echo.say", { text: "a" })).code).toBe(200)
    finish[1]("done")
    expect(await other).toEqual({ code: 200, data: "done" })
    await until(() => signals[0].aborted)
  })

  it("limits size and nesting, and goes on", async () => {
    const ask = await open(offer("main.large", () => "a".repeat(2 ** 20)))
    const deep = JSON.parse("[".repeat(100) + "]".repeat(100))
    expect(await ask("main.echo.say", { text: "é".repeat(2 ** 19) })).toMatchObject(refused("too_large"))
    expect(await ask("main.large")).toMatchObject(refused("too_large"))
    expect(await ask("main.echo.say", deep)).toMatchObject(refused("bad_request"))
    expect(await ask("main.large", { more: 1 })).toMatchObject(refused("bad_params"))
    expect((await ask("main.echo.say", { text: "a" })).code).toBe(200)
  })

  it("gains and loses a capability while it runs", async () => {
    const ask = await open()
    const params = Schema.Struct({ at: Schema.Date, note: Schema.optional(Schema.String) }).annotate({
      identifier: "When"
    })
    await Effect.runPromise(ask.provider.register(offer("sub.year", ({ at }) => at.getUTCFullYear(), { params })))
    expect((await ask("aci.list")).data[1]).toMatchObject({ id: "sub.year", risk: "Medium" })
    expect((await ask("sub.year", { at: "2020-06-01T00:00:00Z" })).data).toBe(2020)
    await Effect.runPromise(ask.provider.unregister("sub.year"))
    expect(await ask("sub.year")).toMatchObject(refused("unknown_action"))
  })

  it("lets one of many calls spend a one-time token", async () => {
    const ask = await open()
    const { token } = (await ask("aci.token", { action: "main.echo.say" })).data
    const answers = await Promise.all([1, 2, 3].map(() => ask("main.echo.say", { text: "a" }, { token })))
    expect(answers.map(({ code }) => code).sort()).toEqual([200, 401, 401])
  })
})
