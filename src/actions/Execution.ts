/** The slow half of an action: running it under a timeout, and compensating when it fails or is cut off. */
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import type { ActionResult } from "../../schema/Action.ts"
import type { AuthorizedAction } from "../policy/Authorization.ts"
import { Settings } from "../Settings.ts"
import * as Stopwatch from "../Stopwatch.ts"
import { Executor, ExecutorError } from "./Executor.ts"

export interface Job {
  readonly action: AuthorizedAction
  readonly idempotent: boolean
  readonly delayMs: number
}

export interface Execution {
  /** Runs jobs in their order. One that fails does not stop the rest. */
  readonly run: (jobs: ReadonlyArray<Job>) => Effect.Effect<ReadonlyArray<ActionResult>>
  /** Compensates an action whose end nobody saw. */
  readonly cancel: (action: AuthorizedAction) => Effect.Effect<ActionResult>
}

type Failure = Omit<NonNullable<ActionResult["failure"]>, "compensated">

const failureOf = (cause: Cause.Cause<unknown>, { idempotent }: Job): Failure => {
  const error = Option.getOrUndefined(Cause.findErrorOption(cause))
  if (Cause.isTimeoutError(error)) return { error: "timeout", safe_to_repeat: idempotent }
  if (error instanceof ExecutorError) return { error: error.reason, safe_to_repeat: error.retryable === true }
  return { error: "defect", safe_to_repeat: false }
}

export const make: Effect.Effect<Execution, never, Executor> = Effect.gen(function* () {
  const executor = yield* Executor
  const clock = yield* Clock.Clock
  const timeoutMs = (yield* Settings).policy.action_timeout_secs * 1000

  const attempt = (work: () => Effect.Effect<void, ExecutorError>): Effect.Effect<Exit.Exit<void, unknown>> =>
    Effect.suspend(work).pipe(
      Effect.timeout(timeoutMs),
      Effect.tapDefect((defect) => Effect.logDebug("The executor died", defect)),
      Effect.exit
    )

  const compensate = (action: AuthorizedAction): Effect.Effect<boolean> =>
    attempt(() => executor.compensate(action)).pipe(Effect.map(Exit.isSuccess), Effect.uninterruptible)

  const runOne = Effect.fnUntraced(function* (job: Job): Effect.fn.Return<ActionResult> {
    const { action, delayMs } = job
    if (delayMs > 0) yield* Effect.sleep(delayMs)
    const latencyUs = Stopwatch.start(clock)
    const exit = yield* Effect.onInterrupt(
      attempt(() => executor.execute(action)),
      () => compensate(action)
    )
    const latency_us = latencyUs()
    const failure = Exit.isSuccess(exit)
      ? null
      : { ...failureOf(exit.cause, job), compensated: yield* compensate(action) }
    return { action_id: action.action_id, latency_us, failure }
  })

  return {
    run: (jobs) => Effect.forEach(jobs, runOne),
    cancel: (action) =>
      Effect.map(compensate(action), (compensated) => ({
        action_id: action.action_id,
        latency_us: 0,
        failure: { error: "cancelled", safe_to_repeat: false, compensated }
      }))
  }
})
