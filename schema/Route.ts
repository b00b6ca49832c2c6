/** Which backend decides, why, and how far it is trusted. */
import * as Schema from "effect/Schema"
import { ActionType, IntentBatch, RiskLevel } from "./Intent.ts"
import { Count } from "./Primitives.ts"

/** In the order of the fallback chain. */
export const DecisionRoute = Schema.Literals(["CloudLlm", "LocalEvaluator", "RuleBased", "FallbackNoOp"])
export type DecisionRoute = typeof DecisionRoute.Type

export const RouteReason = Schema.Literals([
  "early_firing",
  "recovered",
  "paused",
  "stale",
  "router_failed",
  "offline",
  "cloud_not_configured",
  "cloud_disallowed",
  "sensitive_label",
  "text_unread",
  "private_app",
  "cloud_budget_spent",
  "cloud_backing_off",
  "cloud_refused",
  "simple_window",
  "complex_label",
  "cross_app_activity",
  "ordinary_window",
  "recent_high_risk"
])
export type RouteReason = typeof RouteReason.Type

export const CapabilityLevel = Schema.Struct({ max_risk: RiskLevel, allowed_actions: Schema.Array(ActionType) })
export type CapabilityLevel = typeof CapabilityLevel.Type

export const capabilityLevels: Readonly<Record<DecisionRoute, CapabilityLevel>> = {
  CloudLlm: { max_risk: "Medium", allowed_actions: ActionType.literals },
  LocalEvaluator: {
    max_risk: "Low",
    allowed_actions: ["NoOp", "PreWarmProcess", "PrefetchFile", "KeepAlive", "ReleaseMemory"]
  },
  RuleBased: { max_risk: "Low", allowed_actions: ["NoOp", "KeepAlive", "ReleaseMemory"] },
  FallbackNoOp: { max_risk: "Low", allowed_actions: ["NoOp"] }
}

export const BackendFailure = Schema.Literals([
  "timeout",
  "rate_limited",
  "unavailable",
  "connection_lost",
  "unauthorized",
  "out_of_credit",
  "budget_spent",
  "withdrawn",
  "other_dialect",
  "rejected",
  "declined",
  "truncated",
  "nonsense",
  "defect"
])
export type BackendFailure = typeof BackendFailure.Type

/** One request to a model. */
export const Call = Schema.Struct({
  model: Schema.String,
  server: Schema.String,
  /** On the wall clock. */
  sent_ms: Count,
  /** The body, exactly. Absent where the attempt before sent the same, or after some of it was forgotten. */
  request: Schema.optional(Schema.String),
  status: Schema.optional(Count),
  input_tokens: Schema.optional(Count),
  output_tokens: Schema.optional(Count)
})
export type Call = typeof Call.Type

export const Attempt = Schema.Struct({
  backend: DecisionRoute,
  outcome: Schema.Literals(["answered", "escalated", "failed", "breaker_open", "busy"]),
  error: Schema.optional(BackendFailure),
  latency_us: Count,
  call: Schema.optional(Call)
})
export type Attempt = typeof Attempt.Type

/** The chain's result. There always is one. */
export const DecisionBackendResult = Schema.Struct({
  route: DecisionRoute,
  attempts: Schema.Array(Attempt),
  batch: IntentBatch
})
export type DecisionBackendResult = typeof DecisionBackendResult.Type
