/**
 * CloudLlm on any OpenAI-compatible chat endpoint. It posts for itself rather than through
 * `LanguageModel`, whose errors and spans quote the server's words, and with them an echoed key.
 * Here nothing that a server says is logged or kept, but its status.
 */
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Headers from "effect/http/Headers"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { BackendFailure } from "../../schema/Route.ts"
import { appOf } from "../../schema/SanitizedEvent.ts"
import type * as Protocol from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import { type Availability, CloudLlm, CloudLlmError } from "../../src/backends/CloudLlm.ts"
import { Pause } from "../../src/Pause.ts"
import { Settings } from "../../src/Settings.ts"
import { Budget, hourMs, SpendingBook } from "./Budget.ts"
import * as Dialect from "./Dialect.ts"
import * as Prompt from "./Prompt.ts"
import * as Reply from "./Reply.ts"

type CloudSettings = Protocol.Settings["cloud_llm"]

const maxReplyBytes = 512 * 1024
const maxWaitMs = 24 * hourMs
const bytesPerToken = 3

export const urlOf = (endpoint: string): URL => {
  const url = new URL(endpoint)
  url.pathname = `${url.pathname.replace(/(?:\/chat\/completions)?\/*$/, "")}/chat/completions`
  return url
}

interface Verdict {
  readonly reason: BackendFailure
  /** How long to send nothing, if the server does not say. */
  readonly waitMs?: number
  /** What a person must do. */
  readonly advice?: string
}

type Refusal = { readonly status: number; readonly retryAfter: string | undefined; readonly text: string }

/** The first that applies counts. Some servers say with 400 what others have a status for. */
// oxfmt-ignore
const verdicts: ReadonlyArray<readonly [applies: (refusal: Refusal) => boolean, verdict: Verdict]> = [
  [({ status, text }) => status === 401 || (status === 400 && /api[ _]key not valid|invalid[ _]api[ _]key/i.test(text)),
    { reason: "unauthorized", waitMs: Infinity, advice: "refused the key. Fix cloud_llm.api_key, and reload or restart" }],
  [({ status }) => status === 403,
    { reason: "unauthorized", waitMs: hourMs, advice: "denied access. Check cloud_llm.api_key; it is tried again in an hour" }],
  [({ retryAfter, status, text }) => status === 402 || (status < 500 && !retryAfter && /insufficient_quota|Arrearage/.test(text)),
    { reason: "out_of_credit", waitMs: hourMs, advice: "says that the account is out of credit. It is tried again in an hour" }],
  [({ status }) => status === 429, { reason: "rate_limited", waitMs: 2000 }],
  [({ status }) => status >= 500 || status === 408, { reason: "unavailable" }],
  [({ status }) => status < 400,
    { reason: "rejected", advice: "redirects, which is not followed. Set cloud_llm.endpoint to the final address" }],
  [({ text }) => /context (?:length|size|window)/i.test(text),
    { reason: "rejected", advice: "has too little context for a request and its answer. Lower cloud_llm.max_output_tokens" }]
]

const otherwise: Verdict = {
  reason: "rejected",
  advice: "rejected a request. Check cloud_llm.endpoint and cloud_llm.model"
}

const fail = (reason: BackendFailure, retry_after_ms?: number): Effect.Effect<never, CloudLlmError> =>
  Effect.fail(new CloudLlmError({ reason, retry_after_ms }))

const post = Effect.fnUntraced(
  function* (client: HttpClient.HttpClient, { api_key, endpoint }: CloudSettings, body: string) {
    const request = HttpClientRequest.post(urlOf(endpoint)).pipe(
      HttpClientRequest.bodyText(body, "application/json"),
      HttpClientRequest.acceptJson
    )
    const response = yield* HttpClient.withScope(client).execute(
      api_key ? HttpClientRequest.bearerToken(request, api_key) : request
    )
    let size = 0
    const bytes = Stream.takeWhile(response.stream, (chunk) => (size += chunk.length) <= maxReplyBytes)
    // A refusal counts even if its body is lost.
    const text = yield* Effect.catchIf(
      Stream.mkString(Stream.decodeText(bytes)),
      ({ reason }) => response.status >= 300 || reason._tag === "EmptyBodyError",
      () => Effect.succeed("")
    )
    return {
      status: response.status,
      retryAfter: response.headers["retry-after"],
      text: size > maxReplyBytes ? "" : text
    }
  },
  Effect.scoped,
  Effect.withTracerEnabled(false),
  Effect.provideService(HttpClient.TracerPropagationEnabled, false),
  Effect.provideService(FetchHttpClient.RequestInit, { redirect: "manual" }),
  Effect.catch(() => fail("connection_lost"))
)

export interface Client extends Required<CloudLlm["Service"]> {
  /** What a person must do before it works again. */
  readonly problem: () => string | null
}

/** `inForce` is asked each time. With new settings, what was learned of the server is dropped, except how long it asked us to wait. */
export const make: (inForce: () => Protocol.Settings) => Effect.Effect<Client, never, HttpClient.HttpClient> =
  Effect.fnUntraced(function* (inForce) {
    const current = (): CloudSettings => inForce().cloud_llm
    const { isPaused } = yield* Pause
    /** What each window will try next. A dialect is kept for all only once it has been answered. */
    const trials = new WeakMap<StructuredContext, Dialect.Dialect>()
    const client = yield* HttpClient.HttpClient
    const clock = yield* Clock.Clock
    const book = yield* SpendingBook
    const budget = new Budget(book.recent)
    const fresh = (
      settings: CloudSettings
    ): { settings: CloudSettings; dialect: Dialect.Dialect; problem: string | null; refusedUntilMs: number } => ({
      settings,
      dialect: Dialect.first,
      problem: null,
      refusedUntilMs: 0
    })
    let known = fresh(current())
    let quietUntilMs = 0
    const server = (): typeof known => (known.settings === current() ? known : (known = fresh(current())))

    const availability = (tokens: number = current().max_output_tokens + 1000): Availability => {
      const [{ refusedUntilMs, settings }, nowMs] = [server(), clock.currentTimeMillisUnsafe()]
      if (settings.endpoint === "") return "not_configured"
      if (nowMs < refusedUntilMs) return "refused"
      if (nowMs < quietUntilMs) return "backing_off"
      return budget.allows(tokens, settings, nowMs) ? "ready" : "budget_spent"
    }

    const refused = Effect.fnUntraced(function* (own: typeof known, context: StructuredContext, reply: Refusal) {
      const { retryAfter, status, text } = reply
      const verdict = verdicts.find(([applies]) => applies(reply))?.[1]
      const adapted =
        !verdict && (status === 400 || status === 422) && Dialect.after(text, trials.get(context) ?? own.dialect)
      if (adapted) {
        trials.set(context, adapted)
        return yield* fail("other_dialect")
      }
      const nowMs = clock.currentTimeMillisUnsafe()
      const { advice, reason, waitMs = 0 } = verdict ?? otherwise
      if (advice === undefined) {
        const asked = Result.getOrUndefined(Headers.parseRetryAfter(retryAfter ?? ""))
        const wait = asked ? Math.min(Duration.toMillis(Headers.retryAfterDelay(asked, nowMs)), maxWaitMs) : waitMs
        quietUntilMs = Math.max(quietUntilMs, nowMs + wait)
        return yield* fail(reason, wait)
      }
      const [problem, before] = [`The cloud model's server ${advice} (HTTP ${status}).`, own.problem]
      Object.assign(own, { problem, refusedUntilMs: nowMs + waitMs })
      if (problem !== before) yield* Effect.logError(`${problem} Windows are decided locally meanwhile.`)
      return yield* fail(reason)
    })

    const decide: Client["decide"] = Effect.fnUntraced(function* (context, note) {
      const own = server()
      const { settings } = own
      const { policy, private_apps } = inForce()
      // The router has seen to this for a first try, but a retry comes later.
      const isPrivate = context.events.some((event) => private_apps.some((app) => app === appOf(event)))
      if (isPaused() || !policy.allow_cloud || isPrivate) return yield* fail("withdrawn")
      const dialect = trials.get(context) ?? own.dialect
      trials.set(context, dialect)
      const request = Prompt.body(context, settings, dialect)
      const estimate = Math.ceil(request.length / bytesPerToken) + settings.max_output_tokens
      // Another window may have met a refusal, or spent the budget, while this one waited to retry.
      const state = availability(estimate)
      if (state === "backing_off")
        return yield* fail("rate_limited", quietUntilMs - clock.currentTimeMillisUnsafe() + 1)
      if (state !== "ready") return yield* fail(state === "budget_spent" ? state : "unauthorized")
      const spending = budget.book(estimate, clock.currentTimeMillisUnsafe())
      yield* Effect.catch(book.put(spending), () => fail("budget_spent"))

      const call = {
        model: settings.model,
        server: urlOf(settings.endpoint).host,
        sent_ms: clock.currentTimeMillisUnsafe(),
        request
      }
      note(call)
      const correct = (tokens: number): Effect.Effect<void> =>
        Effect.ignore(Effect.suspend(() => book.put(Object.assign(spending, { tokens }))))
      const reply = yield* Effect.tapError(post(client, settings, request), () => correct(0))
      const { status, text } = reply
      const completion = status >= 200 && status < 300 ? Option.getOrNull(Reply.completionOf(text)) : undefined
      const [input_tokens, output_tokens] = [
        completion?.usage?.prompt_tokens ?? undefined,
        completion?.usage?.completion_tokens ?? undefined
      ]
      note({ ...call, status, input_tokens, output_tokens })
      yield* correct(completion === undefined ? 0 : (input_tokens ?? 0) + (output_tokens ?? 0) || estimate)
      if (completion === undefined) return yield* refused(own, context, reply)
      Object.assign(own, { dialect, problem: null })
      const answer = completion === null ? "nonsense" : Reply.answerOf(completion, context, inForce())
      return typeof answer === "string" ? yield* fail(answer) : answer
    })

    return { availability: () => availability(), decide, problem: () => server().problem }
  })

/** Takes its endpoint, model and key from the `cloud_llm` settings. */
export const layer: Layer.Layer<CloudLlm, never, HttpClient.HttpClient> = Layer.effect(
  CloudLlm,
  Effect.flatMap(Settings, (settings) => make(() => settings))
)
