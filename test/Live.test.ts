import { expect, it } from "@effect/vitest"
import { Effect, Layer, Logger, Schema, Stream } from "effect"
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
  T
} from "./support.ts"

const keepWhatIsOnScreen = local({
  decide: ({ trigger }, { conditions }) =>
    trigger ? answer(intent("KeepAlive", `pkg:${conditions.foreground}`)) : answer()
})
const quietLogs = Logger.layer([])

/** Keeps each device as JSON text, as a store would. */
const savingKeeper = (saved = new Map()) =>
  Layer.succeed(Keeper.Keeper, {
    load: (id) => Effect.sync(() => (saved.has(id) ? Schema.decodeSync(DeviceState.Json)(saved.get(id)) : null)),
    keep: ({ device }) => Effect.sync(() => saved.set(device.device_id, Schema.encodeSync(DeviceState.Json)(device)))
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
    expect(yield* live.submit(rows)).toEqual({ accepted: 2, repeated: 1, rejected: 1, skipped: 1 })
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
  { ahead: hour, offset: hour, fate: "Completed" }
])("acts only within a minute of now, by the source's clock (%#)", ({ ahead, fate, offset }) =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(keepWhatIsOnScreen)
    yield* live.submit([Rows.foreground(T + ahead, "mail")], offset)
    expect(fates(trace)).toEqual([fate])
  })
)

it.effect("keeps Executing before an action starts", () =>
  Effect.gen(function* () {
    const saved = new Map()
    const seen = []
    const executor = new RecordingExecutor({
      execute: () => Effect.sync(() => seen.push(JSON.parse(saved.get("local")).unsettled[0].decision.actions[0].state))
    })
    const { live } = yield* open(keepWhatIsOnScreen, executor.layer, savingKeeper(saved))
    yield* live.submit([Rows.foreground(T, "mail")])
    yield* pass()
    expect(seen).toEqual(["Executing"])
  })
)

it.effect("compensates a running action when it is stopped", () =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({ execute: () => Effect.never })
    yield* Effect.scoped(
      Effect.flatMap(open(keepWhatIsOnScreen, executor.layer), ({ live }) =>
        Effect.andThen(live.submit([Rows.foreground(T, "mail")]), pass())
      )
    )
    expect(executor.compensated).toMatchObject([{ target: "pkg:mail" }])
  })
)

it.effect("after a restart, traces what was open without acting, and compensates what was cut off", () =>
  Effect.gen(function* () {
    const keeper = savingKeeper()
    const first = { ...Rows.notification(T, "chat", complex), eventId: "first" }
    yield* Effect.gen(function* () {
      const hanging = new RecordingExecutor({ execute: () => Effect.never })
      const { live } = yield* open(keeper, hanging.layer, cloud(new ScriptedBackend(Effect.never)))
      yield* live.submit([first])
      yield* pass(10 * second)
      yield* live.submit([
        Rows.system(T + 10 * second, { battery_pct: 5 }),
        Rows.screen(T + 10 * second, "KeyguardShown")
      ])
    }).pipe(Effect.scoped)

    const executor = new RecordingExecutor()
    const { live, trace } = yield* open(keeper, executor.layer)
    expect(yield* live.submit([first])).toMatchObject({ repeated: 1 })
    yield* live.finish
    expect(finals(trace).map(({ events, route_reason }) => [route_reason, events.length])).toEqual([
      ["recovered", 1],
      ["recovered", 2]
    ])
    expect(actions(trace).filter(({ denial_reason }) => denial_reason === null)).toMatchObject([
      { state: "RolledBack", error: "cancelled" }
    ])
    expect([executor.executed.length, executor.compensated.length]).toEqual([0, 1])
  })
)

it.effect("goes on deciding when the trace and the keeper fail", () =>
  Effect.gen(function* () {
    const decisions = yield* Pipeline.live(Stream.make(Rows.foreground(0, "mail"))).pipe(
      Stream.runCollect,
      Effect.provideService(Trace.Trace, { write: () => Effect.fail(new Trace.TraceError({ message: "full" })) }),
      Effect.provideService(Keeper.Keeper, {
        load: () => Effect.succeed(null),
        keep: () => Effect.fail(new Keeper.KeeperError({ message: "full" }))
      }),
      Effect.provide(quietLogs)
    )
    expect(decisions.map(({ firing }) => firing)).toEqual(["early", "final"])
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
