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
import type * as Protocol from "../../schema/Settings.ts"
import { type Availability, CloudLlm, CloudLlmError } from "../../src/backends/CloudLlm.ts"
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

const verdictOn = (status: number, body: string): Verdict => {
  if (status === 401)
    return {
      reason: "unauthorized",
      waitMs: Infinity,
      advice: "refused the key. Fix cloud_llm.api_key, and reload or restart"
    }
  if (status === 403)
    return {
      reason: "unauthorized",
      waitMs: hourMs,
      advice: "denied access. Check cloud_llm.api_key; it is tried again in an hour"
    }
  if (status === 402 || (status === 429 && body.includes("insufficient_quota")))
    return {
      reason: "out_of_credit",
      waitMs: hourMs,
      advice: "says that the account is out of credit. It is tried again in an hour"
    }
  if (status === 429) return { reason: "rate_limited", waitMs: 2000 }
  if (status >= 500 || status === 408) return { reason: "unavailable" }
  if (status < 400)
    return {
      reason: "rejected",
      advice: "redirects, which is not followed. Set cloud_llm.endpoint to the final address"
    }
  return { reason: "rejected", advice: "rejected a request. Check cloud_llm.endpoint and cloud_llm.model" }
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
    const text = yield* Effect.catchReason(
      Stream.mkString(Stream.decodeText(bytes)),
      "HttpClientError",
      "EmptyBodyError",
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

/** `current` is asked each time. With new settings, what was learned of the server is dropped, except how long it asked us to wait. */
export const make: (current: () => CloudSettings) => Effect.Effect<Client, never, HttpClient.HttpClient> =
  Effect.fnUntraced(function* (current) {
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

    const refused = Effect.fnUntraced(function* (
      own: typeof known,
      used: Dialect.Dialect,
      reply: Effect.Success<ReturnType<typeof post>>
    ) {
      const { retryAfter, status, text } = reply
      const adapted = (status === 400 || status === 422) && Dialect.after(text, used)
      if (adapted) {
        if (own.dialect === used) own.dialect = adapted
        return yield* fail("other_dialect")
      }
      const nowMs = clock.currentTimeMillisUnsafe()
      const { advice, reason, waitMs = 0 } = verdictOn(status, text)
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
      const { dialect, settings } = own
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
      const reply = yield* post(client, settings, request)
      const { status, text } = reply
      const completion = status >= 200 && status < 300 ? Option.getOrNull(Reply.completionOf(text)) : undefined
      const [input_tokens, output_tokens] = [
        completion?.usage?.prompt_tokens ?? undefined,
        completion?.usage?.completion_tokens ?? undefined
      ]
      note({ ...call, status, input_tokens, output_tokens })
      spending.tokens = completion === undefined ? 0 : (input_tokens ?? 0) + (output_tokens ?? 0) || estimate
      yield* Effect.ignore(book.put(spending))
      if (completion === undefined) return yield* refused(own, dialect, reply)
      own.problem = null
      const answer = completion === null ? "nonsense" : Reply.answerOf(completion, context, settings.api_key)
      return typeof answer === "string" ? yield* fail(answer) : answer
    })

    return { availability: () => availability(), decide, problem: () => server().problem }
  })

/** Takes its endpoint, model and key from the `cloud_llm` settings. */
export const layer: Layer.Layer<CloudLlm, never, HttpClient.HttpClient> = Layer.effect(
  CloudLlm,
  Effect.flatMap(Settings, ({ cloud_llm }) => make(() => cloud_llm))
)
