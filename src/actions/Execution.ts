/** The slow half of an action: running it under a timeout, and compensating when it fails or was cut off. */
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import type { ActionResult } from "../../schema/Action.ts"
import type { Input } from "../device/Input.ts"
import type { Act, Work } from "../device/Turn.ts"
import type { AuthorizedAction } from "../policy/Authorization.ts"
import { Settings } from "../Settings.ts"
import * as Stopwatch from "../Stopwatch.ts"
import { Executor, ExecutorError } from "./Executor.ts"

export interface Execution {
  readonly run: (action: AuthorizedAction, options: { readonly idempotent: boolean; readonly delayMs: number }) => Act
  /** Compensates an action whose end nobody saw. */
  readonly cancel: (action: AuthorizedAction) => Work
}

type Failure = NonNullable<ActionResult["failure"]>

const executed = ({ action_id }: AuthorizedAction, failure: Failure | null, latency_us: number = 0): Input => ({
  _tag: "Executed",
  result: { action_id, latency_us, failure }
})

const failureOf = (cause: Cause.Cause<unknown>, idempotent: boolean): Omit<Failure, "compensated"> => {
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
    Effect.map(
      attempt(() => executor.compensate(action)),
      Exit.isSuccess
    )

  return {
    run: (action, { delayMs, idempotent }) => ({
      run: Effect.gen(function* () {
        if (delayMs > 0) yield* Effect.sleep(delayMs)
        const stopwatch = Stopwatch.start(clock)
        const exit = yield* attempt(() => executor.execute(action))
        const latencyUs = stopwatch()
        const failure = Exit.isSuccess(exit)
          ? null
          : { ...failureOf(exit.cause, idempotent), compensated: yield* compensate(action) }
        return executed(action, failure, latencyUs)
      }),
      unrecorded: executed(action, { error: "not_recorded", safe_to_repeat: false, compensated: true })
    }),
    cancel: (action) =>
      Effect.map(compensate(action), (compensated) =>
        executed(action, { error: "cancelled", safe_to_repeat: false, compensated })
      )
  }
})
