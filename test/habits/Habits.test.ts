import { expect, it } from "@effect/vitest"
import { Effect, Layer, Schema, Stream } from "effect"
import { moments, seeded as random } from "../../bench/Person.ts"
import { Rows } from "../../layers/testing.ts"
import { DeviceState, Keeper, Pipeline } from "../../src/index.ts"
import { actions, earlies, hour, minute, replay, second, settings, T } from "../support.ts"

const cycle = (apps, rounds, from = T, gap = minute) =>
  Array.from({ length: apps.length * rounds }, (_, index) =>
    Rows.foreground(from + index * gap, apps[index % apps.length])
  )

const lastForecast = (rows, ...layers) => Effect.map(replay(rows, ...layers), (trace) => earlies(trace).at(-1).forecast)

const done = (trace, type) =>
  actions(trace).filter(({ action_type, state }) => action_type === type && state === "Completed")

const person = (count, seed) => {
  const rows = []
  for (const { row } of moments(T - 9 * hour, seed, 1)) if (rows.push(row) === count) return rows
}

it.effect("learns a routine, and says why", () =>
  Effect.gen(function* () {
    const [best] = yield* lastForecast(cycle(["mail", "maps", "chat", "news"], 12))
    expect(best.app).toBe("mail")
    expect(best.probability).toBeGreaterThan(0.6)
    expect(best.reasons).toContain("follows_this_app")
  })
)

it.effect("follows a routine that changes", () =>
  Effect.gen(function* () {
    const before = cycle(["mail", "maps", "chat", "news"], 300)
    const after = cycle(["chat", "maps", "mail", "news"], 40, T + 24 * hour)
    expect((yield* lastForecast([...before, ...after]))[0].app).toBe("chat")
  })
)

it.effect("expects the app whose notifications the user answers", () =>
  Effect.gen(function* () {
    const next = random(3)
    const apps = ["chat", "mail", "bank", "shop"]
    const rows = Array.from({ length: 150 }, (_, round) => {
      const [at, app] = [T + round * 20 * minute, apps[Math.floor(next() * 4)]]
      return [
        Rows.foreground(at, "news"),
        Rows.notification(at + minute, app, "hi"),
        Rows.foreground(at + 2 * minute, app)
      ]
    }).flat()
    const end = T + 60 * hour
    const [best] = yield* lastForecast([
      ...rows,
      Rows.foreground(end, "news"),
      Rows.notification(end + minute, "shop", "hi")
    ])
    expect(best).toMatchObject({ app: "shop", reasons: expect.arrayContaining(["has_notification"]) })
  })
)

it.effect("is right about as often as it says", () =>
  Effect.gen(function* () {
    const decisions = earlies(yield* replay(person(12_000, 5)))
    const rows = person(12_000, 5).flatMap(({ rawEvent }) => rawEvent.AppTransition ?? [])
    const bins = Array.from({ length: 4 }, () => ({ said: 0, hit: 0, count: 0 }))
    let [next, current, best] = [0, "", undefined]
    for (const { package_name, timestamp_ms } of rows) {
      while (decisions[next]?.decided_at_ms < timestamp_ms) best = decisions[next++].forecast?.[0]
      if (package_name.includes("launcher") || package_name === current) continue
      current = package_name
      const bin = best && bins[Math.min(Math.floor(best.probability * 4), 3)]
      if (bin)
        Object.assign(bin, {
          said: bin.said + best.probability,
          hit: bin.hit + Number(best.app === current),
          count: bin.count + 1
        })
    }
    const sum = (of) => bins.reduce((total, bin) => total + of(bin), 0)
    expect(bins.filter(({ count }) => count > 200).length).toBeGreaterThan(1)
    expect(sum(({ hit, said }) => Math.abs(hit - said)) / sum(({ count }) => count)).toBeLessThan(0.08)
  })
)

it.effect("never forecasts a launcher, and pre-warms only what is cold", () =>
  Effect.gen(function* () {
    const trace = yield* replay(person(4000, 2))
    const shown = trace.decisions.flatMap(({ events = [] }) => events.filter(({ kind }) => kind === "AppTransition"))
    expect(JSON.stringify(trace.decisions.map(({ forecast }) => forecast))).not.toContain("launcher")
    expect(done(trace, "PreWarmProcess").length).toBeGreaterThan(100)
    for (const { actions, decided_at_ms } of earlies(trace)) {
      for (const { target } of actions.filter(({ action_type }) => action_type === "PreWarmProcess")) {
        const last = shown.findLastIndex(
          ({ app, timestamp_ms }) => timestamp_ms <= decided_at_ms && `pkg:${app}` === target
        )
        expect(decided_at_ms - shown[last + 1].timestamp_ms).toBeGreaterThan(30 * minute)
      }
    }
  })
)

it.effect("pre-warms less on a smaller budget", () =>
  Effect.gen(function* () {
    const count = (budget) =>
      Effect.map(
        replay(person(6000, 2), settings({ forecast: { prewarms_per_cold_launch: budget } })),
        (trace) => done(trace, "PreWarmProcess").length
      )
    expect(yield* count(1)).toBeLessThan(0.7 * (yield* count(3)))
  })
)

it.effect("does nothing for an app that has only sent a notification", () =>
  Effect.gen(function* () {
    const trace = yield* replay([Rows.notification(T, "chat", "hi"), Rows.notification(T + hour, "chat", "hi")])
    expect(actions(trace)).toEqual([])
  })
)

it.effect("prefetches an app's file set with its pre-warm", () =>
  Effect.gen(function* () {
    const sets = settings({ file_sets: { tiles: { apps: ["maps"], paths: ["/tiles"] } } })
    const trace = yield* replay(cycle(["mail", "maps", "chat"], 10, T, hour), sets)
    expect(new Set(done(trace, "PrefetchFile").map(({ target }) => target))).toEqual(new Set(["set:tiles"]))
  })
)

it.effect("keeps alive what the user returns to, and under pressure releases the least likely", () =>
  Effect.gen(function* () {
    const rows = [Rows.foreground(T - second, "game"), ...cycle(["mail", "chat"], 40, T, 11 * second)]
    const trace = yield* replay([...rows, Rows.of("MemoryState", T + 20 * minute, { level: "Pressure" })])
    expect(done(trace, "KeepAlive").map(({ target }) => target)).toContain("pkg:mail")
    expect(done(trace, "ReleaseMemory").map(({ target }) => target)).toEqual(["self", "pkg:game"])
  })
)

it.effect("keeps its habits through a wild timestamp", () =>
  Effect.gen(function* () {
    const apps = ["mail", "maps", "chat", "news"]
    const rows = [...cycle(apps, 30), Rows.screen(T + 9e12, "Interactive"), ...cycle(apps, 1, T + 3 * hour)]
    expect((yield* lastForecast(rows))[0].app).toBe("mail")
  })
)

it.live("holds a device in under 256 KB, however many apps come and go", () =>
  Effect.gen(function* () {
    const next = random(9)
    const rows = Array.from({ length: 20_000 }, (_, index) => {
      const app = `org.example.${"long".repeat(12)}${Math.floor(next() ** 2 * 60 + (next() < 0.2 ? index : 0))}`
      return { eventId: `${index}`, ...Rows.foreground(T + index * 11 * minute, app) }
    })
    const keeper = yield* Effect.provide(Keeper.Keeper, Keeper.layerMemory)
    yield* Stream.runDrain(Pipeline.live(Stream.rechunk(Stream.fromArray(rows), 500))).pipe(
      Effect.provide(Layer.succeed(Keeper.Keeper, keeper))
    )
    const { device } = yield* keeper.load("local")
    expect(device.habits.apps).toHaveLength(64)
    expect(Schema.encodeSync(DeviceState.Json)(device).length).toBeLessThan(256 * 1024)
  })
)
