/** An executor as a table: what it can do to each kind of target. */
import * as Effect from "effect/Effect"
import type { ActionType, RiskLevel, SuggestedAction } from "../../schema/Intent.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import * as Executor from "../../src/actions/Executor.ts"
import * as Target from "../../src/policy/Target.ts"

/** `name` is the target's, and empty for `self`. */
export interface Deed {
  readonly risk?: RiskLevel
  /** Why it cannot be done now, if that is so. The policy asks before each action, so it must be quick. It goes into the trace. */
  readonly hindrance: (name: string, device: DeviceId) => string | undefined
  readonly execute: (name: string, device: DeviceId) => Effect.Effect<void, Executor.ExecutorError>
  readonly compensate?: (name: string, device: DeviceId) => Effect.Effect<void, Executor.ExecutorError>
}

export type Deeds = { readonly [key in `${ActionType} ${Target.Target["kind"]}`]?: Deed }

export const fail = (
  reason: Executor.ExecutorError["reason"],
  retryable?: boolean
): Effect.Effect<never, Executor.ExecutorError> => Effect.fail(new Executor.ExecutorError({ reason, retryable }))

/** `otherwise` says why what is not in the table cannot be done. */
export const executor = (deeds: Deeds, otherwise: string): Executor.Executor["Service"] => {
  const find = (action: SuggestedAction): readonly [Deed | undefined, string] => {
    const target = Target.of(action) ?? { kind: "none" }
    return [deeds[`${action.action_type} ${target.kind}`], "name" in target ? target.name : ""]
  }
  return Executor.make({
    support: (action, device) => {
      const [deed, name] = find(action)
      const why = deed ? deed.hindrance(name, device) : otherwise
      return why === undefined ? { can: "run", risk: deed?.risk ?? "Low" } : { can: "nothing", why }
    },
    execute: (action) => {
      const [deed, name] = find(action)
      return deed?.execute(name, action.device_id) ?? fail("refused")
    },
    compensate: (action) => {
      const [deed, name] = find(action)
      return deed?.compensate?.(name, action.device_id) ?? Effect.void
    }
  })
}
