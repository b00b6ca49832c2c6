/** ACI, the contract between a controller and the programs that offer it capabilities. It is one method, and adding a capability never changes it. */
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { RiskLevel } from "./Intent.ts"

export const CapabilityId = Schema.String.check(
  Schema.isMaxLength(64),
  Schema.isPattern(/^(?:main|sub)(?:\.[a-z][a-z0-9_]*)+$/, { expected: "a name such as main.light.toggle" })
)

/** Of a provider, a caller or a permission. */
export const Name = Schema.String.check(
  Schema.isPattern(/^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$/, { expected: "a name of up to 64 letters, digits, _, . and -" })
)

export const Request = Schema.Struct({
  action: Schema.String,
  params: Schema.optional(Schema.Unknown),
  token: Schema.String,
  /** It must be who the token was issued to. */
  caller: Schema.String
})
export type Request = typeof Request.Type

/** Each error's code in words, and in numbers as HTTP has it. */
export const statuses = {
  pending: 202,
  bad_request: 400,
  bad_params: 400,
  unauthorized: 401,
  forbidden: 403,
  denied: 403,
  unknown_action: 404,
  too_large: 413,
  busy: 429,
  handler_failed: 500,
  bad_response: 502,
  unavailable: 503,
  timeout: 504
} as const
export type ErrorCode = keyof typeof statuses

export const Response = Schema.Struct({
  /** 200 with `data`, or else with `error`. */
  code: Schema.Int,
  data: Schema.optional(Schema.Unknown),
  error: Schema.optional(
    Schema.Struct({ code: Schema.String, message: Schema.String, detail: Schema.optional(Schema.Unknown) })
  )
})
export type Response = typeof Response.Type

/** The one method. Whatever goes wrong is a response too. */
export type Call = (request: Request) => Effect.Effect<Response>

export const ok = (data: unknown): Response => ({ code: 200, data: data ?? null })

export const error = (code: ErrorCode, message: string, detail?: unknown): Response => ({
  code: statuses[code],
  error: { code, message, detail }
})

/** The action that lists a provider's capabilities. */
export const listAction = "aci.list"

/** Of dipecs itself: the end of a call that was answered with `pending`. */
export const resultAction = "aci.result"

/** Of dipecs itself: denies the caller's own call that waits, and gives its end. */
export const withdrawAction = "aci.withdraw"

/** The action that gives the holder of a session token a one-time token, for one call of another action. */
export const tokenAction = "aci.token"

export const TokenParams = Schema.Struct({ action: Schema.Union([CapabilityId, Schema.Literal(listAction)]) })

export const Capability = Schema.Struct({
  id: CapabilityId,
  name: Schema.String.check(Schema.isMaxLength(200)),
  description: Schema.String.check(Schema.isMaxLength(4000)),
  /** JSON Schema of an object. */
  params_schema: Schema.Record(Schema.String, Schema.Unknown),
  risk: RiskLevel,
  /** Each must be in the provider's manifest. */
  permissions: Schema.Array(Name),
  /** The capability that undoes this one when it is called with this one's result. */
  undo: Schema.optional(CapabilityId)
})
export type Capability = typeof Capability.Type

/** What a provider leaves in a JSON file, for a controller to find it by. Relative paths start from that file's folder. */
export const Manifest = Schema.Struct({
  name: Name,
  permissions: Schema.Array(Name),
  /** `unix:PATH`, or an `http://` URL on loopback. */
  endpoint: Schema.String,
  /** An owner-only file that holds the controller's session token. It is read again after a 401. */
  token_file: Schema.String,
  /** A program and its arguments, which start the provider if it is not running. No shell sees them. */
  wake: Schema.optional(Schema.NonEmptyArray(Schema.String))
})
export type Manifest = typeof Manifest.Type

/** What dipecs calls itself to its providers. */
export const controllerName = "dipecs"

/** Of a request or a response, as JSON. */
export const maxMessageBytes = 1024 * 1024

/** A capability that can be called through dipecs, at the risk that counts for it. */
export const Offer = Schema.Struct({ ...Capability.fields, provider: Name })
export type Offer = typeof Offer.Type

export const ProviderStatus = Schema.Struct({
  name: Name,
  kind: Schema.Literals(["manifest", "mcp", "bridge", "builtin"]),
  /** A stopped one is woken by a call. Neither one that is not granted nor one that is refused can be called. */
  state: Schema.Literals(["ready", "stopped", "failing", "not_granted", "refused"]),
  /** Why, and what a person can do. */
  detail: Schema.NullOr(Schema.String),
  permissions: Schema.Array(Name),
  capabilities: Schema.Array(CapabilityId)
})
export type ProviderStatus = typeof ProviderStatus.Type
