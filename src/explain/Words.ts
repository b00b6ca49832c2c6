/** The trace's codes in plain words. */
import * as Schema from "effect/Schema"
import type { ActionFailure, DenialReason } from "../../schema/Action.ts"
import type { ActionType } from "../../schema/Intent.ts"
import type { BackendFailure, DecisionRoute, RouteReason } from "../../schema/Route.ts"
import type { Trigger } from "../../schema/StructuredContext.ts"
import { type Decision, type ErrorRecord, RejectionKind } from "../../schema/Trace.ts"
import type { Reason } from "../habits/Signals.ts"

export const routeReasons: Readonly<Record<RouteReason, string>> = {
  early_firing: "fired early, without waiting for the window",
  recovered: "cut off by a stop, a crash or a forget",
  paused: "kept from the cloud: dipecs was paused",
  stale: "worth a cloud model, but too long ago to act on",
  router_failed: "the router failed",
  offline: "the device was offline",
  cloud_not_configured: "worth a cloud model, but none is configured",
  cloud_disallowed: "worth a cloud model, but the policy allows none",
  sensitive_label: "kept from the cloud: a code or money",
  text_unread: "kept from the cloud: a notification that nobody could label",
  private_app: "kept from the cloud: a private app",
  cloud_budget_spent: "the cloud budget was spent",
  cloud_backing_off: "the cloud model had asked us to wait",
  cloud_refused: "the cloud model had refused our key or account",
  simple_window: "little happened",
  complex_label: "a file, an invitation or a mention",
  cross_app_activity: "several apps worked together",
  ordinary_window: "everyday use",
  recent_high_risk: "a High-risk intent was recently proposed for one of its apps"
}

export const denials: Readonly<Record<DenialReason, string>> = {
  invalid_target: "its target was malformed",
  risk_above_capability: "riskier than its backend may propose",
  action_above_capability: "not an action that its backend may propose",
  superseded: "a newer trigger came in the same batch",
  stale: "its trigger was too long ago, or its clock is off",
  recovered: "it was cut off by a stop, a crash or a forget",
  paused: "dipecs was paused",
  blocked_action: "the settings block this action",
  unknown_target: "the device has not shown this target",
  shell_app: "launchers and shells are never targets",
  unsupported: "the executor cannot do this here",
  low_confidence: "not likely enough",
  protected_app: "the app is protected",
  foreground_app: "the app was on screen",
  low_battery: "the battery was low",
  memory_pressure: "memory was short",
  suggestion_only: "High risk, so only a suggestion",
  risk_too_high: "too risky for a guess",
  cooldown: "already done a short while before",
  firing_limit: "too many actions in one firing",
  rate_limit: "too many actions in one minute",
  approval_refused: "a person refused it",
  approval_expired: "nobody approved it in time",
  policy_error: "the policy failed"
}

const rejections: Readonly<Record<RejectionKind, string>> = {
  line_too_long: "longer than 1 MiB",
  invalid_json: "not JSON",
  not_a_row: "JSON, but no object with rawEvent or schema_version",
  unsupported_version: "schema_version is not dipecs.collector.v1",
  unknown_event: "not one known kind of event",
  missing_field: "a field is missing",
  invalid_field: "a field has an invalid value",
  too_many_devices: "one device more than max_devices"
}

const isRejection = Schema.is(RejectionKind)

/** What is wrong, with the field or the backend where that is known. */
export const what = ({ backend, field, kind, stage }: ErrorRecord): string => {
  const culprit = field ?? backend
  return (isRejection(kind) ? rejections[kind] : `${stage} ${kind}`) + (culprit ? `: ${culprit}` : "")
}

export const whereAndWhat = (error: ErrorRecord): string => {
  const where = [
    error.source,
    error.line !== undefined && `line ${error.line}`,
    error.action_id ?? error.window_id
  ].filter(Boolean)
  return [where.join(" "), what(error)].filter(Boolean).join(": ")
}

const forecastReasons: Readonly<Record<Reason, string>> = {
  often_used: "you use it often",
  much_used_lately: "you have used it much lately",
  follows_this_app: "it tends to follow this app",
  follows_these_two_apps: "it tends to follow these two apps",
  usual_at_this_hour: "it is usual at this hour",
  usual_from_here: "it is usual from here",
  recently_used: "it was active a short while ago",
  has_notification: "it has a notification"
}

/** A code of ours, or of a model's own making. */
export const reason = (code: string): string =>
  Object.entries(forecastReasons).find(([known]) => known === code)?.[1] ?? code.replaceAll("_", " ")

export const triggers: Readonly<Record<Trigger, string>> = {
  foreground: "an app came to the front",
  notification: "a notification arrived",
  screen_on: "the screen woke",
  low_battery: "the battery became low",
  memory_pressure: "memory became short"
}

export const backendFailures: Readonly<Record<BackendFailure, string>> = {
  timeout: "it did not answer in time",
  rate_limited: "it asked us to slow down",
  unavailable: "it was unavailable",
  connection_lost: "the connection was lost",
  unauthorized: "it refused the key",
  out_of_credit: "the account was out of credit",
  budget_spent: "the hour's budget was spent",
  withdrawn: "a pause or new settings kept the window from it",
  other_dialect: "it wanted the request in another form",
  rejected: "it rejected the request",
  declined: "it declined to answer",
  truncated: "its answer was cut off at cloud_llm.max_output_tokens",
  nonsense: "its answer made no sense",
  defect: "it crashed"
}

export const actionFailures: Readonly<Record<ActionFailure, string>> = {
  unavailable: "the device or provider could not be reached",
  refused: "the device or provider refused it",
  no_effect: "it had no effect",
  failed: "the executor reported a failure",
  defect: "the executor crashed",
  timeout: "it took too long",
  cancelled: "it was cut off by a stop, a crash or a forget",
  not_recorded: "it could not be put on record first, so it was not started"
}

export const actionTypes: Readonly<Record<ActionType, string>> = {
  PreWarmProcess: "Pre-warm",
  PrefetchFile: "Prefetch",
  KeepAlive: "Keep alive",
  ReleaseMemory: "Release memory of",
  CallCapability: "Call",
  NoOp: "Do nothing"
}

export const outcomes: Readonly<Record<Decision["outcome"], string>> = {
  effective: "Acted",
  no_effective_action: "No action",
  awaiting_approval: "Awaits approval"
}

export const backends: Readonly<Record<DecisionRoute, string>> = {
  CloudLlm: "reads a window that needs understanding",
  LocalEvaluator: "learns habits, and forecasts the next app",
  RuleBased: "battery, memory and screen rules",
  FallbackNoOp: "always answers, and does nothing"
}

/** Several texts under one label. */
export const under = (label: string, texts: ReadonlyArray<string>): Array<readonly [string, string]> =>
  texts.map((text, index) => [index === 0 ? label : "", text])
