import { expect, it } from "@effect/vitest"
import { Effect, Schema } from "effect"
import { Rows } from "../../layers/testing.ts"
import { Settings } from "../../schema/Settings.ts"
import * as Score from "../../src/habits/Score.ts"
import { hour, minute, replay, second, seeded, T } from "../support.ts"

const observe = Score.observer(Schema.decodeSync(Settings)({}))
const launcher = "com.android.launcher3"

const early = (decided_at_ms, forecast = [], warmed = [], state = "Completed") => ({
  firing: "early",
  decided_at_ms,
  forecast: forecast.map((app) => ({ app })),
  actions: warmed.map((app) => ({ action_type: "PreWarmProcess", state, states: [state], target: `pkg:${app}` }))
})
const final = (...openings) => ({
  ...early(openings[0][0] + 10 * second),
  firing: "final",
  utc_offset_min: 0,
  events: openings.map(([timestamp_ms, app]) => ({
    kind: "AppTransition",
    transition: "Foreground",
    timestamp_ms,
    app
  }))
})
const outcomes = (decisions, score = Score.initial()) => decisions.flatMap((decision) => observe(score, decision))
const visits = (apps, gap = minute) => apps.map((app, at) => final([T + at * gap, app]))

it("counts no shell, and no return to the same app", () => {
  expect(outcomes(visits(["mail", launcher, "mail", launcher, "maps"]))).toMatchObject([{ at_ms: T + 4 * minute }])
})

it("judges a switch by the last forecast made strictly before it, whatever the order of its window's events", () => {
  const decisions = [
    early(T, ["chat", "maps"]),
    early(T + 2000, ["chat"]),
    early(T + 1000, ["maps"]),
    final([T, "mail"], [T + 2000, "chat"], [T + 1000, "maps"])
  ]
  expect(outcomes(decisions).map(({ forecast_rank }) => forecast_rank)).toEqual([1, Infinity])
})

it("ranks the app among the others by recency and by use", () => {
  const scored = outcomes(visits(["a", "b", "a", "b", "a", "c", "d", "a"]))
  expect(scored[0]).toMatchObject({ recency_rank: Infinity, usage_rank: Infinity })
  expect(scored[1]).toMatchObject({ recency_rank: 0, usage_rank: 0 })
  expect(scored.at(-1)).toMatchObject({ recency_rank: 1, usage_rank: 0 })
})

it.each([
  [499, "Completed", false],
  [500, "Completed", true],
  [30 * minute, "Completed", true],
  [30 * minute + 1, "Completed", false],
  [minute, "Denied", false]
])("a pre-warm %i ms before a cold launch that ends %s covers it: %s", (lead, state, is_covered) => {
  const decisions = [
    ...visits(["mail", "maps"]),
    early(T + hour - lead, [], ["mail"], state),
    final([T + hour, "mail"])
  ]
  expect(outcomes(decisions).at(-1)).toMatchObject({ is_cold: true, is_covered, prewarms: +(state === "Completed") })
})

it("counts an app's absence from when it left the screen", () => {
  const decisions = [final([T, "mail"]), final([T + hour, "maps"]), final([T + hour + minute, "mail"])]
  expect(outcomes(decisions).map(({ is_cold }) => is_cold)).toEqual([false, false])
})

it("counts only days with a switch as days of use", () => {
  expect(outcomes(visits(["a", "b", "a"], 100 * hour)).map(({ day_of_use }) => day_of_use)).toEqual([1, 2])
})

it("stays bounded over many apps and a clock that runs backwards", () => {
  const score = Score.initial()
  for (let at = 0; at < 3000; at++)
    outcomes([early(T - at * hour, ["a"], ["a"]), final([T - at * hour, `app${at}`])], score)
  expect(score.apps.length + score.pending.length + score.warmed.length).toBeLessThan(1100)
})

it.effect.prop(
  "gives the same outcomes when its state is encoded and decoded after every decision",
  [Schema.Array(Schema.Tuple([Schema.Literals(["a", "b", "c", launcher]), Schema.Literals([0, 700, 10_000, hour])]))],
  ([steps]) =>
    Effect.gen(function* () {
      let now = T
      const { decisions } = yield* replay(steps.map(([app, gap]) => Rows.foreground((now += gap), app)))
      let score = Score.initial()
      const resumed = decisions.flatMap((decision) => {
        score = Schema.decodeSync(Score.State)(JSON.parse(JSON.stringify(Schema.encodeSync(Score.State)(score))))
        return observe(score, decision)
      })
      expect(resumed).toEqual(outcomes(decisions))
    }),
  seeded(50)
)
