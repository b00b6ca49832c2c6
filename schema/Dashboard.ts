/** What the dashboard asks of the store, and what it is answered. */
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { TraceFilter } from "./Daemon.ts"
import { AppId, Count, DeviceId, Timestamp } from "./Primitives.ts"
import { RouteReason } from "./Route.ts"
import { dayMs } from "./Time.ts"
import { Decision } from "./Trace.ts"

export const Overview = Schema.Struct({
  /** The name of the recording that is shown, in place of a daemon's own store. */
  recording: Schema.NullOr(Schema.String),
  /** The device that was last decided for. */
  device: Schema.NullOr(DeviceId),
  /** The first few that start with what was asked for. */
  devices: Schema.Array(DeviceId)
})
export type Overview = typeof Overview.Type

export const maxSpanMs = 366 * dayMs

/** `app` matches where it was in front, was acted on, or notified. */
export const TimelineQuery = Schema.Struct({
  device: DeviceId,
  span_ms: Count.check(Schema.isBetween({ minimum: 1000, maximum: maxSpanMs })),
  /** By default, just after the device's last decision. */
  until_ms: Schema.optional(Timestamp),
  ...Struct.pick(TraceFilter.fields, ["app", "route", "outcome"])
})
export type TimelineQuery = typeof TimelineQuery.Type

export const Lane = Schema.Struct({
  app: AppId,
  /** When it was in front, with a weight of 1. Over a long span, they are steps, weighted by their decisions. */
  uses: Schema.Array(Schema.Tuple([Schema.Finite, Schema.Finite, Schema.Finite])),
  acted_ms: Schema.Array(Schema.Finite),
  notified_ms: Schema.Array(Schema.Finite)
})
export type Lane = typeof Lane.Type

export const Timeline = Schema.Struct({
  since_ms: Schema.Finite,
  until_ms: Count,
  /** Where the span has too many decisions to count, those before this are left out. */
  cut_ms: Schema.NullOr(Count),
  step_ms: Count,
  /** For each step, the decisions that match, and those of them that had an effect. */
  decided: Schema.Array(Count),
  effective: Schema.Array(Count),
  /** The most used apps. */
  lanes: Schema.Array(Lane),
  /** The last few that match, newest first. */
  decisions: Schema.Array(Decision)
})
export type Timeline = typeof Timeline.Type

/** Switches of app on one day in UTC, and how many of them each guess got right. */
export const DayScore = Schema.Struct({
  day_ms: Count,
  switches: Count,
  hits_1: Count,
  hits_3: Count,
  previous_1: Count,
  previous_3: Count,
  most_used_1: Count,
  most_used_3: Count,
  cold: Count,
  covered: Count,
  prewarms: Count
})
export type DayScore = typeof DayScore.Type

/** How many of a device's latest decisions name an app. */
export const StoredApp = Schema.Struct({ app: AppId, decisions: Count, last_ms: Count })
export type StoredApp = typeof StoredApp.Type

/** What became of a window that was worth a cloud model: it was sent, or why it was not. */
export const CloudFate = Schema.Literals([
  "sent",
  ...RouteReason.pick([
    "sensitive_label",
    "text_unread",
    "private_app",
    "paused",
    "stale",
    "offline",
    "cloud_not_configured",
    "cloud_disallowed",
    "cloud_budget_spent",
    "cloud_backing_off",
    "cloud_refused"
  ]).literals
])
export type CloudFate = typeof CloudFate.Type

export const CloudLog = Schema.Struct({
  counts: Schema.Array(Schema.Struct({ fate: CloudFate, windows: Count })),
  /** Of the fate that was asked for, newest first. */
  decisions: Schema.Array(Decision),
  /** Pass it as `before` for the following page. */
  next: Schema.NullOr(Count)
})
export type CloudLog = typeof CloudLog.Type
