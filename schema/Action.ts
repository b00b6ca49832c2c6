/** An action from its proposal to its end. `AuthorizedAction` has no schema, because no data may decode to one. */
import * as Schema from "effect/Schema"
import { ActionType, RiskLevel, Urgency } from "./Intent.ts"
import { Count } from "./Primitives.ts"

export const ActionState = Schema.Literals([
  "Proposed",
  "Validated",
  "Authorized",
  "AwaitingApproval",
  "Executing",
  "Completed",
  "Failed",
  "RolledBack"
])
export type ActionState = typeof ActionState.Type

/** Why a firing is only learned and traced. */
export const Hold = Schema.Literals(["superseded", "stale", "recovered", "paused"])
export type Hold = typeof Hold.Type

export const DenialReason = Schema.Literals([
  "invalid_target",
  "risk_above_capability",
  "action_above_capability",
  ...Hold.literals,
  "blocked_action",
  "unknown_target",
  "shell_app",
  "unsupported",
  "low_confidence",
  "protected_app",
  "foreground_app",
  "low_battery",
  "memory_pressure",
  "suggestion_only",
  "risk_too_high",
  "cooldown",
  "firing_limit",
  "rate_limit",
  "approval_refused",
  "approval_expired",
  "policy_error"
])
export type DenialReason = typeof DenialReason.Type

/** The policy's answer on one action: run it, ask a person, or the reason not to. */
export const PolicyDecision = Schema.Literals(["approve", "ask", ...DenialReason.literals])
export type PolicyDecision = typeof PolicyDecision.Type

/** What an executor may say of a failure. */
export const ExecutorFailure = Schema.Literals(["unavailable", "refused", "no_effect", "failed"])

export const ActionFailure = Schema.Literals([
  ...ExecutorFailure.literals,
  "defect",
  "timeout",
  "cancelled",
  "not_recorded"
])
export type ActionFailure = typeof ActionFailure.Type

/** All that is kept of a capability's parameters, or of its result. */
export const Shape = Schema.Struct({
  kind: Schema.Literals(["object", "array", "scalar", "null"]),
  entries: Count,
  bytes: Count
})
export type Shape = typeof Shape.Type

export const ActionResult = Schema.Struct({
  action_id: Schema.String,
  latency_us: Count,
  result: Schema.optional(Shape),
  /** Null when the action succeeded. */
  failure: Schema.NullOr(
    Schema.Struct({ error: ActionFailure, safe_to_repeat: Schema.Boolean, compensated: Schema.Boolean })
  )
})
export type ActionResult = typeof ActionResult.Type

export const ActionRecord = Schema.Struct({
  action_id: Schema.String,
  /** Index into the decision's `intents`. */
  intent: Count,
  action_type: ActionType,
  /** `pkg:<app>`, `set:<name>`, `cap:<name>` or `self`. Null for NoOp, and in place of an invalid target. */
  target: Schema.NullOr(Schema.String),
  urgency: Urgency,
  risk: RiskLevel,
  state: ActionState,
  /** Every state so far, in order. */
  states: Schema.Array(ActionState),
  denial_reason: Schema.NullOr(DenialReason),
  /** The executor's words on why it cannot do this here. */
  detail: Schema.optional(Schema.String),
  params: Schema.optional(Shape),
  result: Schema.optional(Shape),
  simulated: Schema.optional(Schema.Boolean),
  error: Schema.optional(ActionFailure),
  compensated: Schema.optional(Schema.Boolean),
  retries: Schema.optional(Count),
  dead_letter: Schema.optional(Schema.Boolean),
  latency_us: Schema.optional(Count)
})
export type ActionRecord = typeof ActionRecord.Type
