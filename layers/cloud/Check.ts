/** Asks the configured model about an invented window, as the daemon would. */
import * as Effect from "effect/Effect"
import type { HttpClient } from "effect/http/HttpClient"
import { AppId } from "../../schema/Primitives.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type { Settings } from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import * as Words from "../../src/explain/Words.ts"
import { summarize } from "../../src/Windows.ts"
import * as Finding from "../Finding.ts"
import * as OpenAiCompatible from "./OpenAiCompatible.ts"

const part = "cloud model"

const events: ReadonlyArray<SanitizedEvent> = [
  {
    kind: "AppTransition",
    timestamp_ms: 0,
    source_tier: "Daemon",
    app: AppId.make("org.example.mail"),
    transition: "Foreground"
  }
]

// oxfmt-ignore
const invented: StructuredContext = {
  window_id: "doctor-1", position: 0, trigger: null, at_ms: 10_000, window_start_ms: 0, window_end_ms: 10_000, utc_offset_min: 0,
  summary: summarize(events, 1), events
}

export const check: (settings: Settings) => Effect.Effect<Finding.Finding, never, HttpClient> = Effect.fnUntraced(
  function* (settings) {
    const { deadline_secs, endpoint, model } = settings.cloud_llm
    if (endpoint === "")
      return Finding.off(
        part,
        "none is configured, so all is decided here",
        "Set cloud_llm.endpoint and cloud_llm.model."
      )
    if (!settings.policy.allow_cloud) return Finding.off(part, "policy.allow_cloud is false")
    const client = yield* OpenAiCompatible.make(() => settings)
    const who = `${model} at ${new URL(endpoint).host}`
    return yield* client
      .decide(invented, () => {})
      .pipe(
        Effect.retry({ while: ({ reason }) => reason === "other_dialect", times: 5 }),
        Effect.mapError(({ reason }) => reason),
        Effect.timeoutOrElse({ duration: deadline_secs * 1000, orElse: () => Effect.fail("timeout" as const) }),
        Effect.match({
          onSuccess: () => Finding.works(part, `${who} answered a made-up window`),
          onFailure: (reason) =>
            Finding.broken(
              part,
              `${who}: ${Words.backendFailures[reason]}`,
              client.problem() ?? "Check cloud_llm.endpoint, and that its server runs."
            )
        })
      )
  }
)
