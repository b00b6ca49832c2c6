import { Effect, Layer, Stream } from "effect"
import { TestClock } from "effect/testing"
import { MemoryTrace } from "../layers/testing.ts"
import { CloudLlm, LocalEvaluator, Pipeline, RuleBased, Settings } from "../src/index.ts"

export const T = Date.UTC(2026, 2, 3, 9)
export const second = 1000
export const minute = 60 * second
export const hour = 60 * minute

export const seeded = (runs) => ({ arbitrary: { seed: "dipecs", runs } })

/** Replays rows, and returns the trace. */
export const replay = (rows, ...layers) =>
  Effect.suspend(() => {
    const trace = new MemoryTrace()
    return Pipeline.replay(Stream.isStream(rows) ? rows : Stream.fromArray(rows)).pipe(
      Stream.runDrain,
      Effect.provide([trace.layer, ...layers]),
      Effect.as(trace)
    )
  })

/** Lets forked work run, and moves the test clock. */
export const pass = (ms = 0) =>
  Effect.gen(function* () {
    for (let turn = 0; turn < 20; turn++) yield* Effect.yieldNow
    yield* TestClock.adjust(ms)
    for (let turn = 0; turn < 20; turn++) yield* Effect.yieldNow
  })

/** Opens a live pipeline at time T. */
export const open = Effect.fnUntraced(function* (...layers) {
  yield* TestClock.setTime(T)
  const trace = new MemoryTrace()
  const live = yield* Effect.provideContext(Pipeline.open, yield* Layer.build(Layer.mergeAll(trace.layer, ...layers)))
  yield* Effect.forkScoped(Stream.runDrain(live.decisions))
  return { live, trace }
})

export const finals = (trace) => trace.decisions.filter(({ firing }) => firing === "final")
export const earlies = (trace) => trace.decisions.filter(({ firing }) => firing === "early")
export const actions = (trace) => trace.decisions.flatMap((decision) => decision.actions)
export const fates = (trace) => actions(trace).map(({ denial_reason, state }) => denial_reason ?? state)

export const withoutLatency = (value) =>
  JSON.parse(JSON.stringify(value, (key, field) => (key === "latency_us" ? undefined : field)))

export const intent = (action_type, target, more = {}) => ({
  intent_type: "OpenApp",
  app: null,
  confidence: 0.9,
  risk_level: "Low",
  reasons: [],
  suggested_actions: [{ action_type, target, urgency: more.urgency ?? "Immediate" }],
  ...more
})

export const answer = (...intents) => Effect.succeed({ intents })

export const cloud = (backend) => Layer.succeed(CloudLlm.CloudLlm, backend)
export const local = (backend) => Layer.succeed(LocalEvaluator.LocalEvaluator, backend)
export const rules = (backend) => Layer.succeed(RuleBased.RuleBased, backend)
export const settings = Settings.layer

/** A notification text that is routed to the cloud. */
export const complex = "Sent you a file: plan.pdf"

export const envelope = (row, more = {}) => ({
  schema_version: "dipecs.collector.v1",
  source: "test",
  source_tier: "Daemon",
  captured_at_ms: T,
  raw_event: row.rawEvent,
  ...more
})
