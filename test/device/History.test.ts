import { expect, it } from "@effect/vitest"
import { Effect, Schema } from "effect"
import * as DeviceState from "../../src/device/DeviceState.ts"
import * as History from "../../src/device/History.ts"
import { Step } from "../../src/device/Step.ts"
import { Habits, layer as habitsLayer } from "../../src/habits/Habits.ts"
import * as Recovery from "../../src/live/Recovery.ts"
import * as Stages from "../../src/Stages.ts"
import { Rows } from "../../layers/testing.ts"
import { hour, minute, open, T } from "../support.ts"

const day = 24 * hour
const arrival = (timestamp_ms, event) => ({
  device_id: "local",
  row_digest: null,
  utc_offset_min: null,
  event: { timestamp_ms, source_tier: "PublicApi", ...event }
})
const opening = (atMs, app) => arrival(atMs, { kind: "AppTransition", app, transition: "Foreground" })
const routine = (apps, count, from, stepMs = 5 * minute) =>
  Array.from({ length: count }, (_, at) => opening(from + at * stepMs, apps[at % apps.length]))
const encode = Schema.encodeSync(DeviceState.Json)

const test = (name, body) =>
  it.effect(name, () =>
    Effect.gen(function* () {
      const step = yield* Step
      const habits = yield* Habits
      const device = DeviceState.initial("local")
      const apply = (input) => step.apply({ device, nowMs: T + hour, outbox: Recovery.nowhere }, input)
      body({
        device,
        see: (arrivals) => apply({ _tag: "Events", arrivals, clock_offset_ms: 0 }),
        teach: (all) => [...History.parts(all, 100)].flatMap((arrivals) => apply({ _tag: "Learn", arrivals })).length,
        next: () => habits.outlook(device).forecast[0]
      })
      expect(encode(Schema.decodeSync(DeviceState.Json)(encode(device)))).toBe(encode(device))
    }).pipe(Effect.provide([Stages.layer, habitsLayer]))
  )

test("older history teaches, and leaves the clock, the conditions and the cooldowns", ({
  device,
  next,
  see,
  teach
}) => {
  see([opening(T - minute, "news"), opening(T, "mail")])
  device.policy.allowed.set("KeepAlive pkg:mail", device.conditions.elapsed_ms)
  const { conditions, policy, score, windows } = structuredClone(device)
  const past = [
    ...routine(["mail", "maps", "chat"], 600, T - 9 * day),
    arrival(T - day, { kind: "Screen", state: "NonInteractive" }),
    arrival(T - day, { kind: "Memory", level: "Pressure" })
  ]
  expect(teach(past)).toBe(602)
  expect(device).toMatchObject({ conditions: { ...conditions, first_ms: T - 9 * day }, score, windows })
  expect(device.policy.allowed).toEqual(policy.allowed)
  expect(device.policy.shown.has("maps")).toBe(true)
  expect(next().app).toBe("maps")
})

test("newer history leaves the foreground, and nothing of the future is taken", ({ device, see, teach }) => {
  see([opening(T - day, "news")])
  expect(teach([...routine(["mail", "maps"], 10, T - hour), opening(T + 9 * day, "chat")])).toBe(10)
  expect(device.conditions).toMatchObject({ foreground: "news", event_ms: T - 15 * minute })
})

test("nothing counts twice, whether it was taught or seen", ({ device, see, teach }) => {
  const past = routine(["mail", "maps"], 900, T - 29 * day, 45 * minute).flatMap((each) => [each, each, each])
  see(past.slice(-30))
  expect(teach(past.toReversed())).toBe(past.length - 30)
  const before = encode(device)
  expect(teach(past)).toBe(0)
  expect(encode(device)).toBe(before)
})

test("outdated history does not set settled habits back", ({ next, see, teach }) => {
  see(routine(["mail", "maps", "chat"], 301, T - 2 * day))
  expect(teach(routine(["mail", "chat", "maps"], 3000, T - 400 * day))).toBe(0)
  expect(next().app).toBe("maps")
})

test("the apps of history take no slot from those in use", ({ device, next, see, teach }) => {
  see(routine(["mail", "maps"], 41, T - 4 * hour))
  teach(
    routine(
      Array.from({ length: 150 }, (_, at) => `old${at}`),
      150,
      T - 5 * day
    )
  )
  expect(device.habits.apps.map(({ id }) => id)).toEqual(expect.arrayContaining(["mail", "maps", "old149"]))
  expect(new Set([device.habits.current, ...device.habits.others]).size).toBe(64)
  expect(next().app).toBe("maps")
})

test("a state from before history was known still loads", ({ device }) => {
  const { known, ...old } = JSON.parse(encode(device))
  expect(Schema.decodeSync(DeviceState.Json)(JSON.stringify(old)).known).toEqual(known)
})

it.effect("a batch of history is neither decided nor traced", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open()
    const rows = [Rows.foreground(T - 2000, "mail"), Rows.system(T - 1000, { battery_pct: 3 })]
    expect(yield* live.submit(rows, { isHistory: true })).toMatchObject({ accepted: 2, repeated: 0 })
    expect(yield* live.submit(rows, { isHistory: true })).toMatchObject({ accepted: 0, repeated: 2 })
    yield* live.finish
    expect(trace.decisions).toEqual([])
  })
)
