import { expect, it } from "@effect/vitest"
import { Effect, Layer, Tracer } from "effect"
import * as NdjsonTrace from "../../layers/trace/NdjsonTrace.ts"
import { RecordingExecutor, Rows, ScriptedBackend } from "../../layers/testing.ts"
import { cloud, complex, finals, open, pass, replay, second, settings, T } from "../support.ts"

const ownTracer = () => {
  const spans = []
  const tracer = Tracer.make({ span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] })
  const pathOf = (span) => (span.parent._tag === "Some" ? `${pathOf(span.parent.value)} > ${span.name}` : span.name)
  return {
    spans,
    layer: Layer.succeed(Tracer.Tracer, tracer),
    of: (id) => spans.filter(({ traceId }) => traceId === id),
    pathOf
  }
}

it.effect("gives an embedder's tracer one trace for each firing, linked to what sent its rows", () =>
  Effect.gen(function* () {
    const { layer, of, pathOf, spans } = ownTracer()
    const { live, trace } = yield* open(
      layer,
      new RecordingExecutor().layer,
      cloud(new ScriptedBackend(Effect.die("down")))
    )
    const link = Tracer.externalSpan({ traceId: "a".repeat(32), spanId: "b".repeat(16) })
    yield* live.submit([Rows.notification(T, "chat", complex), Rows.system(T, { battery_pct: 5 })], { link })
    yield* pass(10 * second)
    const [, battery, final] = trace.decisions.map(({ trace_id }) => of(trace_id))
    expect(battery.map(pathOf)).toEqual(
      [
        "",
        " > Collecting",
        " > Sanitizing",
        " > Aggregating",
        " > Inferring",
        " > Inferring > LocalEvaluator",
        " > Evaluating",
        " > Executing",
        " > Executing > ReleaseMemory",
        " > Recording"
      ].map((path) => `dipecs.firing${path}`)
    )
    expect(final.find(({ name }) => name === "CloudLlm").attributes.get("error.type")).toBe("defect")
    for (const [root] of [battery, final]) expect(root.links.map(({ span }) => span)).toEqual([link])
    expect(spans.filter(({ status }) => status._tag !== "Ended" || status.endTime < status.startTime)).toEqual([])
  })
)

it.effect.each([false, true])("names apps only when asked to: %s", (app_names) =>
  Effect.gen(function* () {
    const { layer, spans } = ownTracer()
    yield* replay(
      ["mail", "maps", "mail", "maps"].map((app, index) => Rows.foreground(T + index * second, app)),
      layer,
      settings({ telemetry: { app_names } })
    )
    expect(/mail|maps/.test(JSON.stringify(spans.map(({ attributes, name }) => [name, ...attributes])))).toBe(app_names)
  })
)

it.effect("keeps the trace id out of the audit hash, and has none while nobody traces", () =>
  Effect.gen(function* () {
    const rows = [Rows.foreground(T, "mail")]
    const [plain, traced] = [yield* replay(rows), yield* replay(rows, ownTracer().layer)]
    const hashOf = ({ records, totals }, ndjson = NdjsonTrace.make(() => Effect.void)) =>
      Effect.andThen(ndjson.write(records), ndjson.end(totals))
    expect([finals(plain)[0].trace_id, finals(traced)[0].trace_id]).toEqual([
      undefined,
      expect.stringMatching(/^\w{32}$/)
    ])
    expect(yield* hashOf(traced)).toEqual(yield* hashOf(plain))
  })
)
