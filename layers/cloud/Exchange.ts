/** One request to a chat endpoint, and what a refusal means. */
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import * as Stream from "effect/Stream"
import type { BackendFailure } from "../../schema/Route.ts"
import type { Settings } from "../../schema/Settings.ts"
import { hourMs } from "../../schema/Time.ts"
import { CloudLlmError } from "../../src/backends/CloudLlm.ts"
import * as Dialect from "./Dialect.ts"

const maxReplyBytes = 512 * 1024

const urlOf = (endpoint: string): URL => {
  const url = new URL(endpoint)
  url.pathname = `${url.pathname.replace(/(?:\/chat\/completions)?\/*$/, "")}/chat/completions`
  return url
}

/** Without a port only if that is 443. */
export const serverOf = ({ endpoint }: Settings["cloud_llm"]): string => {
  const url = URL.parse(endpoint)
  return url?.protocol === "http:" && !url.port ? `${url.host}:80` : (url?.host ?? "")
}

interface Verdict {
  readonly reason: BackendFailure
  /** How long to send nothing, if the server does not say. */
  readonly waitMs?: number
  /** What a person must do. */
  readonly advice?: string
}

export type Refusal = { readonly status: number; readonly retryAfter: string | undefined; readonly text: string }

/** The first that applies counts. Some servers say with 400 what others have a status for. */
// oxfmt-ignore
const verdicts: ReadonlyArray<readonly [applies: (refusal: Refusal) => boolean, verdict: Verdict]> = [
  [({ status, text }) => status === 401 || (status === 400 && /api[ _]key not valid|invalid[ _]api[ _]key/i.test(text)),
    { reason: "unauthorized", waitMs: Infinity, advice: "refused the key. Fix cloud_llm.api_key, and reload or restart" }],
  [({ status }) => status === 403,
    { reason: "unauthorized", waitMs: hourMs, advice: "denied access. Check cloud_llm.api_key; it is tried again in an hour" }],
  // Qwen has the same code for its limit of tokens a minute, and tells that apart only by a link.
  [({ retryAfter, status, text }) => status === 402 || (status < 500 && !retryAfter && /insufficient_quota|Arrearage/.test(text) && !text.includes("#token-limit")),
    { reason: "out_of_credit", waitMs: hourMs, advice: "says that the account is out of credit. It is tried again in an hour" }],
  [({ status }) => status === 429, { reason: "rate_limited", waitMs: 2000 }],
  [({ text }) => /does not support tools|--enable-auto-tool-choice|requires --jinja/.test(text),
    { reason: "rejected", advice: "takes no tools. Choose a model that does; llama.cpp needs --jinja, and vLLM --enable-auto-tool-choice" }],
  [({ status }) => status >= 500 || status === 408, { reason: "unavailable" }],
  [({ status }) => status < 400,
    { reason: "rejected", advice: "redirects, which is not followed. Set cloud_llm.endpoint to the final address" }],
  [({ status }) => status === 404,
    { reason: "rejected", advice: "has no such path or model. Check cloud_llm.endpoint, which mostly ends in /v1, and cloud_llm.model" }],
  [({ text }) => /context (?:length|size|window)|range of max_tokens/i.test(text),
    { reason: "rejected", advice: "has too little context for a request and its answer. Lower cloud_llm.max_output_tokens" }]
]

const otherwise: Verdict = {
  reason: "rejected",
  advice: "rejected a request. Check cloud_llm.endpoint and cloud_llm.model"
}

/** A refusal may only mean that the server wants the request in another dialect. */
export const verdictOn = (reply: Refusal, tried: Dialect.Dialect): Verdict | { readonly dialect: Dialect.Dialect } => {
  const verdict = verdicts.find(([applies]) => applies(reply))?.[1]
  const dialect = !verdict && (reply.status === 400 || reply.status === 422) && Dialect.after(reply.text, tried)
  return dialect ? { dialect } : (verdict ?? otherwise)
}

export const fail = (reason: BackendFailure, retry_after_ms?: number): Effect.Effect<never, CloudLlmError> =>
  Effect.fail(new CloudLlmError({ reason, retry_after_ms }))

export const post = Effect.fnUntraced(
  function* (client: HttpClient.HttpClient, { api_key, endpoint }: Settings["cloud_llm"], body: string) {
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
