import { expect, it } from "@effect/vitest"
import { Effect, Layer, Schema, Stream } from "effect"
import { RecordingExecutor, Rows, ScriptedBackend } from "../layers/testing.ts"
import { TraceRecord } from "../schema/index.ts"
import { Step } from "../src/device/Step.ts"
import { CloudLlm, DeviceState, Habits, Lines } from "../src/index.ts"
import * as Intake from "../src/ingress/Intake.ts"
import * as Stages from "../src/Stages.ts"
import { answers, oneOf, recording } from "./arbitraries.ts"
import { cloud, complex, finals, minute, replay, seeded, T, withoutLatency } from "./support.ts"

const asBytes = (rows, lineEnd, size) => {
  const bytes = Buffer.from(rows.map((row) => JSON.stringify(row)).join(lineEnd))
  return Lines.split(
    Stream.fromArrays(
      ...Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => [
        bytes.subarray(index * size, (index + 1) * size)
      ])
    )
  )
}

/** A cloud and an executor that need a fiber, so that firings are in flight between inputs. */
const slowParts = (batches) => [
  cloud({ decide: ({ at_ms }) => Effect.sync(() => batches[at_ms % batches.length]) }),
  new RecordingExecutor().layer
]

it.effect.prop(
  "gives the same trace however the input is chunked",
  [recording, answers, oneOf(7, 100, 1000), oneOf("\n", "\r\n")],
  ([rows, batches, size, lineEnd]) =>
    Effect.gen(function* () {
      const whole = yield* replay(rows, ...slowParts(batches))
      const cut = yield* replay(asBytes(rows, lineEnd, size), ...slowParts(batches))
      expect([withoutLatency(cut.records), cut.totals]).toEqual([withoutLatency(whole.records), whole.totals])
    }),
  seeded(25)
)

it.effect.prop(
  "traces each event once, in records that match their schema",
  [recording, answers],
  ([rows, batches]) =>
    Effect.gen(function* () {
      const trace = yield* replay(rows, ...slowParts(batches))
      expect(finals(trace).flatMap(({ events }) => events)).toHaveLength(trace.totals.events_ingested)
      expect([finals(trace).length, rows.length]).toEqual([trace.totals.windows_closed, trace.totals.lines_total])
      expect(Schema.decodeUnknownSync(Schema.Array(TraceRecord))(trace.records, { onExcessProperty: "error" })).toEqual(
        trace.records
      )
    }),
  seeded(25)
)

it.effect.prop(
  "gives the same trace when the state is encoded and decoded after every input, work in flight included",
  [recording, answers],
  ([rows, batches]) =>
    Effect.gen(function* () {
      const expected = yield* replay(rows, ...slowParts(batches))
      const records = []
      yield* Effect.gen(function* () {
        const step = yield* Step
        const [saved, agenda] = [new Map(), []]
        const outbox = {
          record: (record) => records.push(record),
          ask: (work) => agenda.push(work),
          act: (acts) => agenda.push(...acts.map(({ run }) => run))
        }
        const load = (id) =>
          saved.has(id) ? Schema.decodeSync(DeviceState.Json)(saved.get(id)) : DeviceState.initial(id)
        const apply = Effect.fnUntraced(function* (id, input) {
          const device = load(id)
          step.apply({ device, nowMs: null, outbox }, input)
          saved.set(id, Schema.encodeSync(DeviceState.Json)(device))
          if (agenda.length > 0) yield* apply(id, yield* agenda.shift())
        })
        for (const arrival of (yield* Intake.make())(rows).items.filter(Intake.isArrival)) {
          if (step.closes(load(arrival.device_id), arrival)) yield* apply(arrival.device_id, { _tag: "Flush" })
          yield* apply(arrival.device_id, { _tag: "Events", arrivals: [arrival], clock_offset_ms: 0 })
        }
        for (const id of saved.keys()) yield* apply(id, { _tag: "Flush" })
      }).pipe(Effect.provide(Stages.layer), Effect.provide(slowParts(batches)))
      expect(withoutLatency(records)).toEqual(withoutLatency(expected.decisions))
    }),
  seeded(15)
)

it.effect("decides a window before it learns the event that closes it, even after a slow failure", () =>
  Effect.gen(function* () {
    const rows = [
      ...["mail", "maps", "mail"].map((app, index) => Rows.foreground(T + index * minute, app)),
      Rows.notification(T + 3 * minute, "chat", complex)
    ]
    const failing = cloud(
      new ScriptedBackend(
        Effect.andThen(Effect.yieldNow, Effect.fail(new CloudLlm.CloudLlmError({ reason: "nonsense" })))
      )
    )
    const [cut, whole] = [
      yield* replay(rows, failing),
      yield* replay([...rows, Rows.foreground(T + 4 * minute, "docs")], failing)
    ]
    expect(finals(cut)[3].forecast.length).toBeGreaterThan(0)
    expect(finals(whole)[3].forecast).toEqual(finals(cut)[3].forecast)
  })
)

it.effect("goes on when the learner throws", () =>
  Effect.gen(function* () {
    const broken = Layer.succeed(Habits.Habits, { learn: () => JSON.parse("{"), outlook: () => JSON.parse("{") })
    const trace = yield* replay([Rows.foreground(T, "mail")], broken)
    expect(trace.decisions.map(({ route }) => route)).toEqual(["RuleBased", "RuleBased"])
    expect(trace.errors).toMatchObject([
      { kind: "defect", backend: "LocalEvaluator" },
      { kind: "defect", backend: "LocalEvaluator" }
    ])
  })
)
