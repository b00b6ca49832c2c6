import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Layer, Logger, Schema, Stream } from "effect"
import { TestClock } from "effect/testing"
import { RecordingExecutor, Rows, ScriptedBackend } from "../layers/testing.ts"
import { DeviceState, Keeper, Pipeline, Trace } from "../src/index.ts"
import {
  actions,
  answer,
  cloud,
  complex,
  earlies,
  envelope,
  fates,
  finals,
  hour,
  intent,
  local,
  minute,
  open,
  pass,
  second,
  settings,
  T
} from "./support.ts"

const keepWhatIsOnScreen = local({
  decide: ({ trigger }, { conditions }) =>
    trigger ? answer(intent("KeepAlive", `pkg:${conditions.foreground}`)) : answer()
})
const quietLogs = Logger.layer([])

/** Keeps each device as JSON text, as a store would: its state, or else only its journal. `crash` ends all keeping. */
const store = (keeps = "state") => {
  const saved = new Map()
  const positions = []
  let isUp = true
  const restore = (id, text) =>
    keeps === "state"
      ? { device: Schema.decodeSync(DeviceState.Json)(text), journal: [] }
      : { device: DeviceState.initial(id), journal: JSON.parse(text) }
  const save = (inputs, device) =>
    saved.set(
      device.device_id,
      keeps === "state"
        ? Schema.encodeSync(DeviceState.Json)(device)
        : JSON.stringify([...JSON.parse(saved.get(device.device_id) ?? "[]"), Keeper.entry(device, inputs)])
    )
  const layer = Layer.sync(Keeper.Keeper, () => {
    isUp = true
    return {
      unfinished: Effect.sync(() => [...saved.keys()]),
      load: (id) => Effect.sync(() => (saved.has(id) ? restore(id, saved.get(id)) : null)),
      keep: (commit) =>
        Effect.sync(
          () =>
            isUp &&
            (
              commit.devices.forEach(save),
              commit.positions.forEach((cursor, source) => positions.push({ source, cursor }))
            )
        )
    }
  })
  return { layer, positions, saved, crash: () => (isUp = false) }
}

const faultyKeeper = (faults) =>
  Layer.succeed(Keeper.Keeper, {
    unfinished: Effect.succeed([]),
    load: () => Effect.succeed(null),
    keep: () => Effect.void,
    ...faults
  })

it.effect("fires early at once, and closes the window by timer", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open()
    yield* live.submit([Rows.foreground(T, "mail")])
    yield* pass(10 * second - 1)
    expect(trace.decisions.map(({ firing }) => firing)).toEqual(["early"])
    yield* pass(1)
    expect(trace.decisions.map(({ firing }) => firing)).toEqual(["early", "final"])
    yield* pass(hour)
    expect(trace.decisions).toHaveLength(2)
  })
)

it.effect("answers each batch with its counts", () =>
  Effect.gen(function* () {
    const { live } = yield* open()
    const row = { ...Rows.foreground(T, "mail"), eventId: "a" }
    const rows = [row, row, "{", { rawEvent: null }, envelope(row, { device_id: "__proto__" })]
    expect(yield* live.submit(rows)).toMatchObject({
      accepted: 2,
      repeated: 1,
      rejected: 1,
      skipped: 1,
      errors: [{ kind: "invalid_json" }]
    })
  })
)

it.effect.each([
  { what: "cloud", layer: () => cloud(new ScriptedBackend(Effect.never)) },
  {
    what: "executor",
    layer: () =>
      new RecordingExecutor({
        execute: ({ action_type }) => (action_type === "ReleaseMemory" ? Effect.never : Effect.void)
      }).layer
  },
  {
    what: "local backend",
    layer: () => local({ decide: ({ trigger }) => (trigger === "foreground" ? answer() : Effect.never) })
  }
])("a hanging $what delays no early firing", ({ layer }) =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(layer())
    yield* live.submit([Rows.notification(T, "chat", complex)])
    yield* pass(10 * second)
    yield* live.submit([Rows.system(T + 10 * second, { battery_pct: 5 })])
    yield* live.submit([Rows.foreground(T + 10 * second, "mail")])
    yield* live.submit([envelope(Rows.foreground(T + 10 * second, "mail"), { device_id: "tablet" })])
    yield* pass()
    expect(
      earlies(trace)
        .filter(({ trigger }) => trigger === "foreground")
        .map(({ device_id }) => device_id)
    ).toEqual(["local", "tablet"])
    // Of five firings, one at least still hangs.
    expect(trace.decisions.length).toBeLessThan(5)
  })
)

it.effect("acts on the newest trigger of a batch only", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(keepWhatIsOnScreen)
    yield* live.submit([
      Rows.foreground(T - 2, "mail"),
      Rows.foreground(T - 1, "maps"),
      Rows.foreground(T, "maps"),
      Rows.system(T)
    ])
    expect(fates(trace)).toEqual(["superseded", "Completed"])
  })
)

it.effect.each([
  { ahead: -minute, offset: 0, fate: "Completed" },
  { ahead: -minute - 1, offset: 0, fate: "stale" },
  { ahead: minute + 1, offset: 0, fate: "stale" },
  { ahead: hour, offset: hour, fate: "Completed" },
  { ahead: -hour, offset: NaN, fate: "stale" }
])("acts only within a minute of now, by the source's clock (%#)", ({ ahead, fate, offset }) =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(keepWhatIsOnScreen)
    yield* live.submit([Rows.foreground(T + ahead, "mail")], { clockOffsetMs: offset })
    expect(fates(trace)).toEqual([fate])
  })
)

it.effect("keeps Executing before an action starts", () =>
  Effect.gen(function* () {
    const { layer, saved } = store()
    const seen = []
    const executor = new RecordingExecutor({
      execute: () => Effect.sync(() => seen.push(JSON.parse(saved.get("local")).unsettled[0].decision.actions[0].state))
    })
    const { live } = yield* open(keepWhatIsOnScreen, executor.layer, layer)
    yield* live.submit([Rows.foreground(T, "mail")])
    yield* pass()
    expect(seen).toEqual(["Executing"])
  })
)

it.effect("when it is stopped, compensates a running action and traces the open window", () =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({ execute: () => Effect.never })
    const trace = yield* Effect.gen(function* () {
      const { live, trace } = yield* open(keepWhatIsOnScreen, executor.layer)
      yield* live.submit([Rows.foreground(T, "mail")])
      yield* pass()
      return trace
    }).pipe(Effect.scoped)
    expect(executor.compensated).toMatchObject([{ target: "pkg:mail" }])
    expect(actions(trace)).toMatchObject([{ state: "RolledBack", error: "cancelled" }])
    expect(finals(trace)).toMatchObject([{ events: [{ app: "mail" }] }])
  })
)

it.effect.each(["state", "journal"])(
  "after a crash, resumes from its %s: traces without acting, and compensates what was cut off",
  (keeps) =>
    Effect.gen(function* () {
      const { crash, layer, positions } = store(keeps)
      const first = { ...Rows.notification(T, "chat", complex), eventId: "first" }
      const position = { source: "file", cursor: "12" }
      const proposing = local({
        decide: ({ trigger }) => (trigger === "low_battery" ? answer(intent("KeepAlive", "self")) : answer())
      })
      yield* Effect.gen(function* () {
        const hanging = new RecordingExecutor({
          execute: ({ action_type }) => (action_type === "KeepAlive" ? Effect.never : Effect.void)
        })
        const { live } = yield* open(layer, proposing, hanging.layer, cloud(new ScriptedBackend(Effect.never)))
        yield* live.submit([first], { position })
        yield* pass(10 * second)
        yield* live.submit([
          Rows.system(T + 10 * second, { battery_pct: 5 }),
          Rows.screen(T + 10 * second, "KeyguardShown")
        ])
        yield* pass()
        crash()
      }).pipe(Effect.scoped)

      const executor = new RecordingExecutor()
      const { live, trace } = yield* open(layer, proposing, executor.layer, cloud(new ScriptedBackend(Effect.never)))
      yield* pass()
      expect(finals(trace).map(({ events, route_reason }) => `${route_reason} ${events.length}`)).toEqual([
        "recovered 1",
        "recovered 2"
      ])
      expect(actions(trace).filter(({ denial_reason }) => denial_reason === null)).toMatchObject([
        { action_type: "ReleaseMemory", state: "Completed" },
        { action_type: "KeepAlive", state: "RolledBack", error: "cancelled" }
      ])
      expect([executor.executed.length, executor.compensated.length, positions]).toEqual([0, 1, [position]])
      expect(yield* live.submit([first])).toMatchObject({ repeated: 1 })
    })
)

it.effect.each([
  { how: "fails", keep: () => Effect.fail(new Keeper.KeeperError({ message: "full" })) },
  { how: "throws", keep: () => JSON.parse("{") },
  { how: "hangs", keep: ({ devices }) => (devices.size > 0 ? Effect.never : Effect.void) }
])("when the keeper $how, goes on deciding but neither acknowledges nor acts", ({ keep }) =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor()
    let isBroken = true
    const keeper = faultyKeeper({ keep: (commit) => (isBroken ? keep(commit) : Effect.void) })
    const { live, trace } = yield* open(keepWhatIsOnScreen, executor.layer, keeper, quietLogs)
    const submitting = yield* Effect.forkChild(Effect.flip(live.submit([Rows.foreground(T, "mail")])))
    yield* pass()
    yield* pass(2 * minute)
    isBroken = false
    yield* pass(minute)
    expect((yield* Fiber.join(submitting))._tag).toBe("KeeperError")
    expect(actions(trace)).toMatchObject([{ state: "Failed", error: "not_recorded" }])
    expect([finals(trace).length, executor.executed]).toEqual([1, []])
  })
)

it.effect("tries a failing keeper again after the clock is set back", () =>
  Effect.gen(function* () {
    let isBroken = false
    const keep = () => (isBroken ? Effect.fail(new Keeper.KeeperError({ message: "full" })) : Effect.void)
    const { live } = yield* open(faultyKeeper({ keep }), quietLogs)
    isBroken = true
    yield* Effect.flip(live.submit(Array.from({ length: 2000 }, (_, index) => Rows.system(T + index))))
    isBroken = false
    yield* TestClock.setTime(T - hour)
    expect(yield* live.submit([Rows.system(T - hour)])).toMatchObject({ accepted: 1 })
  })
)

it.effect("refuses a batch whole, and says so, when a device cannot be loaded", () =>
  Effect.gen(function* () {
    const load = (id) => (id === "tablet" ? Effect.die("corrupt") : Effect.succeed(null))
    const { live, trace } = yield* open(faultyKeeper({ load }), quietLogs)
    const row = Rows.foreground(T, "mail")
    yield* Effect.flip(live.submit([row, envelope(row, { device_id: "tablet" })]))
    yield* pass()
    expect(trace.records).toMatchObject([{ kind: "state_unavailable", device_id: "tablet" }])
  })
)

it.effect("goes on deciding when the trace fails", () =>
  Effect.gen(function* () {
    const decisions = yield* Pipeline.live(Stream.make(Rows.foreground(0, "mail"))).pipe(
      Stream.runCollect,
      Effect.provideService(Trace.Trace, { write: () => Effect.fail(new Trace.TraceError({ message: "full" })) }),
      Effect.provide(quietLogs)
    )
    expect(decisions.map(({ firing }) => firing)).toEqual(["early", "final"])
  })
)

it.effect("loses nothing when a caller stops waiting for its batch", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(
      faultyKeeper({ keep: ({ records }) => Effect.sleep(records.length > 0 ? 100 : 0) })
    )
    yield* Effect.forkChild(
      Effect.timeoutOption(live.submit([Rows.foreground(T - minute, "mail"), Rows.foreground(T, "maps")]), 50)
    )
    yield* pass(minute)
    yield* pass(minute)
    expect(finals(trace).flatMap(({ events }) => events)).toHaveLength(2)
  })
)

it.effect("saves an early firing for the newest trigger of a burst", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open()
    yield* live.submit([...Array(12).fill(Rows.notification(T, "chat", "hi")), Rows.system(T, { battery_pct: 5 })])
    expect(earlies(trace).map(({ trigger }) => trigger)).toEqual([...Array(7).fill("notification"), "low_battery"])
  })
)

it.effect("gives no place to a device that is only reviewed, and takes nothing once finished", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(settings({ max_devices: 1 }))
    const row = Rows.foreground(T, "mail")
    yield* live.review("ghost", "ghost-1.0.0", true)
    expect(yield* live.submit([row, envelope(row, { device_id: "other" })], { device: "tablet" })).toMatchObject({
      accepted: 1,
      rejected: 1
    })
    yield* live.finish
    expect((yield* Effect.flip(live.submit([row]))).message).toContain("finished")
    expect(finals(trace)).toMatchObject([{ device_id: "tablet" }])
  })
)

it.effect("flushes its last window before it fails with its source", () =>
  Effect.gen(function* () {
    const seen = []
    const rows = Stream.concat(Stream.make(Rows.foreground(0, "mail")), Stream.fail("unplugged"))
    const error = yield* Effect.flip(
      Stream.runForEach(Pipeline.live(rows), ({ firing }) => Effect.sync(() => seen.push(firing)))
    )
    expect([seen, error]).toEqual([["early", "final"], "unplugged"])
  })
)

it.effect("stops reading its source while nobody reads the decisions", () =>
  Effect.gen(function* () {
    let read = 0
    const rows = Stream.map(
      Stream.iterate(0, (count) => count + 1),
      (count) => Rows.screen((read = count) * minute, "KeyguardShown")
    )
    yield* Effect.forkScoped(Stream.runForEach(Pipeline.live(rows), () => Effect.never))
    for (let turn = 0; turn < 50; turn++) yield* pass()
    expect(read).toBeGreaterThan(1000)
    expect(read).toBeLessThan(2100)
  })
)
