/** A capability: what it declares, and the handler behind its schema. */
import * as Cause from "effect/Cause"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as SchemaIssue from "effect/SchemaIssue"
import * as SchemaParser from "effect/SchemaParser"
import * as Aci from "../../../schema/Aci.ts"
import type { RiskLevel } from "../../../schema/Intent.ts"
import { crashed } from "../transport/Wire.ts"

export interface Spec<A> {
  /** Such as `main.light.toggle`. */
  readonly id: string
  /** For people. The id, unless given. */
  readonly name?: string
  /** Models choose a tool by it. */
  readonly description: string
  /** A struct. Without one, the capability takes no parameters. */
  readonly params?: Schema.Codec<A, unknown>
  /** Medium unless given, so that a person approves each call. */
  readonly risk?: RiskLevel
  readonly permissions?: ReadonlyArray<string>
  /** The capability that undoes this one when it is called with this one's result. */
  readonly undo?: string
  /** 30 seconds unless given. */
  readonly timeout?: Duration.Input
}

/** The caller reads this, and the message of an effect's own error. Of anything else thrown, it learns only that it was. */
export class Failure extends Schema.TaggedError<Failure>()("Failure", {
  message: Schema.String,
  /** For a call that is refused, and not failed. */
  code: Schema.optional(Schema.Literals(["bad_params", "denied", "busy"])),
  detail: Schema.optional(Schema.Unknown)
}) {}

export interface Invocation {
  /** Who the token was issued to. */
  readonly caller: string
  /** Aborted when the call times out or its caller hangs up. */
  readonly signal: AbortSignal
}

type Outcome = Effect.Effect<unknown, unknown> | PromiseLike<unknown> | Schema.Json | NotAnEffect | void
type NotAnEffect = object & { readonly [Effect.TypeId]?: never }

export type Handler<A> = (params: A, invocation: Invocation) => Outcome

export interface Capability {
  readonly info: Aci.Capability
  readonly run: (params: unknown, caller: string) => Effect.Effect<Aci.Response>
}

const maxIssues = 10

const formatIssue = SchemaIssue.makeFormatterStandardSchemaV1()

const badParams = (issue: SchemaIssue.Issue): Aci.Response => {
  const issues = formatIssue(issue)
    .issues.slice(0, maxIssues)
    .map(({ message, path = [] }) => ({ path: path.join(".").slice(0, 200), message: message.slice(0, 200) }))
  const words = issues.map(({ message, path }) => `${path || "params"}: ${message}`)
  return Aci.error("bad_params", `Invalid parameters. ${words.join("; ")}`, { issues })
}

const NoParams = Schema.Record(Schema.String, Schema.Never)

/** An empty struct would accept anything but null. */
const takesNothing = ({ ast }: Schema.Top = Schema.Struct({})): boolean =>
  ast._tag === "Objects" && ast.propertySignatures.length + ast.indexSignatures.length === 0

const jsonSchemaOf = (schema: Schema.Top): Aci.Capability["params_schema"] => {
  const { definitions, schema: root } = Schema.toJsonSchemaDocument(schema, { onExcessProperty: "error" })
  const named = typeof root.$ref === "string" ? definitions[root.$ref.replace("#/$defs/", "")] : undefined
  return { ...(named ?? root), ...(Object.keys(definitions).length > 0 && { $defs: definitions }) }
}

/** Makes its signal only for a handler that asks, because that costs more than the rest of a call. */
class LazyInvocation implements Invocation {
  readonly caller: string
  #controller: AbortController | undefined

  constructor(caller: string) {
    this.caller = caller
  }

  get signal(): AbortSignal {
    return (this.#controller ??= new AbortController()).signal
  }

  abort(): void {
    ;(this.#controller ??= new AbortController()).abort()
  }
}

export const make = <A = Record<string, never>>(spec: Spec<A>, handler: Handler<A>): Capability => {
  const { description, id, name = id, permissions = [], risk = "Medium", timeout = "30 seconds", undo } = spec
  const isEmpty = takesNothing(spec.params)
  // With no schema given, `A` is its default, which is this schema's type.
  const schema = (isEmpty ? NoParams : spec.params) as Schema.Codec<A, unknown>
  const params_schema = isEmpty ? { type: "object", properties: {}, additionalProperties: false } : jsonSchemaOf(schema)
  const decode = SchemaParser.decodeUnknownEffect(Schema.toCodecJson(schema), { onExcessProperty: "error" })
  const timeout_ms = Duration.toMillis(timeout)
  const late = Effect.succeed(Aci.error("timeout", `${id} took more than ${timeout_ms} ms.`, { timeout_ms }))

  const handle = (params: A, caller: string): Effect.Effect<Aci.Response, unknown> => {
    const invocation = new LazyInvocation(caller)
    const outcome = handler(params, invocation)
    if (!Effect.isEffect(outcome) && !Predicate.isPromiseLike(outcome)) return Effect.succeed(Aci.ok(outcome))
    // `Outcome` admits no effect that needs a service, which `isEffect` does not carry over.
    const work = Effect.isEffect(outcome) ? (outcome as Effect.Effect<unknown, unknown>) : Effect.promise(() => outcome)
    return work.pipe(
      Effect.map(Aci.ok),
      Effect.onInterrupt(() => Effect.sync(() => invocation.abort())),
      Effect.timeoutOrElse({ duration: timeout_ms, orElse: () => late })
    )
  }

  const failed = (cause: Cause.Cause<unknown>): Effect.Effect<Aci.Response> => {
    const error = Cause.squash(cause)
    if (error instanceof Failure)
      return Effect.succeed(Aci.error(error.code ?? "handler_failed", error.message, error.detail))
    if (!Cause.hasFails(cause)) return Effect.as(Effect.logError(`${id} failed`, cause), crashed)
    const message = error instanceof Error ? error.message : typeof error === "string" ? error : ""
    const detail = Predicate.hasProperty(error, "_tag") ? { kind: error._tag } : undefined
    return Effect.succeed(Aci.error("handler_failed", message || `${id} failed.`, detail))
  }

  return {
    info: { id, name, description, params_schema, risk, permissions, ...(undo !== undefined && { undo }) },
    run: (params, caller) =>
      Effect.suspend(() => decode(params ?? {})).pipe(
        Effect.matchEffect({
          onFailure: (issue) => Effect.succeed(badParams(issue)),
          onSuccess: (decoded) => handle(decoded, caller)
        }),
        Effect.catchCause(failed)
      )
  }
}
