/** What a daemon is asked and what it answers, over HTTP and on the command line. */
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { Name, Offer, ProviderStatus } from "./Aci.ts"
import { ActionType, RiskLevel } from "./Intent.ts"
import { AppId, Count, DeviceId, Percent, Timestamp } from "./Primitives.ts"
import { DecisionRoute } from "./Route.ts"
import { ErrorRecord, Outcome } from "./Trace.ts"

export const Counts = Schema.Struct({
  accepted: Count,
  repeated: Count,
  rejected: Count,
  /** Rows without an event. */
  skipped: Count,
  /** Events from before a `forget` that covers them. */
  forgotten: Count
})
export type Counts = typeof Counts.Type

export const maxErrorsShown = 10

export const Receipt = Schema.Struct({
  ...Counts.fields,
  /** The first few rejections. */
  errors: Schema.Array(ErrorRecord)
})
export type Receipt = typeof Receipt.Type

export const sumOf = (receipts: ReadonlyArray<Counts & Partial<Receipt>>): Receipt => ({
  ...Record.map(Counts.fields, (_, fate) => receipts.reduce((sum, receipt) => sum + receipt[fate], 0)),
  errors: receipts.flatMap(({ errors = [] }) => errors).slice(0, maxErrorsShown)
})

export const maxHistoryPart = 2000

const scope = {
  device: Schema.optional(DeviceId),
  app: Schema.optional(AppId),
  since_ms: Schema.optional(Timestamp),
  /** Not included. */
  until_ms: Schema.optional(Timestamp)
}

export const maxPage = 1000

/** PostgreSQL refuses a text with a NUL. */
export const Sought = Schema.String.check(Schema.makeFilter((text) => !text.includes("\0"), { expected: "no NUL" }))

export const TraceFilter = Schema.Struct({
  ...scope,
  type: Schema.optional(Schema.Literals(["decision", "call", "error"])),
  window: Schema.optional(Sought),
  route: Schema.optional(DecisionRoute),
  outcome: Schema.optional(Outcome),
  dead_letters: Schema.optional(Schema.Boolean)
})
export type TraceFilter = typeof TraceFilter.Type

/** The events that match every field given. Everything must be asked for by name, so that a misspelt field cannot select it. */
export const Selection = Schema.Struct({ ...scope, all: Schema.optional(Schema.Boolean) })
export type Selection = typeof Selection.Type

export const Forgotten = Schema.Struct({ events: Count, devices: Count })
export type Forgotten = typeof Forgotten.Type

export const Scope = Schema.Literals(["ingest", "read", "call", "admin"])
export type Scope = typeof Scope.Type

/** The callers that dipecs is itself. `owner` holds the token that has every scope. */
export const ownCallers = ["owner", "cli", "mcp", "ask"] as const

/** It is the caller's name in the trace. */
export const TokenName = Name.check(
  Schema.makeFilter((name) => !ownCallers.some((own) => own === name), {
    expected: `a name other than ${ownCallers.join(", ")}`
  })
)

/** An action that waits for a person, with all that would run. */
export const Approval = Schema.Struct({
  action_id: Schema.String,
  /** Who wants it: a caller, or a device's backend. */
  device_id: DeviceId,
  action_type: ActionType,
  target: Schema.NullOr(Schema.String),
  risk: RiskLevel,
  /** For a capability. The description is its provider's own, and `runs` is a bridge's command, intent or query, filled in. */
  call: Schema.NullOr(
    Schema.Struct({
      provider: Schema.String,
      description: Schema.String,
      runs: Schema.optional(Schema.Unknown),
      params: Schema.Unknown
    })
  ),
  asked_ms: Count,
  expires_ms: Schema.Finite
})
export type Approval = typeof Approval.Type

export const Catalogue = Schema.Struct({ providers: Schema.Array(ProviderStatus), capabilities: Schema.Array(Offer) })
export type Catalogue = typeof Catalogue.Type

export const Answer = Schema.Struct({
  approved: Schema.Boolean,
  /** Of the approval that was shown. With it, no later action of the same id can be taken for that one. */
  asked_ms: Schema.optional(Count)
})
export type Answer = typeof Answer.Type

export const Verdict = Schema.Struct({
  action_id: Schema.String,
  approved: Schema.Boolean,
  /** The error's code, if a call was allowed and then failed. */
  failure: Schema.NullOr(Schema.String)
})
export type Verdict = typeof Verdict.Type

export const Token = Schema.Struct({
  name: TokenName,
  scopes: Schema.NonEmptyArray(Scope),
  /** It can only upload as this device, and read its decisions. */
  device: Schema.optional(DeviceId),
  issued_ms: Count
})
export type Token = typeof Token.Type

export const SourceStatus = Schema.Struct({
  name: Schema.String,
  state: Schema.Literals(["running", "waiting", "failing", "ended"]),
  /** What it waits for, or why it failed. */
  detail: Schema.NullOr(Schema.String),
  restarts: Count,
  ...Counts.fields
})
export type SourceStatus = typeof SourceStatus.Type

/** What waits in each state of the pipeline. */
export const Queues = Schema.Struct({
  Collecting: Count.annotate({ description: "Sources that are running" }),
  Sanitizing: Count.annotate({ description: "Batches that wait for their turn" }),
  Aggregating: Count.annotate({ description: "Open windows" }),
  Inferring: Count.annotate({ description: "Firings that wait for a backend" }),
  Evaluating: Count.annotate({ description: "Actions that wait for approval" }),
  Executing: Count.annotate({ description: "Actions that are running" }),
  Recording: Count.annotate({ description: "Events and records that could not be stored yet" })
})
export type Queues = typeof Queues.Type

export const PipelineState = Schema.Literals([
  "Idle",
  "Collecting",
  "Sanitizing",
  "Aggregating",
  "Inferring",
  "Evaluating",
  "Executing",
  "Recording"
])
export type PipelineState = typeof PipelineState.Type

export const Breaker = Schema.Struct({
  backend: DecisionRoute,
  state: Schema.Literals(["closed", "open", "probing", "not_configured"])
})
export type Breaker = typeof Breaker.Type

/** Over the last week's switches of app. The three hit rates are in percent. */
export const Accuracy = Schema.Struct({
  switches: Count,
  hit_at_1: Percent,
  hit_at_3: Percent,
  previous_app: Percent,
  cold_launches: Count,
  covered: Count,
  prewarms: Count
})
export type Accuracy = typeof Accuracy.Type

/** What was really read on this machine in the last week. */
export const Account = Schema.Struct({
  prewarms: Count,
  /** Launches that came while their pre-warm was fresh. */
  warm_in_time: Count,
  wasted: Count,
  bytes_read: Count,
  bytes_from_disk: Count
})
export type Account = typeof Account.Type

/** What a node of a fleet last said of itself. */
export const NodeStatus = Schema.Struct({
  address: Schema.String,
  seen_ms: Count,
  /** In its memory. */
  devices: Count,
  memory_bytes: Count
})
export type NodeStatus = typeof NodeStatus.Type

export const Status = Schema.Struct({
  /** Null while no daemon runs. */
  daemon: Schema.NullOr(
    Schema.Struct({
      pid: Count,
      started_ms: Count,
      /** The furthest stage that has work in hand. */
      state: PipelineState,
      devices: Count,
      /** Its own cost since the start. */
      cpu_ms: Count,
      memory_bytes: Count,
      sources: Schema.Array(SourceStatus),
      queues: Queues,
      breakers: Schema.Array(Breaker),
      /** What a person must do before the cloud model works again. */
      cloud_problem: Schema.NullOr(Schema.String),
      /** Why nothing can be stored now. */
      store_failure: Schema.NullOr(Schema.String)
    })
  ),
  /** Empty without a fleet. */
  nodes: Schema.Array(NodeStatus),
  paused: Schema.Boolean,
  /** Those of the setting, and those that were marked in the dashboard. */
  private_apps: Schema.Struct({ set: Schema.Array(AppId), marked: Schema.Array(AppId) }),
  /** The last hour's use, and the budget. Null if no model is configured. */
  cloud: Schema.NullOr(
    Schema.Struct({
      model: Schema.String,
      requests: Count,
      requests_per_hour: Count,
      tokens: Count,
      tokens_per_hour: Count
    })
  ),
  accuracy: Schema.NullOr(Accuracy),
  host: Schema.NullOr(Account),
  store: Schema.Struct({
    bytes: Count,
    oldest_ms: Schema.NullOr(Count),
    newest_ms: Schema.NullOr(Count),
    dead_letters: Count
  })
})
export type Status = typeof Status.Type
