/** The slow half of an action: running it under a timeout, and compensating when it fails or was cut off. */
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type ActionResult, Shape } from "../../schema/Action.ts"
import type { Input } from "../device/Input.ts"
import type { Act, Work } from "../device/Turn.ts"
import type { AuthorizedAction } from "../policy/Authorization.ts"
import { Settings } from "../Settings.ts"
import * as Stopwatch from "../Stopwatch.ts"
import { Executor, ExecutorError } from "./Executor.ts"

export interface Execution {
  readonly run: (
    action: AuthorizedAction,
    options: { readonly idempotent: boolean; readonly delayMs: number; readonly timeoutMs: number | undefined }
  ) => Act
  /** Compensates an action whose end nobody saw. */
  readonly cancel: (action: AuthorizedAction) => Work
}

type Failure = NonNullable<ActionResult["failure"]>

const decodeShape = Schema.decodeUnknownOption(Shape)

const executed = (
  { action_id }: AuthorizedAction,
  failure: Failure | null,
  latency_us: number = 0,
  result?: Shape
): Input => ({
  _tag: "Executed",
  result: { action_id, latency_us, failure, result }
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
  const usualMs = (yield* Settings).policy.action_timeout_secs * 1000

  const attempt = (
    work: () => Effect.Effect<unknown, ExecutorError>,
    timeoutMs: number = usualMs
  ): Effect.Effect<Exit.Exit<unknown, unknown>> =>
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
    run: (action, { delayMs, idempotent, timeoutMs }) => ({
      run: Effect.gen(function* () {
        if (delayMs > 0) yield* Effect.sleep(delayMs)
        const stopwatch = Stopwatch.start(clock)
        const exit = yield* attempt(() => executor.execute(action), timeoutMs)
        const latencyUs = stopwatch()
        const failure = Exit.isSuccess(exit)
          ? null
          : { ...failureOf(exit.cause, idempotent), compensated: yield* compensate(action) }
        // Whatever else an executor returns must not reach the trace.
        const result = Exit.isSuccess(exit) && exit.value ? Option.getOrUndefined(decodeShape(exit.value)) : undefined
        return executed(action, failure, latencyUs, result)
      }),
      unrecorded: executed(action, { error: "not_recorded", safe_to_repeat: false, compensated: true })
    }),
    cancel: (action) =>
      Effect.map(compensate(action), (compensated) =>
        executed(action, { error: "cancelled", safe_to_repeat: false, compensated })
      )
  }
})
