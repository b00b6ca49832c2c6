import { expect, it } from "@effect/vitest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { Provider } from "../../layers/aci.ts"
import { offer } from "./providers.ts"

const open = Effect.gen(function* () {
  const ran = []
  const capabilities = ["main.a", "main.b"].map((id) => offer(id, (_, { caller }) => ran.push(caller)))
  const { call, tokenOf } = yield* Provider.make({ name: "it", callers: ["dipecs", "browser"], capabilities })
  const ask = (token, action = "main.a", caller = "dipecs", params = {}) => call({ action, caller, params, token })
  const oneTime = (action = "main.a") => ask(tokenOf("dipecs"), "aci.token", "dipecs", { action })
  return {
    ran,
    tokenOf,
    oneTime,
    code: (...args) => Effect.map(ask(...args), ({ code }) => code),
    fresh: Effect.map(Effect.suspend(oneTime), ({ data }) => data.token)
  }
})

it.effect("takes the caller from the token", () =>
  Effect.gen(function* () {
    const { code, ran, tokenOf } = yield* open
    expect(tokenOf("stranger")).toBeUndefined()
    expect(yield* code(tokenOf("browser"), "main.a", "dipecs")).toBe(403)
    expect(yield* code(tokenOf("browser"), "main.a", "stranger")).toBe(403)
    expect(yield* code(`${tokenOf("dipecs")}x`)).toBe(401)
    expect(yield* code(tokenOf("browser"), "main.a", "browser")).toBe(200)
    expect(ran).toEqual(["browser"])
  })
)

it.effect("replaces a session token half an hour before it expires", () =>
  Effect.gen(function* () {
    const { code, ran, tokenOf } = yield* open
    const first = tokenOf("dipecs")
    yield* TestClock.adjust("59 minutes")
    const second = tokenOf("dipecs")
    expect(second).not.toBe(first)
    expect([yield* code(first), yield* code(second)]).toEqual([200, 200])
    yield* TestClock.adjust("1 minute")
    expect([yield* code(first), yield* code(second)]).toEqual([401, 200])
    expect(ran).toHaveLength(3)
  })
)

it.effect("has a new token ready by the time that it refuses one that expired while the machine slept", () =>
  Effect.gen(function* () {
    let now = 0
    const clock = { ...(yield* Clock.Clock), currentTimeMillisUnsafe: () => now }
    const { code, tokenOf } = yield* Effect.provideService(open, Clock.Clock, clock)
    now = 86_400_000
    expect(yield* code(tokenOf("dipecs"))).toBe(401)
    expect(yield* code(tokenOf("dipecs"))).toBe(200)
  })
)

it.effect("binds a one-time token to its action, its caller, one use and half a minute", () =>
  Effect.gen(function* () {
    const { code, fresh, oneTime, ran } = yield* open
    expect(yield* code(yield* fresh, "main.b")).toBe(401)
    expect(yield* code(yield* fresh, "main.a", "browser")).toBe(403)
    expect(yield* code(yield* fresh, "aci.token", "dipecs", { action: "main.a" })).toBe(401)
    expect((yield* oneTime("aci.token")).code).toBe(400)
    const [late, spent] = [yield* fresh, yield* fresh]
    yield* TestClock.adjust("29 seconds")
    expect([yield* code(spent), yield* code(spent)]).toEqual([200, 401])
    yield* TestClock.adjust("1 second")
    expect(yield* code(late)).toBe(401)
    expect(ran).toHaveLength(1)
  })
)

it.effect("holds a limited number of unspent tokens", () =>
  Effect.gen(function* () {
    const { fresh, oneTime } = yield* open
    yield* Effect.replicateEffect(fresh, 1024)
    expect((yield* oneTime()).code).toBe(429)
    yield* TestClock.adjust("30 seconds")
    expect((yield* oneTime()).code).toBe(200)
  })
)
