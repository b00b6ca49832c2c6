/** What carries actions out. It is handed nothing but what the policy authorized. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { ExecutorFailure, type Shape } from "../../schema/Action.ts"
import type { RiskLevel, SuggestedAction } from "../../schema/Intent.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { AuthorizedAction } from "../policy/Authorization.ts"

/** Has no message, because the trace would hold it and an executor's words may name a path. */
export class ExecutorError extends Schema.TaggedError<ExecutorError>()("ExecutorError", {
  reason: ExecutorFailure,
  /** The failure was transient, and the action is safe to repeat. */
  retryable: Schema.optional(Schema.Boolean)
}) {}

/** What an executor would do with an action. A simulated one ends `Completed` without a call to `execute`. */
export type Support =
  | {
      readonly can: "run"
      readonly risk: RiskLevel
      /** Safe to repeat even after a timeout. */ readonly idempotent?: boolean
      /** In place of the policy's time limit. */ readonly timeoutMs?: number
    }
  | { readonly can: "simulate"; readonly risk: RiskLevel }
  | { readonly can: "nothing"; readonly why: string }

export class Executor extends Context.Service<
  Executor,
  {
    readonly support: (action: SuggestedAction, device: DeviceId) => Support
    /** Succeeds only when the effect was verified. A capability's call gives the shape of its result. */
    readonly execute: (action: AuthorizedAction) => Effect.Effect<void | Shape, ExecutorError>
    /** Undoes what a failed or cancelled action may have left. It must be harmless when nothing was done. */
    readonly compensate: (action: AuthorizedAction) => Effect.Effect<void, ExecutorError>
  }
>()("dipecs/Executor") {}

const onlyAuthorized =
  <A>(run: (action: AuthorizedAction) => Effect.Effect<A, ExecutorError>): typeof run =>
  (action) =>
    AuthorizedAction.is(action)
      ? run(action)
      : Effect.die(new TypeError("This action was not authorized by the policy"))

/** An executor that checks at run time too that the policy authorized each action. */
export const make = (
  options: Omit<Executor["Service"], "compensate"> & Partial<Executor["Service"]>
): Executor["Service"] => ({
  support: options.support,
  execute: onlyAuthorized(options.execute),
  compensate: onlyAuthorized(options.compensate ?? (() => Effect.void))
})

/** Acts on nothing. */
export const simulated: Executor["Service"] = make({
  support: ({ action_type }) =>
    action_type === "CallCapability"
      ? { can: "nothing", why: "no such capability is registered" }
      : { can: "simulate", risk: "Low" },
  execute: () => Effect.fail(new ExecutorError({ reason: "refused" }))
})

export const layerSimulated: Layer.Layer<Executor> = Layer.succeed(Executor, simulated)
