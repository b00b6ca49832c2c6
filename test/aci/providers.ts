import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import { readFileSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { Aci, Capability, Endpoint } from "../../layers/aci.ts"

/** Runs an effect whose scope lasts until the test ends, or `close` is called. */
export const held = async (effect) => {
  const scope = Scope.makeUnsafe()
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(close)
  return [await Effect.runPromise(Scope.provide(effect, scope)), close]
}

export const offer = (id, handler, spec) => Capability.make({ id, description: "For a test.", ...spec }, handler)

export const say = offer("main.echo.say", (params) => params, { params: Schema.Struct({ text: Schema.String }) })

export const asker = (call, token) => (action, params, more, options) =>
  Effect.runPromise(call({ action, params, token, caller: "dipecs", ...more }), options)

/** Reaches a provider as a controller does. */
export const byManifest = async (path) => {
  const text = readFileSync(path, "utf8")
  const { endpoint, token_file } = Schema.decodeSync(Schema.fromJsonString(Aci.Manifest))(text)
  const [call] = await held(Endpoint.connect(endpoint, dirname(path)))
  return asker(call, readFileSync(resolve(dirname(path), token_file), "utf8").trim())
}

export const refused = (code, detail) => ({ code: Aci.statuses[code], error: { code, ...(detail && { detail }) } })

/** What every provider of `main.echo.say` does, in any language and over any transport. */
export const core = (open) => {
  it("lists its capabilities", async () => {
    const { data } = await (await open())("aci.list")
    expect(Schema.decodeSync(Schema.Array(Aci.Capability))(data)[0]).toMatchObject({
      id: "main.echo.say",
      params_schema: { type: "object", required: ["text"], additionalProperties: false }
    })
  })

  it("carries any text, and gives each of many calls its own answer", async () => {
    const ask = await open()
    const texts = ["", "a\nb\r\n\u2028\0", "灯💡\ud800", "é".repeat(400_000), ...Array.from(Array(600).keys(), String)]
    const answers = await Promise.all(texts.map((text) => ask("main.echo.say", { text })))
    expect(answers).toEqual(texts.map((text) => ({ code: 200, data: { text } })))
  })

  it.each([[undefined], [{ text: 1 }], [{ text: "a", more: 1 }], [["a"]], ["a"]])(
    "refuses the parameters %j",
    async (params) => {
      const issues = [{ path: expect.any(String), message: expect.any(String) }]
      expect(await (await open())("main.echo.say", params)).toMatchObject(refused("bad_params", { issues }))
    }
  )

  it.each(["main.nothing", "constructor", "__proto__", ""])("does not know the action %j", async (action) => {
    expect(await (await open())(action)).toMatchObject(
      refused("unknown_action", { actions: expect.arrayContaining(["main.echo.say"]) })
    )
  })

  it.each([
    [{ token: "wrong" }, "unauthorized"],
    [{ token: "" }, "unauthorized"],
    [{ token: "灯" }, "unauthorized"],
    [{ caller: "other" }, "forbidden"],
    [{ token: undefined }, "bad_request"],
    [{ caller: ["dipecs"] }, "bad_request"]
  ])("tells nothing to %j", async (claim, code) => {
    const ask = await open()
    for (const action of ["aci.list", "main.echo.say", "main.nothing"])
      expect(await ask(action, { text: "a" }, claim)).toMatchObject(refused(code))
  })
}
