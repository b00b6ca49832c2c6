/**
 * One trace for each firing. The step is synchronous and shared by thousands of events, so it only
 * marks times here, and a sampled firing's spans are made from those once it is recorded.
 */
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as References from "effect/References"
import * as Tracer from "effect/Tracer"
import type { ActionRecord } from "../../schema/Action.ts"
import type { Attempt } from "../../schema/Route.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import { minuteMs } from "../../schema/Time.ts"
import type { Decision, TraceRecord } from "../../schema/Trace.ts"
import type { Batch } from "../ingress/Intake.ts"
import type { Routing } from "../router/Router.ts"

interface Sampled {
  readonly tracer: Tracer.Tracer
  readonly firingsPerSec: number
}

/** Without this, the program's own tracer gets every firing, and with Effect's default one nothing is traced. */
export const Tracing = Context.Reference<Sampled | null>("dipecs/Tracing", { defaultValue: () => null })

type Key = Pick<Decision, "window_id" | "position">
type Attributes = Readonly<Record<string, unknown>>

/** In nanoseconds since 1970. */
interface Marks {
  readonly root: Tracer.Span
  readonly before: ReadonlyArray<readonly [name: string, start: bigint]>
  readonly fired: bigint
  answered: bigint
  judged: bigint
  recorded: bigint
}

const burstSecs = 10
const maxLinks = 8
const maxCollectingMs = minuteMs
const millis = (ms: number): bigint => BigInt(ms) * 1_000_000n
const micros = (us: number): bigint => BigInt(us) * 1000n
const keyOf = ({ position, window_id }: Key): string => `${window_id}.${position}`

const ofAttempt = ({ backend, call, outcome }: Attempt): Attributes => {
  const [, address, port = 443] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(call?.server ?? "") ?? []
  return {
    "dipecs.backend": backend,
    "dipecs.attempt.outcome": outcome,
    ...(call && {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "openai",
      "gen_ai.output.type": "json",
      "gen_ai.request.model": call.model,
      "gen_ai.usage.input_tokens": call.input_tokens,
      "gen_ai.usage.output_tokens": call.output_tokens,
      "http.response.status_code": call.status,
      "server.address": address,
      "server.port": Number(port)
    })
  }
}

const ofAction = (action: ActionRecord, namesApps: boolean): Attributes => ({
  "dipecs.action.id": action.action_id,
  "dipecs.action.type": action.action_type,
  "dipecs.action.target": namesApps ? action.target : action.target?.split(":")[0],
  "dipecs.action.risk": action.risk,
  "dipecs.action.state": action.state,
  "dipecs.action.denial_reason": action.denial_reason,
  "dipecs.action.simulated": action.simulated,
  "dipecs.action.retries": action.retries
})

export class Spans {
  /** The batch that is being applied, and the span that sent it. */
  cause: { readonly read: Batch["read"]; readonly link: Tracer.AnySpan | undefined } | null = null
  readonly #open = new Map<string, Marks>()
  readonly #unwritten = new WeakMap<TraceRecord, Marks>()
  readonly #links = new Map<string, Set<Tracer.AnySpan>>()
  /** When the firings sampled so far are paid for, in seconds. */
  #paidUntil = 0
  readonly #tracing: Sampled
  readonly #clock: Clock.Clock
  #namesApps = false

  constructor(tracing: Sampled, clock: Clock.Clock) {
    this.#tracing = tracing
    this.#clock = clock
  }

  /** Lets a window's final firing link to the batch that has just added to it. */
  joined(windowId: string): void {
    const links = this.#links.get(windowId) ?? new Set()
    if (this.cause?.link && links.size < maxLinks) this.#links.set(windowId, links.add(this.cause.link))
  }

  fired(context: StructuredContext, { entry, mayEscalate }: Routing, namesApps: boolean): void {
    this.#namesApps = namesApps
    const { at_ms, trigger, window_id } = context
    const earlier = trigger === null && this.#links.size > 0 ? this.#links.get(window_id) : undefined
    if (earlier) this.#links.delete(window_id)
    if (entry !== "CloudLlm" && !mayEscalate && !this.#isWithinRate()) return
    const linked = [...new Set([...(earlier ?? []), ...(this.cause?.link ? [this.cause.link] : [])])]
    const fired = this.#clock.currentTimeNanosUnsafe()
    const read = trigger === null ? undefined : this.cause?.read
    const waited = read ? read.startNs - millis(at_ms) : -1n
    const before: Marks["before"] = [
      ...(waited >= 0n && waited < millis(maxCollectingMs) ? [["Collecting", millis(at_ms)] as const] : []),
      ...(read ? [["Sanitizing", read.startNs] as const] : []),
      ["Aggregating", read?.endNs ?? fired]
    ]
    const links = linked.map((span) => ({ span, attributes: {} }))
    const root = this.#start("dipecs.firing", undefined, before[0]?.[1] ?? fired, "internal", links)
    if (root.sampled)
      this.#open.set(keyOf(context), { root, before, fired, answered: fired, judged: fired, recorded: 0n })
  }

  mark(firing: Key, moment: "answered" | "judged"): void {
    const marks = this.#open.size > 0 && this.#open.get(keyOf(firing))
    if (marks) marks[moment] = this.#clock.currentTimeNanosUnsafe()
  }

  /** Returns the record to keep, which names its trace. */
  recorded(record: TraceRecord): TraceRecord {
    const marks = record.type === "decision" && this.#open.size > 0 && this.#open.get(keyOf(record))
    if (!marks) return record
    this.#open.delete(keyOf(record))
    marks.recorded = this.#clock.currentTimeNanosUnsafe()
    const named = { ...record, trace_id: marks.root.traceId }
    this.#unwritten.set(named, marks)
    return named
  }

  written(records: ReadonlyArray<TraceRecord>, isKept: boolean): void {
    for (const record of records) {
      const marks = this.#unwritten.get(record)
      if (marks && record.type === "decision") this.#tell(record, marks, isKept)
    }
  }

  #isWithinRate(): boolean {
    const now = this.#clock.currentTimeMillisUnsafe() / 1000
    const paidUntil = this.#paidUntil > now + 2 * burstSecs ? now : Math.max(this.#paidUntil, now)
    if (paidUntil > now + burstSecs) return false
    this.#paidUntil = paidUntil + 1 / this.#tracing.firingsPerSec
    return true
  }

  #start(
    name: string,
    parent: Tracer.Span | undefined,
    startTime: bigint,
    kind: Tracer.SpanKind,
    links: Array<Tracer.SpanLink> = []
  ): Tracer.Span {
    const place = { parent: Option.fromUndefinedOr(parent), root: parent === undefined, annotations: Context.empty() }
    return this.#tracing.tracer.span({ name, links, startTime, kind, sampled: true, ...place })
  }

  #end(span: Tracer.Span, endTime: bigint, attributes: Attributes = {}, error?: string): Tracer.Span {
    for (const [key, value] of Object.entries({ ...attributes, "error.type": error }))
      if (value != null) span.attribute(key, value)
    span.end(endTime, error ? Exit.fail(error) : Exit.void)
    return span
  }

  #tell(decision: Decision, { answered, before, fired, judged, recorded, root }: Marks, isKept: boolean): void {
    const now = this.#clock.currentTimeNanosUnsafe()
    const state = (name: string, start: bigint, end: bigint, error?: string): Tracer.Span =>
      this.#end(this.#start(name, root, start, "internal"), end, {}, error)
    before.forEach(([name, start], index) => state(name, start, before[index + 1]?.[1] ?? fired))

    const inferring = state("Inferring", fired, answered)
    let at = fired
    for (const attempt of decision.attempts) {
      const { backend, call, error, latency_us } = attempt
      if (call && millis(call.sent_ms) > at + 1_000_000n) at = millis(call.sent_ms)
      const span = this.#start(call ? `chat ${call.model}` : backend, inferring, at, call ? "client" : "internal")
      this.#end(span, (at += micros(latency_us)), ofAttempt(attempt), error)
    }

    // Actions that ran did so one after another, up to the record.
    const ran = decision.actions.filter(({ states }) => states.includes("Executing"))
    const decided = judged > answered ? judged : recorded
    const evaluating = state("Evaluating", answered, decided)
    const executing = ran.length > 0 ? state("Executing", decided, recorded) : evaluating
    at = ran.reduce((start, { latency_us = 0 }) => start - micros(latency_us), recorded)
    for (const action of decision.actions) {
      const didRun = ran.includes(action)
      const span = this.#start(action.action_type, didRun ? executing : evaluating, didRun ? at : answered, "internal")
      const end = didRun ? (at += micros(action.latency_us ?? 0)) : decided
      this.#end(span, end, ofAction(action, this.#namesApps), action.state === "Completed" ? undefined : action.error)
    }

    state("Recording", recorded, now, isKept ? undefined : "not_stored")
    this.#end(root, now, {
      "dipecs.window.id": decision.window_id,
      "dipecs.firing": decision.firing,
      "dipecs.trigger": decision.firing === "early" ? decision.trigger : undefined,
      "dipecs.route": decision.route,
      "dipecs.route_reason": decision.route_reason,
      "dipecs.outcome": decision.outcome,
      "dipecs.held": decision.held,
      "dipecs.forecast.app": this.#namesApps ? decision.forecast?.[0]?.app : undefined
    })
  }
}

/** Undefined while nothing is traced, which then costs nothing. */
export const make: Effect.Effect<Spans | undefined> = Effect.gen(function* () {
  const tracer = yield* Tracer.Tracer
  const hasOwn = tracer !== Tracer.nativeTracer && (yield* References.TracerEnabled)
  const tracing = (yield* Tracing) ?? (hasOwn ? { tracer, firingsPerSec: Infinity } : null)
  return tracing ? new Spans(tracing, yield* Clock.Clock) : undefined
})
