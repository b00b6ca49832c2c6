/** The records of a trace. `docs/trace.md` describes them for readers. */
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { ActionRecord, Hold } from "./Action.ts"
import { Forecast, Intent } from "./Intent.ts"
import { AppId, Count, DeviceId, UtcOffset } from "./Primitives.ts"
import { Attempt, DecisionRoute, RouteReason } from "./Route.ts"
import { SanitizedEvent } from "./SanitizedEvent.ts"
import { ContextSummary, Trigger } from "./StructuredContext.ts"

/** An intent with the backend that had it. Its actions are in the decision's `actions`. */
export const IntentRecord = Schema.Struct({
  backend: DecisionRoute,
  ...Struct.omit(Intent.fields, ["suggested_actions"])
})
export type IntentRecord = typeof IntentRecord.Type

/** A window's id is its device, a dash and this. */
export const windowNumber = (windowId: string): number => Number(windowId.slice(windowId.lastIndexOf("-") + 1)) || 0

export const Outcome = Schema.Literals(["effective", "no_effective_action", "awaiting_approval"])

const placed = { type: Schema.Literal("decision"), device_id: DeviceId, window_id: Schema.String, position: Count }

const decided = {
  decided_at_ms: Count,
  route: DecisionRoute,
  route_reason: RouteReason,
  attempts: Schema.Array(Attempt),
  forecast: Schema.optional(Forecast),
  intents: Schema.Array(IntentRecord),
  actions: Schema.Array(ActionRecord),
  outcome: Outcome,
  /** The app that was on screen. */
  foreground: Schema.optional(AppId),
  /** Why a live firing was only learned and traced. */
  held: Schema.optional(Hold),
  /** When the firing was sampled for OpenTelemetry. */
  trace_id: Schema.optional(Schema.String)
}

export const Decision = Schema.Union([
  Schema.Struct({ ...placed, firing: Schema.Literal("early"), trigger: Trigger, ...decided }),
  Schema.Struct({
    ...placed,
    firing: Schema.Literal("final"),
    ...decided,
    window_start_ms: Count,
    window_end_ms: Count,
    utc_offset_min: UtcOffset,
    summary: ContextSummary,
    events: Schema.Array(SanitizedEvent)
  })
])
export type Decision = typeof Decision.Type

/** A call of a capability that no window caused. It has one action, whose id is its own. */
export const CallRecord = Schema.Struct({
  type: Schema.Literal("call"),
  caller: Schema.String,
  call_id: Schema.String,
  /** It undoes a step of a chain that failed. */
  is_undo: Schema.optional(Schema.Literal(true)),
  device_id: DeviceId,
  ...Struct.pick(decided, ["decided_at_ms", "actions", "outcome", "held"])
})
export type CallRecord = typeof CallRecord.Type

export const idOf = (record: Decision | CallRecord): string =>
  record.type === "call" ? record.call_id : record.window_id

export const RejectionKind = Schema.Literals([
  "line_too_long",
  "invalid_json",
  "not_a_row",
  "unsupported_version",
  "unknown_event",
  "missing_field",
  "invalid_field",
  "too_many_devices"
])
export type RejectionKind = typeof RejectionKind.Type

/** Says what went wrong and where, in our own words: it never quotes the input. */
export const ErrorRecord = Schema.Struct({
  type: Schema.Literal("error"),
  stage: Schema.Literals(["ingress", "airgap", "router", "policy", "executor"]),
  kind: Schema.String,
  /** Event time. For a rejected line it is the last good event's, and null before the first. */
  timestamp_ms: Schema.NullOr(Count),
  source: Schema.optional(Schema.String),
  line: Schema.optional(Count),
  field: Schema.optional(Schema.String),
  device_id: Schema.optional(DeviceId),
  window_id: Schema.optional(Schema.String),
  backend: Schema.optional(DecisionRoute),
  action_id: Schema.optional(Schema.String)
})
export type ErrorRecord = typeof ErrorRecord.Type

/** A replay's counts. Each line that is not blank is ingested, skipped, rejected or a duplicate. */
export const Totals = Schema.Struct({
  lines_total: Count,
  events_ingested: Count,
  lines_skipped: Count,
  lines_rejected: Count,
  duplicates: Count,
  windows_closed: Count
})
export type Totals = typeof Totals.Type

export const Summary = Schema.Struct({ type: Schema.Literal("summary"), ...Totals.fields, audit_hash: Schema.String })
export type Summary = typeof Summary.Type

/** What the pipeline records as it runs. A written trace ends with a `Summary` as well. */
export const TraceRecord = Schema.Union([Decision, CallRecord, ErrorRecord])
export type TraceRecord = typeof TraceRecord.Type
