import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { Rows, ScriptedBackend } from "../../layers/testing.ts"
import { CloudLlm, LocalEvaluator, RuleBased } from "../../src/index.ts"
import {
  answer,
  cloud,
  complex,
  earlies,
  envelope,
  finals,
  intent,
  local,
  minute,
  open,
  pass,
  replay,
  rules,
  second,
  settings,
  T
} from "../support.ts"

const story = ({ attempts }) => attempts.map(({ backend, error, outcome }) => `${backend} ${error ?? outcome}`)
const cloudError = (reason, more) => Effect.fail(new CloudLlm.CloudLlmError({ reason, ...more }))
const noEarly = settings({ early_firings: false })

/** Sends a window that enters the chain at the cloud, and waits until it has closed. */
const closeWindow = Effect.fnUntraced(function* (live) {
  yield* live.submit([Rows.notification(yield* Effect.clockWith((clock) => clock.currentTimeMillis), "chat", complex)])
  yield* pass(10 * second)
})

const backends = [
  { name: "CloudLlm", provide: cloud, Error: CloudLlm.CloudLlmError, next: "LocalEvaluator" },
  { name: "LocalEvaluator", provide: local, Error: LocalEvaluator.LocalEvaluatorError, next: "RuleBased" },
  { name: "RuleBased", provide: rules, Error: RuleBased.RuleBasedError, next: "FallbackNoOp" }
]

const faults = {
  fails: [(Error) => Effect.fail(new Error({ reason: "unauthorized" })), "unauthorized"],
  hangs: [() => Effect.never, "timeout"],
  "answers nonsense": [() => Effect.succeed({ intents: "many" }), "nonsense"],
  "answers nothing": [() => Effect.void, "nonsense"],
  "proposes 1,000 actions": [() => answer(...Array.from({ length: 1000 }, () => intent("NoOp", null))), "nonsense"],
  dies: [() => Effect.die("boom"), "defect"],
  "interrupts itself": [() => Effect.interrupt, "defect"],
  "fails with a foreign error": [() => Effect.fail("odd"), "defect"],
  "returns no effect": [() => undefined, "defect"],
  throws: [() => JSON.parse("{"), "defect"]
}

describe.each(backends)("$name", ({ Error, name, next, provide }) => {
  const above = backends.slice(
    0,
    backends.findIndex((backend) => backend.name === name)
  )

  for (const [fault, [reply, kind]] of Object.entries(faults)) {
    it.effect(`${fault}, and ${next} answers`, () =>
      Effect.gen(function* () {
        const { live, trace } = yield* open(
          noEarly,
          ...above.map((backend) => backend.provide(new ScriptedBackend(Effect.die("down")))),
          provide({ decide: () => reply(Error) })
        )
        yield* closeWindow(live)
        yield* pass(21 * second)
        const [decision] = finals(trace)
        expect(decision.route).toBe(next)
        expect(story(decision).slice(above.length)).toEqual([`${name} ${kind}`, `${next} answered`])
        expect(trace.errors.at(-1)).toMatchObject({ stage: "router", kind, backend: name, window_id: "local-1" })
      })
    )
  }

  it.effect("is skipped after five failures, probed once after 30 s, and then trusted again", () =>
    Effect.gen(function* () {
      const failure = Effect.fail(new Error({ reason: "unauthorized" }))
      const backend = new ScriptedBackend(...Array.from({ length: 6 }, () => failure), answer())
      const down = above.map((other) => other.provide(new ScriptedBackend(Effect.die("down"))))
      const { live, trace } = yield* open(noEarly, ...down, provide(backend))
      for (let window = 0; window < 12; window++) yield* closeWindow(live)
      const outcomes = finals(trace).map(({ attempts }) => attempts.find((attempt) => attempt.backend === name).outcome)
      expect(outcomes.join(" ")).toBe(
        `${"failed ".repeat(5)}breaker_open breaker_open failed breaker_open breaker_open answered answered`
      )
    })
  )
})

it.effect("opens a breaker on the error rate too", () =>
  Effect.gen(function* () {
    let calls = 0
    const flaky = { decide: () => (calls++ % 2 ? answer() : Effect.die("flaky")) }
    const trace = yield* replay(
      Array.from({ length: 7 }, (_, index) => Rows.notification(T + index * second, "chat", "hi")),
      local(flaky)
    )
    expect(earlies(trace).map(({ attempts }) => attempts[0].outcome)).toEqual([
      "failed",
      "answered",
      "failed",
      "answered",
      "failed",
      "breaker_open",
      "breaker_open"
    ])
  })
)

it.effect("runs a local breaker on event time in a replay", () =>
  Effect.gen(function* () {
    const backend = new ScriptedBackend(...Array.from({ length: 5 }, () => Effect.die("down")), answer())
    const rows = [0, 1, 2, 3, 4, 5, 40].map((at) => Rows.foreground(T + at * second, `app${at}`))
    const trace = yield* replay(rows, local(backend))
    expect(
      earlies(trace)
        .slice(-2)
        .map(({ attempts }) => attempts[0].outcome)
    ).toEqual(["breaker_open", "answered"])
  })
)

it.effect("gives a local backend no deadline in a replay", () =>
  Effect.gen(function* () {
    const running = yield* Effect.forkChild(
      replay([Rows.foreground(T, "mail")], local(new ScriptedBackend(Effect.delay(answer(), minute))))
    )
    yield* pass(minute)
    expect(earlies(yield* Fiber.join(running))[0].attempts).toEqual([
      { backend: "LocalEvaluator", outcome: "answered", latency_us: 60e6 }
    ])
  })
)

it.effect.each([
  {
    replies: [cloudError("connection_lost"), cloudError("unavailable"), answer()],
    waitMs: 600,
    story: ["CloudLlm connection_lost", "CloudLlm unavailable", "CloudLlm answered"]
  },
  {
    replies: [cloudError("unavailable")],
    waitMs: 1500,
    story: [...Array(3).fill("CloudLlm unavailable"), "LocalEvaluator answered"]
  },
  {
    replies: [cloudError("rate_limited", { retry_after_ms: 7000 }), answer()],
    waitMs: 7000,
    story: ["CloudLlm rate_limited", "CloudLlm answered"]
  },
  {
    replies: [cloudError("connection_lost"), Effect.never],
    waitMs: 20_000,
    story: ["CloudLlm connection_lost", "CloudLlm timeout", "LocalEvaluator answered"]
  }
])("retries as the error says, within one deadline (%#)", (expected) =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(cloud(new ScriptedBackend(...expected.replies)))
    yield* closeWindow(live)
    yield* pass(expected.waitMs - 1)
    expect(finals(trace)).toEqual([])
    yield* pass(1)
    expect(finals(trace).map(story)).toEqual([expected.story])
  })
)

it.effect("moves on at once when the wait asked for is past the deadline", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(
      cloud(new ScriptedBackend(cloudError("rate_limited", { retry_after_ms: minute })))
    )
    yield* closeWindow(live)
    expect(finals(trace).map(story)).toEqual([["CloudLlm rate_limited", "LocalEvaluator answered"]])
  })
)

it.effect("moves on when no cloud slot is free", () =>
  Effect.gen(function* () {
    const { live, trace } = yield* open(
      cloud(new ScriptedBackend(Effect.never)),
      settings({ cloud_llm: { calls_in_flight: 1 } })
    )
    yield* closeWindow(live)
    yield* closeWindow(live)
    expect(finals(trace).map(story)).toEqual([["CloudLlm busy", "LocalEvaluator answered"]])
  })
)

it.effect("keeps an answer's unknown fields out of the trace", () =>
  Effect.gen(function* () {
    const chatty = Effect.succeed({
      intents: [intent("PrefetchFile", "https://prose.example", { note: "prose" })],
      forecast: [{ app: "chat", probability: 1, note: "prose" }]
    })
    const trace = yield* replay([Rows.notification(T, "chat", complex)], cloud(new ScriptedBackend(chatty)))
    expect(finals(trace)[0]).toMatchObject({ route: "CloudLlm", actions: [{ denial_reason: "invalid_target" }] })
    expect(JSON.stringify(trace.records)).not.toContain("prose")
  })
)

it.effect("closes a breaker that one device opened for a device that comes later", () =>
  Effect.gen(function* () {
    const backend = { decide: (_, { device_id }) => (device_id === "a" ? Effect.die("down") : answer()) }
    const rows = [0, 600, 601, 602, 603, 604, 605].map((at) =>
      envelope(Rows.notification(T + at * second, "chat", "hi"), { device_id: "a" })
    )
    const trace = yield* replay(
      [...rows, envelope(Rows.notification(T + 20 * minute, "chat", "hi"), { device_id: "b" })],
      local(backend)
    )
    expect(
      earlies(trace)
        .slice(-2)
        .map(({ attempts }) => attempts[0].outcome)
    ).toEqual(["breaker_open", "answered"])
  })
)

it.effect("stays local when routing throws", () =>
  Effect.gen(function* () {
    const trace = yield* replay(
      [Rows.notification(T, "chat", complex)],
      cloud({ availability: () => JSON.parse("{"), decide: () => answer() })
    )
    expect(finals(trace)).toMatchObject([{ route: "LocalEvaluator", route_reason: "router_failed" }])
  })
)

it.effect("keeps of a backend's note only what a call has", () =>
  Effect.gen(function* () {
    const call = { model: "m", server: "s", sent_ms: 1 }
    const decide = (_, note) => Effect.suspend(() => (note({ ...call, api_key: "hush" }), answer()))
    const trace = yield* replay([Rows.notification(T, "chat", complex)], noEarly, cloud({ decide }))
    expect(finals(trace)[0].attempts[0].call).toEqual(call)
  })
)
