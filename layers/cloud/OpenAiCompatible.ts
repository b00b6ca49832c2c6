/**
 * CloudLlm on any OpenAI-compatible chat endpoint. It posts for itself rather than through
 * `LanguageModel`, whose errors and spans quote the server's words, and with them an echoed key.
 * Here nothing that a server says is logged or kept, but its status.
 */
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Headers from "effect/http/Headers"
import * as HttpClient from "effect/http/HttpClient"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { appOf } from "../../schema/SanitizedEvent.ts"
import type * as Protocol from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import { hourMs } from "../../schema/Time.ts"
import { type Availability, CloudLlm } from "../../src/backends/CloudLlm.ts"
import { Pause } from "../../src/Pause.ts"
import { Settings } from "../../src/Settings.ts"
import { Budget, SpendingBook } from "./Budget.ts"
import * as Dialect from "./Dialect.ts"
import { fail, post, type Refusal, serverOf, verdictOn } from "./Exchange.ts"
import * as Prompt from "./Prompt.ts"
import * as Reply from "./Reply.ts"

type CloudSettings = Protocol.Settings["cloud_llm"]

const maxWaitMs = 24 * hourMs
const bytesPerToken = 3

/** Of the server that these settings name. */
interface Learned {
  readonly settings: CloudSettings
  dialect: Dialect.Dialect
  problem: string | null
  refusedUntilMs: number
}

const fresh = (settings: CloudSettings): Learned => ({
  settings,
  dialect: Dialect.first,
  problem: null,
  refusedUntilMs: 0
})

export interface Client extends Required<CloudLlm["Service"]> {
  /** What a person must do before it works again. */
  readonly problem: () => string | null
}

/** `inForce` is asked each time. With new settings, what was learned of the server is dropped, except how long that same server asked us to wait. */
export const make: (inForce: () => Protocol.Settings) => Effect.Effect<Client, never, HttpClient.HttpClient> =
  Effect.fnUntraced(function* (inForce) {
    const current = (): CloudSettings => inForce().cloud_llm
    const { isPaused } = yield* Pause
    /** What each window will try next. A dialect is kept for all only once it has been answered. */
    const trials = new WeakMap<StructuredContext, Dialect.Dialect>()
    const client = yield* HttpClient.HttpClient
    const clock = yield* Clock.Clock
    const book = yield* SpendingBook
    let budget = new Budget(book.recent)
    let known = fresh(current())
    let { quiet } = book
    /** A longer wait than could be asked for means that the clock was set back. */
    const quietMs = (nowMs: number): number => {
      const leftMs = quiet?.server === serverOf(current()) ? quiet.until_ms - nowMs : 0
      return leftMs > maxWaitMs ? 0 : leftMs
    }
    const server = (): Learned => (known.settings === current() ? known : (known = fresh(current())))

    const availability = (tokens: number = current().max_output_tokens + 1000): Availability => {
      const [{ refusedUntilMs, settings }, nowMs] = [server(), clock.currentTimeMillisUnsafe()]
      if (settings.endpoint === "") return "not_configured"
      if (nowMs < refusedUntilMs) return "refused"
      if (quietMs(nowMs) > 0) return "backing_off"
      return budget.allows(tokens, settings, nowMs) ? "ready" : "budget_spent"
    }

    const refused = Effect.fnUntraced(function* (own: Learned, context: StructuredContext, reply: Refusal) {
      const { retryAfter, status } = reply
      const verdict = verdictOn(reply, trials.get(context) ?? own.dialect)
      if ("dialect" in verdict) {
        trials.set(context, verdict.dialect)
        return yield* fail("other_dialect")
      }
      const nowMs = clock.currentTimeMillisUnsafe()
      const { advice, reason, waitMs = 0 } = verdict
      if (advice === undefined) {
        const asked = Result.getOrUndefined(Headers.parseRetryAfter(retryAfter ?? ""))
        const wait = asked ? Math.min(Duration.toMillis(Headers.retryAfterDelay(asked, nowMs)), maxWaitMs) : waitMs
        if (wait > Math.max(quietMs(nowMs), 0)) {
          quiet = { server: serverOf(own.settings), until_ms: nowMs + wait }
          yield* Effect.ignore(book.keepQuiet?.(quiet) ?? Effect.void)
        }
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
      if (state === "backing_off") return yield* fail("rate_limited", quietMs(clock.currentTimeMillisUnsafe()) + 1)
      if (state !== "ready") return yield* fail(state === "budget_spent" ? state : "unauthorized")
      const spending = budget.book(estimate, clock.currentTimeMillisUnsafe())
      const spent = yield* Effect.catch(book.add(spending, settings), () => fail("budget_spent"))
      if (spent) {
        budget = new Budget(spent)
        return yield* fail("budget_spent")
      }

      const call = {
        model: settings.model,
        server: serverOf(settings),
        sent_ms: clock.currentTimeMillisUnsafe(),
        request
      }
      note(call)
      const correct = (tokens: number): Effect.Effect<void> =>
        Effect.ignore(Effect.suspend(() => book.correct(Object.assign(spending, { tokens }))))
      const reply = yield* Effect.tapError(post(client, settings, request), () => correct(0))
      const { status, text } = reply
      const isRefused = status >= 300
      const completion = isRefused ? undefined : Reply.completionOf(text)
      const usage = Reply.usageOf(completion)
      note({ ...call, status, ...usage })
      yield* correct(isRefused ? 0 : (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0) || estimate)
      if (isRefused) return yield* refused(own, context, reply)
      Object.assign(own, { dialect, problem: null })
      const answer = Reply.answerOf(completion, context, inForce())
      return typeof answer === "string" ? yield* fail(answer) : answer
    })

    return { availability: () => availability(), decide, problem: () => server().problem }
  })

/** Takes its endpoint, model and key from the `cloud_llm` settings. */
export const layer: Layer.Layer<CloudLlm, never, HttpClient.HttpClient> = Layer.effect(
  CloudLlm,
  Effect.flatMap(Settings, (settings) => make(() => settings))
)
