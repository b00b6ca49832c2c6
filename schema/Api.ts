/** The daemon's HTTP API. The server, its OpenAPI document and the clients are all derived from this. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as HttpApi from "effect/http-api/HttpApi"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import * as Aci from "./Aci.ts"
import {
  Answer,
  Approval,
  Catalogue,
  Forgotten,
  maxHistoryPart,
  maxPage,
  Receipt,
  Scope,
  Selection,
  Sought,
  Status,
  Token,
  TokenName,
  TraceFilter,
  Verdict
} from "./Daemon.ts"
import * as Dashboard from "./Dashboard.ts"
import { AppId, ClaimedDeviceId, Count, DeviceId } from "./Primitives.ts"
import { Arrival } from "./SanitizedEvent.ts"
import { Decision, TraceRecord } from "./Trace.ts"

const said = { message: Schema.String }

export class BadRequest extends Schema.TaggedError<BadRequest>()("BadRequest", said, { httpApiStatus: 400 }) {}
export class Unauthorized extends Schema.TaggedError<Unauthorized>()("Unauthorized", said, { httpApiStatus: 401 }) {}
export class Forbidden extends Schema.TaggedError<Forbidden>()("Forbidden", said, { httpApiStatus: 403 }) {}
export class TooSlow extends Schema.TaggedError<TooSlow>()("TooSlow", said, { httpApiStatus: 408 }) {}
export class TooLarge extends Schema.TaggedError<TooLarge>()("TooLarge", said, { httpApiStatus: 413 }) {}
export class NothingTaken extends Schema.TaggedError<NothingTaken>()(
  "NothingTaken",
  { ...said, ...Receipt.fields },
  { httpApiStatus: 422 }
) {}

const later = { ...said, retry_after_secs: Count }

export class TooMany extends Schema.TaggedError<TooMany>()("TooMany", later) {}
export class Unavailable extends Schema.TaggedError<Unavailable>()("Unavailable", later) {}

const withRetryAfter = <E extends TooMany | Unavailable>(
  error: Schema.Codec<E, unknown>,
  status: number
): Schema.Codec<E, unknown> =>
  HttpApiSchema.encodeToWithHeaders<typeof error, typeof error, { "retry-after": typeof Count }>(
    { body: HttpApiSchema.status(status)(error), headers: { "retry-after": Count } },
    { decode: ({ body }): E => body, encode: (body) => ({ body, headers: { "retry-after": body.retry_after_secs } }) }
  )(error)

const unavailable = withRetryAfter(Unavailable, 503)

/** The scope that an endpoint needs. One that names none is for administrators. */
export const NeededScope = Context.Reference<Scope>("dipecs/Api/NeededScope", { defaultValue: () => "admin" })

/** Whether a device's token may use an endpoint. Its handler must then keep to that device. */
export const ForDevices = Context.Reference<boolean>("dipecs/Api/ForDevices", { defaultValue: () => false })

export class Caller extends Context.Service<
  Caller,
  { readonly name: string; readonly device: DeviceId | undefined; readonly isValid: Effect.Effect<boolean> }
>()("dipecs/Api/Caller") {}

export class Guard extends HttpApiMiddleware.Service<Guard, { provides: Caller }>()("dipecs/Api/Guard", {
  security: { bearer: HttpApiSecurity.bearer },
  error: [Unauthorized, Forbidden, unavailable]
}) {}

/** Holds a body to its limits, and puts the fault of a malformed request into words. */
export class Wellformed extends HttpApiMiddleware.Service<Wellformed>()("dipecs/Api/Wellformed", {
  error: [BadRequest, TooSlow, TooLarge]
}) {}

const about = (scope: Scope, summary: string): Context.Context<never> =>
  Context.add(OpenApi.annotations({ summary, description: `Needs the ${scope} scope.` }), NeededScope, scope)

const guarded = HttpApiGroup.make("daemon", { topLevel: true })
  .add(
    HttpApiEndpoint.post("upload", "/v1/events", {
      query: { device: Schema.optional(ClaimedDeviceId) },
      payload: [
        Schema.String.pipe(HttpApiSchema.asText({ contentType: "application/x-ndjson" })),
        Schema.Struct({ events: Schema.Array(Schema.Unknown) })
      ],
      success: Receipt,
      error: [NothingTaken, withRetryAfter(TooMany, 429)]
    })
      .annotateMerge(about("ingest", "Take rows, and answer once they are stored"))
      .annotate(ForDevices, true),
    HttpApiEndpoint.get("traces", "/v1/traces", {
      query: {
        ...TraceFilter.fields,
        after: Schema.optional(Count),
        limit: Schema.optional(Count.check(Schema.isBetween({ minimum: 1, maximum: maxPage })))
      },
      success: Schema.Struct({ records: Schema.Array(TraceRecord), next: Count, has_more: Schema.Boolean })
    })
      .annotateMerge(
        about("read", "A page of stored records, oldest first. Pass its `next` as `after` for the following one.")
      )
      .annotate(ForDevices, true),
    HttpApiEndpoint.get("decisions", "/v1/decisions", {
      query: { device: Schema.optional(DeviceId) },
      success: HttpApiSchema.StreamSse({ data: Decision })
    })
      .annotateMerge(about("read", "Decisions as they are made"))
      .annotate(ForDevices, true),
    HttpApiEndpoint.get("status", "/v1/status", { success: Status }).annotateMerge(
      about("read", "How the daemon stands")
    ),
    HttpApiEndpoint.get("metrics", "/metrics", {
      success: Schema.String.pipe(HttpApiSchema.asText({ contentType: "text/plain; version=0.0.4; charset=utf-8" }))
    }).annotateMerge(about("read", "Metrics, for Prometheus")),
    HttpApiEndpoint.get("openApi", "/openapi.json", { success: Schema.Unknown }).annotateMerge(
      about("read", "This document")
    ),
    HttpApiEndpoint.post("pause", "/v1/pause").annotateMerge(
      about("admin", "Run no action and ask no cloud model. Events are still learned and traced.")
    ),
    HttpApiEndpoint.post("resume", "/v1/resume").annotateMerge(about("admin", "End a pause")),
    HttpApiEndpoint.post("forget", "/v1/forget", {
      payload: Selection,
      success: Forgotten
    }).annotateMerge(about("admin", "Remove events from the store and from what was learned")),
    HttpApiEndpoint.post("learn", "/v1/history", {
      payload: Schema.Struct({ arrivals: Schema.Array(Arrival).check(Schema.isMaxLength(maxHistoryPart)) }),
      success: Receipt
    }).annotateMerge(
      about("admin", "Teach from sanitized events of the past, oldest first. Nothing is traced or run.")
    ),
    HttpApiEndpoint.get("capabilities", "/v1/capabilities", { success: Catalogue }).annotateMerge(
      about("read", "The providers, and what can be called")
    ),
    HttpApiEndpoint.post("call", "/v1/calls", {
      payload: Schema.Struct(Struct.pick(Aci.Request.fields, ["action", "params"])),
      success: Aci.Response
    }).annotateMerge(about("call", "Call a capability through the policy. Its own code is in the body.")),
    HttpApiEndpoint.post("addProvider", "/v1/providers", {
      payload: Schema.Struct({ manifest: Schema.String }),
      success: Aci.ProviderStatus
    }).annotateMerge(about("admin", "Make a provider known by the path of its manifest")),
    HttpApiEndpoint.put("grantProvider", "/v1/providers/:name/grant", {
      params: { name: Aci.Name },
      payload: Schema.Struct({ permissions: Schema.optional(Schema.Array(Aci.Name)) }),
      success: Aci.ProviderStatus
    }).annotateMerge(about("admin", "Grant a provider these permissions, or those that it asks for")),
    HttpApiEndpoint.delete("removeProvider", "/v1/providers/:name", {
      params: { name: Aci.Name }
    }).annotateMerge(about("admin", "Remove a provider and its grant")),
    HttpApiEndpoint.get("approvals", "/v1/approvals", {
      success: Schema.Array(Approval)
    }).annotateMerge(about("admin", "What waits for a person, with its parameters")),
    HttpApiEndpoint.post("review", "/v1/approvals/:id", {
      params: { id: Schema.String },
      payload: Answer,
      success: Verdict
    }).annotateMerge(about("admin", "Allow or deny an action, once")),
    HttpApiEndpoint.get("tokens", "/v1/tokens", { success: Schema.Array(Token) }).annotateMerge(
      about("admin", "The tokens that were issued")
    ),
    HttpApiEndpoint.post("issueToken", "/v1/tokens", {
      payload: Schema.Struct({
        name: TokenName,
        scopes: Token.fields.scopes,
        device: Schema.optional(ClaimedDeviceId)
      }),
      success: Schema.Struct({ ...Token.fields, secret: Schema.String })
    }).annotateMerge(about("admin", "Issue a token. Its secret is shown this once.")),
    HttpApiEndpoint.delete("revokeToken", "/v1/tokens/:name", {
      params: { name: TokenName }
    }).annotateMerge(about("admin", "Revoke a token"))
  )
  // A misspelt field would widen what is listed, or forgotten.
  .annotate(HttpApi.QueryParseOptions, { onExcessProperty: "error" })
  .annotate(HttpApi.PayloadParseOptions, { onExcessProperty: "error" })
  .middleware(Wellformed)
  .middleware(Guard)

const dashboard = HttpApiGroup.make("dashboard")
  .add(
    HttpApiEndpoint.get("overview", "/v1/devices", {
      query: { prefix: Schema.optional(Sought) },
      success: Dashboard.Overview
    }).annotateMerge(about("read", "Up to 50 devices that have decisions")),
    HttpApiEndpoint.get("recent", "/v1/recent", {
      query: { device: DeviceId },
      success: Schema.Array(Decision)
    }).annotateMerge(about("read", "A device's last decisions, newest first")),
    HttpApiEndpoint.get("timeline", "/v1/timeline", {
      query: Dashboard.TimelineQuery.fields,
      success: Dashboard.Timeline
    }).annotateMerge(about("read", "A device's use of apps and its decisions, over a span of time")),
    HttpApiEndpoint.get("scores", "/v1/scores", {
      query: { days: Count.check(Schema.isBetween({ minimum: 1, maximum: 366 })), device: Schema.optional(DeviceId) },
      success: Schema.Array(Dashboard.DayScore)
    }).annotateMerge(about("read", "How the forecast and its baselines did, by day")),
    HttpApiEndpoint.get("apps", "/v1/apps", {
      query: { device: DeviceId },
      success: Schema.Array(Dashboard.StoredApp)
    }).annotateMerge(about("read", "The apps that a device's decisions name")),
    HttpApiEndpoint.get("cloud", "/v1/cloud", {
      query: { fate: Dashboard.CloudFate, before: Schema.optional(Count) },
      success: Dashboard.CloudLog
    }).annotateMerge(about("read", "The windows that were sent to a cloud model, or held back for one reason")),
    HttpApiEndpoint.post("markPrivate", "/v1/private-apps", {
      payload: Schema.Struct({ app: AppId, is_private: Schema.Boolean })
    }).annotateMerge(about("admin", "Keep an app's windows from the cloud, or take that mark off")),
    HttpApiEndpoint.post("invite", "/v1/sign-in-codes", {
      success: Schema.Struct({ code: Schema.String })
    }).annotateMerge(about("admin", "A code that signs one browser in, within two minutes"))
  )
  .annotate(HttpApi.QueryParseOptions, { onExcessProperty: "error" })
  .middleware(Wellformed)
  .middleware(Guard)

// The code is in a header, so that no body is read for a stranger.
const door = HttpApiGroup.make("door").add(
  HttpApiEndpoint.post("signIn", "/v1/sign-in", {
    headers: { "dipecs-code": Schema.optional(Schema.String) },
    success: Schema.Struct({ secret: Schema.String }),
    error: [Unauthorized, unavailable]
  }).annotateMerge(OpenApi.annotations({ summary: "Trade a sign-in code for a token" }))
)

const open = HttpApiGroup.make("open").add(
  HttpApiEndpoint.get("health", "/healthz", { success: Schema.Struct({ status: Schema.Literal("ok") }) }),
  HttpApiEndpoint.get("readiness", "/readyz", {
    success: Schema.Struct({ status: Schema.Literal("ok") }),
    error: unavailable
  })
)

export const Api = HttpApi.make("dipecs")
  .add(guarded, dashboard, door, open)
  .annotateMerge(OpenApi.annotations({ title: "dipecs", version: "1" }))
