/** The trace's codes in plain words. */
import type { DenialReason } from "../../schema/Action.ts"
import type { RouteReason } from "../../schema/Route.ts"
import type { RejectionKind } from "../../schema/Trace.ts"

export const routeReasons: Readonly<Record<RouteReason, string>> = {
  early_firing: "fired early, without waiting for the window",
  recovered: "cut off by a stop or a crash",
  router_failed: "the router failed",
  offline: "the device was offline",
  cloud_not_configured: "worth a cloud model, but none is configured",
  cloud_disallowed: "worth a cloud model, but the policy allows none",
  sensitive_label: "kept from the cloud: a code or money",
  text_unread: "kept from the cloud: a notification that nobody could label",
  private_app: "kept from the cloud: a private app",
  cloud_budget_spent: "the cloud budget was spent",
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
  stale: "its trigger was not within a minute of now",
  recovered: "it was cut off by a stop or a crash",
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

export const rejections: Readonly<Record<RejectionKind, string>> = {
  line_too_long: "longer than 1 MiB",
  invalid_json: "not JSON",
  not_a_row: "JSON, but no object with rawEvent or schema_version",
  unsupported_version: "schema_version is not dipecs.collector.v1",
  unknown_event: "not one known kind of event",
  missing_field: "a field is missing",
  invalid_field: "a field has an invalid value",
  too_many_devices: "one device more than max_devices"
}
