/** What a backend answers: what the user probably wants, and what might help. All of it is only a suggestion. */
import * as Schema from "effect/Schema"
import { AppId, Probability } from "./Primitives.ts"

export const IntentType = Schema.Literals([
  "OpenApp",
  "SwitchToApp",
  "CheckNotification",
  "HandleFile",
  "EnterContext",
  "Idle"
])

export const ActionType = Schema.Literals([
  "PreWarmProcess",
  "PrefetchFile",
  "KeepAlive",
  "ReleaseMemory",
  "CallCapability",
  "NoOp"
])
export type ActionType = typeof ActionType.Type

/** Most urgent first. */
export const Urgency = Schema.Literals(["Immediate", "IdleTime", "Deferred"])
export type Urgency = typeof Urgency.Type

/** Lowest first. */
export const RiskLevel = Schema.Literals(["Low", "Medium", "High"])
export type RiskLevel = typeof RiskLevel.Type

export const riskier = (risk: RiskLevel, than: RiskLevel): boolean =>
  RiskLevel.literals.indexOf(risk) > RiskLevel.literals.indexOf(than)

export const SuggestedAction = Schema.Struct({
  action_type: ActionType,
  /** Unchecked here, so that one bad target costs one action and not the whole answer. */
  target: Schema.NullOr(Schema.String),
  urgency: Urgency
})
export type SuggestedAction = typeof SuggestedAction.Type

/** A short code such as `low_battery`. Codes keep a model's prose out of the trace. */
const Reasons = Schema.Array(Schema.String.check(Schema.isPattern(/^[a-z][a-z_]{0,39}$/))).check(Schema.isMaxLength(8))

export const Intent = Schema.Struct({
  intent_type: IntentType,
  app: Schema.NullOr(AppId),
  confidence: Probability,
  risk_level: RiskLevel,
  reasons: Reasons,
  suggested_actions: Schema.Array(SuggestedAction).check(Schema.isMaxLength(16))
})
export type Intent = typeof Intent.Type

/** The likeliest next apps, best first. */
export const Forecast = Schema.Array(
  Schema.Struct({ app: AppId, probability: Probability, reasons: Schema.optional(Reasons) })
).check(Schema.isMaxLength(5))
export type Forecast = typeof Forecast.Type

export const IntentBatch = Schema.Struct({
  intents: Schema.Array(Intent).check(Schema.isMaxLength(16)),
  forecast: Schema.optional(Forecast),
  /** LocalEvaluator's way to ask for the cloud's opinion. */
  unsure: Schema.optional(Schema.Boolean)
})
export type IntentBatch = typeof IntentBatch.Type
