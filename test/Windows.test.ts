import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { Rows } from "../layers/testing.ts"
import { earlies, envelope, fates, finals, hour, minute, replay, settings, T } from "./support.ts"

const quiet = (offset) => Rows.screen(T + offset, "KeyguardShown")
const grouping = (trace) => finals(trace).map(({ events }) => events.map(({ timestamp_ms }) => timestamp_ms - T))

it.effect.each([
  { offsets: [0, 9999, 10_000], windows: [[0, 9999], [10_000]] },
  { offsets: [0, -6000, -6001], windows: [[0, -6000], [-6001]] },
  { offsets: [0, 1e12, 1, 2], windows: [[0], [1e12], [1, 2]] }
])("groups $offsets by event time", ({ offsets, windows }) =>
  Effect.map(replay(offsets.map(quiet)), (trace) => expect(grouping(trace)).toEqual(windows))
)

it.effect("decides a window at its end, and derives its id", () =>
  Effect.gen(function* () {
    const trace = yield* replay(
      [quiet(0), envelope(quiet(1), { device_id: "tablet" }), quiet(3000)],
      settings({ window_secs: 2.5 })
    )
    expect(trace.decisions).toMatchObject([
      { window_id: "local-1", window_start_ms: T, window_end_ms: T + 2500, decided_at_ms: T + 2500 },
      { window_id: "local-2" },
      { window_id: "tablet-1", device_id: "tablet" }
    ])
  })
)

it.effect("closes at 4,096 events", () =>
  Effect.map(replay(Array.from({ length: 4100 }, () => quiet(0))), (trace) =>
    expect(grouping(trace).map(({ length }) => length)).toEqual([4096, 4])
  )
)

const triggers = [
  Rows.foreground(T, "mail"),
  Rows.foreground(T + 1000, "mail"),
  Rows.of("AppTransition", T + 2000, { package_name: "maps", transition: "Background" }),
  Rows.notification(T + 3000, "chat", "hi"),
  Rows.screen(T + 4000, "NonInteractive"),
  Rows.screen(T + 5000, "Interactive"),
  Rows.system(T + 6000, { battery_pct: 19 }),
  Rows.system(T + 7000, { battery_pct: 18 }),
  Rows.of("MemoryState", T + 8000, { level: "Pressure" }),
  Rows.of("MemoryState", T + 9000, { level: "Pressure" })
]

it.effect("fires early on each change, and not on what merely goes on", () =>
  Effect.map(replay(triggers), (trace) =>
    expect(earlies(trace).map(({ decided_at_ms, route, trigger }) => [decided_at_ms - T, trigger, route])).toEqual([
      [0, "foreground", "LocalEvaluator"],
      [3000, "notification", "LocalEvaluator"],
      [5000, "screen_on", "LocalEvaluator"],
      [6000, "low_battery", "LocalEvaluator"],
      [8000, "memory_pressure", "LocalEvaluator"]
    ])
  )
)

it.effect("does not fire early when that is off", () =>
  Effect.map(replay(triggers, settings({ early_firings: false })), (trace) =>
    expect(trace.decisions.map(({ firing }) => firing)).toEqual(["final"])
  )
)

it.effect("fires early at most 8 times in any second", () =>
  Effect.map(
    replay(Array.from({ length: 40 }, (_, index) => Rows.notification(T + index * 50, "chat", "hi"))),
    (trace) =>
      expect(earlies(trace).map(({ decided_at_ms }) => (decided_at_ms - T) / 50)).toEqual([
        0, 1, 2, 3, 4, 5, 6, 7, 20, 21, 22, 23, 24, 25, 26, 27
      ])
  )
)

it.effect("keeps cooldowns working across a clock that was set back, and across late rows", () =>
  Effect.gen(function* () {
    const low = (offset) => Rows.system(T + offset, { battery_pct: 5 })
    const noEarly = settings({ early_firings: false })
    expect(fates(yield* replay([low(0), low(-100 * hour), low(-99 * hour)], noEarly))).toEqual([
      "Completed",
      "cooldown",
      "Completed"
    ])
    expect(fates(yield* replay([low(0), low(-T), low(20_000), low(-2 * minute), low(40_000)], noEarly))).toEqual([
      "Completed",
      ...Array(4).fill("cooldown")
    ])
    const jitter = Array.from({ length: 1000 }, (_, index) => low(index % 2 ? -5000 : 0))
    expect(fates(yield* replay([low(-minute), ...jitter], noEarly))).toEqual(["Completed", "cooldown"])
  })
)
