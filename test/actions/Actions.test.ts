import { expect, it } from "@effect/vitest"
import { Arbitrary, Effect, Fiber, Layer } from "effect"
import { RecordingExecutor, Rows, ScriptedBackend } from "../../layers/testing.ts"
import { Executor, Policy } from "../../src/index.ts"
import { answers, oneOf, recording } from "../arbitraries.ts"
import {
  actions,
  answer,
  cloud,
  complex,
  earlies,
  finals,
  hour,
  intent,
  local,
  minute,
  open,
  pass,
  replay,
  second,
  seeded,
  settings,
  T
} from "../support.ts"

const error = (retryable) => Effect.fail(new Executor.ExecutorError({ reason: "unavailable", retryable }))
const judged = ["Proposed", "Validated", "Authorized"]
const tried = (end) => [...judged, "Executing", end]

const inTurn = (...replies) => {
  let calls = 0
  return () => replies[Math.min(calls++, replies.length - 1)]
}

const patiently = Effect.fnUntraced(function* (effect) {
  const running = yield* Effect.forkChild(effect)
  while (running.pollUnsafe() === undefined) yield* pass(hour)
  return yield* Fiber.join(running)
})

it.effect.each([
  { name: "succeeds", replies: [Effect.void], states: tried("Completed"), record: {} },
  {
    name: "fails for good",
    replies: [error(false)],
    states: tried("Failed"),
    record: { error: "unavailable", compensated: true }
  },
  { name: "dies", replies: [Effect.die("boom")], states: tried("Failed"), record: { error: "defect" } },
  {
    name: "hangs",
    replies: [Effect.never],
    states: tried("RolledBack"),
    record: { error: "timeout", latency_us: 10e6 }
  },
  {
    name: "fails once",
    replies: [error(true), Effect.void],
    states: [...tried("Failed"), ...tried("Completed")],
    record: { retries: 1 }
  },
  {
    name: "hangs once, and is idempotent",
    idempotent: true,
    replies: [Effect.never, Effect.void],
    states: [...tried("RolledBack"), ...tried("Completed")],
    record: { retries: 1 }
  },
  {
    name: "keeps failing",
    replies: [error(true)],
    states: Array(3).fill(tried("Failed")).flat(),
    record: { retries: 2, dead_letter: true }
  },
  { name: "fails at Medium risk", risk: "Medium", replies: [error(true)], states: tried("Failed"), record: {} },
  {
    name: "fails, and its compensation hangs",
    replies: [error(true)],
    compensate: () => Effect.never,
    states: tried("Failed"),
    record: { compensated: false }
  }
])("an action that $name", ({ compensate, idempotent, record, replies, risk = "Low", states }) =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({
      execute: inTurn(...replies),
      compensate,
      support: () => ({ can: "run", risk, idempotent })
    })
    const trace = yield* patiently(
      replay([Rows.system(T, { battery_pct: 5 })], executor.layer, settings({ policy: { max_auto_risk: "Medium" } }))
    )
    const [decision] = earlies(trace)
    expect(decision.actions).toMatchObject([{ states, state: states.at(-1), ...record }])
    expect(decision.actions[0].simulated).toBeUndefined()
    expect(decision.outcome).toBe(states.at(-1) === "Completed" ? "effective" : "no_effective_action")
    const failures = states.filter((state) => state === "Failed" || state === "RolledBack").length
    expect(executor.compensated).toHaveLength(failures)
    expect(
      trace.errors.filter(({ kind, stage }) => stage === "executor" && kind !== "compensation_failed")
    ).toHaveLength(failures)
  })
)

it.effect("runs actions by urgency, and past one that fails", () =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({ execute: inTurn(error(false), Effect.void) })
    const intents = [
      intent("KeepAlive", "self", { urgency: "Deferred" }),
      intent("PreWarmProcess", "self", { urgency: "IdleTime" }),
      intent("ReleaseMemory", "self")
    ]
    const trace = yield* replay(
      [Rows.foreground(T, "mail")],
      executor.layer,
      local(new ScriptedBackend(answer(...intents)))
    )
    expect(executor.executed.map(({ action_id, action_type }) => `${action_id} ${action_type}`)).toEqual([
      "local-1.0.0 ReleaseMemory",
      "local-1.0.1 PreWarmProcess",
      "local-1.0.2 KeepAlive"
    ])
    expect(actions(trace).map(({ state }) => state)).toEqual(["Failed", "Completed", "Completed"])
  })
)

it.effect("sends a retry through the policy again", () =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({ execute: () => Effect.delay(error(true), second) })
    const { live, trace } = yield* open(
      executor.layer,
      local(new ScriptedBackend(answer(intent("ReleaseMemory", "pkg:chat")), answer()))
    )
    yield* live.submit([Rows.notification(T, "chat", "hi")])
    yield* live.submit([Rows.foreground(T, "chat")])
    yield* pass(2 * second)
    expect(actions(trace)).toMatchObject([{ retries: 1, denial_reason: "foreground_app" }])
    expect(executor.executed).toHaveLength(1)
  })
)

it.effect.each([
  { fate: "Completed", steps: [true, true] },
  { fate: "approval_refused", steps: [false, true] },
  { fate: "approval_expired", steps: [10 * minute, true] }
])("a Medium-risk action waits for a person, and ends as $fate", ({ fate, steps }) =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor()
    const { live, trace } = yield* open(
      executor.layer,
      cloud(new ScriptedBackend(answer(intent("KeepAlive", "pkg:chat", { risk_level: "Medium" }))))
    )
    yield* live.submit([Rows.notification(T, "chat", complex)])
    yield* pass(10 * second)
    expect(executor.executed).toEqual([])
    for (const step of steps)
      yield* typeof step === "number" ? pass(step) : Effect.andThen(live.review("local", "local-1.1.0", step), pass())
    const [asked, ended, ...more] = finals(trace)
    expect(asked).toMatchObject({ outcome: "awaiting_approval", actions: [{ state: "AwaitingApproval" }] })
    expect([ended.position, ended.actions[0].denial_reason ?? ended.actions[0].state, more]).toEqual([
      asked.position,
      fate,
      []
    ])
    expect(executor.executed).toHaveLength(fate === "Completed" ? 1 : 0)
  })
)

// Written out apart from the machine's own table, so that a change to that table fails here.
const allowed = new Set(
  `Proposed>Validated Validated>Authorized Validated>Failed Authorized>Executing Authorized>Failed Authorized>AwaitingApproval
   AwaitingApproval>Executing AwaitingApproval>Failed Executing>Completed Executing>Failed Executing>RolledBack Failed>Proposed RolledBack>Proposed`.split(
    /\s+/
  )
)

it.effect.prop(
  "whatever backends and executors do, only the table's transitions occur and nothing runs unauthorized",
  [
    recording,
    answers,
    Arbitrary.array(oneOf(Effect.void, Effect.void, error(true), error(false), Effect.die("boom"), Effect.never), {
      minLength: 5
    }),
    oneOf("Low", "Low", "Medium", "High")
  ],
  ([rows, batches, results, risk]) =>
    Effect.gen(function* () {
      let [asked, run] = [0, 0]
      const backend = { decide: () => Effect.succeed(batches[asked++ % batches.length]) }
      const standard = yield* Policy.make
      const approvals = []
      const judge = (proposal, device) => {
        const verdict = standard.judge(proposal, device)
        if (verdict === "approve" && proposal.action.action_type !== "NoOp")
          approvals.push(`${device.device_id} ${proposal.action.action_type} ${proposal.action.target}`)
        return verdict
      }
      const support = ({ action_type }) => ({
        can: "run",
        risk: action_type === "KeepAlive" ? risk : "Low",
        idempotent: true
      })
      const executor = new RecordingExecutor({ support, execute: () => results[run++ % results.length] })
      const trace = yield* patiently(
        replay(rows, cloud(backend), local(backend), executor.layer, Layer.succeed(Policy.Policy, { judge }))
      )

      expect(executor.executed.map((action) => `${action.device_id} ${action.action_type} ${action.target}`)).toEqual(
        approvals
      )
      expect(
        executor.executed.filter(
          (action) => action.risk !== "Low" || /stranger|passwd|launcher|set:/.test(action.target)
        )
      ).toEqual([])
      for (const { action_id, action_type, state, states } of actions(trace)) {
        expect(
          states
            .slice(1)
            .map((to, index) => `${states[index]}>${to}`)
            .filter((step) => !allowed.has(step))
        ).toEqual([])
        expect([states[0], states.at(-1)]).toEqual(["Proposed", state])
        expect(["Completed", "Failed", "RolledBack"]).toContain(state)
        const starts = action_type === "NoOp" ? 0 : states.filter((each) => each === "Executing").length
        expect(executor.executed.filter((action) => action.action_id === action_id)).toHaveLength(starts)
        expect(starts).toBeLessThanOrEqual(3)
      }
    }),
  seeded(40)
)

it.effect("compensates an action when its replay is interrupted", () =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({ execute: () => Effect.never })
    const running = yield* Effect.forkChild(replay([Rows.system(T, { battery_pct: 5 })], executor.layer))
    yield* pass()
    yield* Fiber.interrupt(running)
    expect(executor.compensated).toMatchObject([{ target: "self" }])
  })
)

it.effect("proposes ever more rarely what the executor cannot do", () =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({ support: () => ({ can: "nothing", why: "no rights" }) })
    const rows = Array.from({ length: 240 }, (_, index) =>
      Rows.foreground(T + index * 30 * second, index % 2 ? "mail" : "maps")
    )
    const denied = actions(yield* replay(rows, executor.layer)).filter(({ target }) => target === "pkg:mail")
    expect(denied.length).toBeGreaterThan(3)
    expect(denied.length).toBeLessThan(10)
    expect(denied[0]).toMatchObject({ denial_reason: "unsupported", detail: "no rights" })
  })
)
