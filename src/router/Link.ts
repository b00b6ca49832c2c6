/**
 * One backend as the chain calls it: inside a bound on calls in flight, a breaker, a deadline and
 * retries, in that order, and with its answer checked. Whatever the backend does, a link answers
 * with a batch or with null, and leaves an attempt for each try.
 */
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as CircuitBreaker from "effect/persistence/CircuitBreaker"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as Struct from "effect/Struct"
import type { Breaker } from "../../schema/Daemon.ts"
import { IntentBatch } from "../../schema/Intent.ts"
import { type Attempt, type BackendFailure, Call, type DecisionRoute } from "../../schema/Route.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import * as Backend from "../backends/Backend.ts"
import * as Decoder from "../Decoder.ts"
import * as Conditions from "../device/Conditions.ts"
import type { DeviceView } from "../device/DeviceState.ts"
import * as Eager from "../Eager.ts"
import { Settings } from "../Settings.ts"
import * as Stopwatch from "../Stopwatch.ts"

export interface Spec {
  readonly decide: (
    question: Question,
    note: (call: Call) => void
  ) => Effect.Effect<Backend.Answer, Backend.BackendError>
  readonly name: DecisionRoute
  /** A local backend's work depends on the events alone, so a replay keeps the wall clock away from it. */
  readonly isLocal: boolean
  /** For all tries of one firing together. */
  readonly deadlineMs: number
  readonly callsInFlight: number
  /** The wait before the first retry. It doubles. */
  readonly backoffMs: number
}

export interface Question {
  readonly context: StructuredContext
  readonly device: DeviceView
  readonly isLive: boolean
  readonly isHeld: boolean
  readonly attempts: Array<Attempt>
}

export interface Link {
  readonly route: DecisionRoute
  /** Returns an `Exit` when a healthy backend answers at once. */
  readonly ask: (question: Question) => Effect.Effect<IntentBatch | null>
  readonly breaker: Effect.Effect<Breaker["state"]>
}

/** How often a failure is tried again within a firing, and its first wait as a share of `backoffMs`. Others are not retried. */
const retries: Readonly<Partial<Record<BackendFailure, readonly [times: number, wait: number]>>> = {
  connection_lost: [2, 0.2],
  unavailable: [2, 1],
  rate_limited: [1, 1],
  other_dialect: [4, 0]
}

/** The breaker judges the last ten calls, from five on. */
const breaking = { size: 10, minimumCalls: 5 }
const breakerStates = { Closed: "closed", Open: "open", HalfOpen: "probing" } as const

const Failure = Schema.Struct(Backend.errorFields)
type Failure = typeof Failure.Type

const failureOf = (cause: Cause.Cause<unknown>): Failure =>
  Option.getOrElse(Option.filter(Cause.findErrorOption(cause), Schema.is(Failure)), () => ({ reason: "defect" }))

/** Whatever else a backend notes, such as its key, must not reach the trace. */
const forTrace = (made: Call, sentBefore: string | undefined): Call =>
  Struct.pick(made.request === sentBefore ? { ...made, request: undefined } : made, Struct.keys(Call.fields))

/** Retries as the failure's reason allows, and never waits past the deadline. */
const retrying = (
  { backoffMs, name }: Spec,
  { attempts }: Question,
  remainingMs: () => number
): Schedule.Schedule<unknown, Failure> => {
  const timesSeen = ({ reason }: Failure): number =>
    attempts.filter(({ backend, error }) => backend === name && error === reason).length
  return Schedule.forever.pipe(
    Schedule.setInputType<Failure>(),
    Schedule.modifyDelay(({ input }) =>
      Effect.succeed(
        Duration.millis(
          Math.max(
            backoffMs * (retries[input.reason]?.[1] ?? 0) * 2 ** (timesSeen(input) - 1),
            input.retry_after_ms ?? 0
          )
        )
      )
    ),
    Schedule.while(
      ({ duration, input }) =>
        timesSeen(input) <= (retries[input.reason]?.[0] ?? 0) && Duration.toMillis(duration) < remainingMs()
    )
  )
}

/** Tells the breaker event time in place of the wall clock's, so that it opens and closes alike in every replay. */
const stoppedAt = (clock: Clock.Clock, ms: number): Clock.Clock =>
  Object.assign(Object.create(clock), { currentTimeMillis: Effect.succeed(ms), currentTimeMillisUnsafe: () => ms })

interface Standing {
  readonly slots: Semaphore.Semaphore
  readonly store: CircuitBreaker.CircuitBreakerStore["Service"]
}

/** Where each backend's breaker and calls in flight are kept, if they are to outlast a change of settings. */
export const Standings = Context.Reference<Map<DecisionRoute, Standing> | null>("dipecs/Link/Standings", {
  defaultValue: () => null
})

const standingOf = Effect.fnUntraced(function* ({ callsInFlight, name }: Spec) {
  const standings = yield* Standings
  const standing = standings?.get(name) ?? {
    slots: yield* Semaphore.make(callsInFlight),
    store: yield* Effect.provide(CircuitBreaker.CircuitBreakerStore, CircuitBreaker.layerStoreMemory(), { local: true })
  }
  standings?.set(name, standing)
  return yield* Effect.as(standing.slots.resize(callsInFlight), standing)
})

export const make: (spec: Spec) => Effect.Effect<Link, never, Scope.Scope> = Effect.fnUntraced(function* (spec) {
  const backend = spec.name
  const clock = yield* Clock.Clock
  const { failure_share, open_secs } = (yield* Settings).breaker
  const { slots, store } = yield* standingOf(spec)
  const breaker = yield* CircuitBreaker.make({
    tripPolicy: CircuitBreaker.rate({ ...breaking, threshold: failure_share }),
    openDuration: open_secs * 1000
  }).pipe(Effect.provideService(CircuitBreaker.CircuitBreakerStore, store))
  const decode = Decoder.compile(IntentBatch)
  /** Successes that the breaker must still see before it has forgotten the last failure. */
  let suspicion = 0
  /** Event time across all devices, since they share the breaker. */
  const replayed: Pick<Conditions.Conditions, "elapsed_ms" | "event_ms"> = { elapsed_ms: 0, event_ms: null }

  const check = (answer: unknown): Exit.Exit<IntentBatch, Failure> => {
    const batch = decode(answer)
    return Exit.isSuccess(batch) ? Exit.succeed(batch.value) : Exit.fail({ reason: "nonsense" })
  }

  const call = (question: Question, note: (call: Call) => void = () => {}): Effect.Effect<IntentBatch, unknown> => {
    try {
      return Effect.flatMapEager(spec.decide(question, note), check)
    } catch (defect) {
      return Effect.die(defect)
    }
  }

  /** `begun` is a first call that was already made, and did not answer at once. */
  const tryUntilDeadline = (
    question: Question,
    begun?: Effect.Effect<IntentBatch, unknown>
  ): Effect.Effect<IntentBatch, Failure> =>
    Effect.suspend(() => {
      const spentUs = Stopwatch.start(clock)
      const hasDeadline = question.isLive || !spec.isLocal
      const remainingMs = (): number => (hasDeadline ? spec.deadlineMs - spentUs() / 1000 : Infinity)
      const once = Effect.gen(function* () {
        const latencyUs = Stopwatch.start(clock)
        const noted: { call?: Call } = {}
        const sentBefore = question.attempts.findLast((attempt) => attempt.call?.request)?.call?.request
        const reply = begun ?? call(question, (made) => (noted.call = forTrace(made, sentBefore)))
        begun = undefined
        const exit = yield* reply.pipe(
          Effect.timeoutOrElse({ duration: remainingMs(), orElse: () => Effect.fail({ reason: "timeout" }) }),
          Effect.exit
        )
        if (Exit.isSuccess(exit)) {
          question.attempts.push({ backend, outcome: "answered", latency_us: latencyUs(), ...noted })
          return exit.value
        }
        const failure = failureOf(exit.cause)
        question.attempts.push({ backend, outcome: "failed", error: failure.reason, latency_us: latencyUs(), ...noted })
        if (failure.reason === "defect") yield* Effect.logDebug(`${backend} died`, exit.cause)
        return yield* Effect.fail(failure)
      })
      return Effect.retry(once, retrying(spec, question, remainingMs))
    })

  const guarded = (
    question: Question,
    begun?: Effect.Effect<IntentBatch, unknown>
  ): Effect.Effect<IntentBatch | null> => {
    const skipped = (outcome: Attempt["outcome"]): null => {
      question.attempts.push({ backend, outcome, latency_us: 0 })
      return null
    }
    replayed.elapsed_ms = Conditions.elapsedAt(replayed, question.context.at_ms)
    replayed.event_ms = question.context.at_ms
    const breakerClock = spec.isLocal && !question.isLive ? stoppedAt(clock, replayed.elapsed_ms) : clock
    return tryUntilDeadline(question, begun).pipe(
      Effect.onExit((exit) =>
        Effect.sync(() => (suspicion = Exit.isSuccess(exit) ? Math.max(suspicion - 1, 0) : breaking.size))
      ),
      Effect.provideService(Clock.Clock, clock),
      breaker.execute({ key: backend }),
      Effect.provideService(Clock.Clock, breakerClock),
      Effect.catch((error) =>
        Effect.succeed(Predicate.isTagged(error, "CircuitBreakerError") ? skipped("breaker_open") : null)
      ),
      slots.withPermitsIfAvailable(1),
      Effect.map(Option.getOrElse(() => skipped("busy")))
    )
  }

  // The guards cost several times what a local answer does, and an instant answer from a backend
  // with no recent failure gives none of them anything to do.
  const ask: Link["ask"] = (question) => {
    if (!spec.isLocal || suspicion > 0) return guarded(question)
    const latencyUs = Stopwatch.start(clock)
    const reply = call(question)
    const batch = Eager.value(reply)
    if (batch === undefined) return guarded(question, reply)
    question.attempts.push({ backend, outcome: "answered", latency_us: latencyUs() })
    return Effect.succeed(batch)
  }

  return {
    route: backend,
    ask,
    breaker: Effect.orDie(
      Effect.map(breaker.state(backend), (state) =>
        state._tag === "Open" && Duration.isZero(state.retryAfter) ? "probing" : breakerStates[state._tag]
      )
    )
  }
})
