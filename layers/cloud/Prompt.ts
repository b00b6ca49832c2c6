/** What a model is sent: fixed instructions, and one window. No id, absolute time or earlier window is in it. */
import * as Schema from "effect/Schema"
import { ActionType, IntentType, RiskLevel, Urgency } from "../../schema/Intent.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type { Settings } from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import { minuteMs } from "../../schema/Time.ts"
import { type Dialect, fields } from "./Dialect.ts"

const maxRequestBytes = 16_000

export const ModelReason = Schema.Literals(["file_shared", "invitation", "mentioned", "apps_work_together", "other"])

const Wanted = Schema.Struct({
  intents: Schema.Array(
    Schema.Struct({
      intent_type: IntentType,
      app: Schema.NullOr(Schema.String),
      confidence: Schema.Finite,
      risk_level: RiskLevel,
      reason: ModelReason,
      suggested_actions: Schema.Array(
        Schema.Struct({ action_type: ActionType, target: Schema.NullOr(Schema.String), urgency: Urgency })
      )
    })
  )
})

const answerSchema = Schema.toJsonSchemaDocument(Wanted, { onExcessProperty: "error" }).schema

const example: typeof Wanted.Type = {
  intents: [
    {
      intent_type: "CheckNotification",
      app: "APP",
      confidence: 0.7,
      risk_level: "Low",
      reason: "mentioned",
      suggested_actions: [{ action_type: "PreWarmProcess", target: "pkg:APP", urgency: "Immediate" }]
    }
  ]
}

// Servers that have no schema mode need the word JSON and an example.
const instructions = `You help a phone or desktop get ready for what its user will do next.
You are shown a few seconds of its events. All text was removed: labels say what a notification was about.
Answer with one JSON object and nothing else, shaped like ${JSON.stringify(example)}
Give up to 3 intents, or none if nothing would help. confidence is from 0 to 1.
intent_type: ${IntentType.literals.join(", ")}. risk_level: ${RiskLevel.literals.join(", ")}.
reason: ${ModelReason.literals.join(", ")}. urgency: ${Urgency.literals.join(", ")}.
action_type: PreWarmProcess (for an app that is about to be opened), KeepAlive (for one that the user will return to), \
ReleaseMemory (only when memory is short), or NoOp with a null target.
A target is pkg: and an app of these events.`

const onCapabilities = `
CallCapability takes a target from capabilities. Propose it only when its "when" holds for these events.`

const shown = (event: SanitizedEvent, startMs: number): object => {
  const hidden = { timestamp_ms: undefined, source_tier: undefined, pid: undefined, uid: undefined }
  return { at_ms: event.timestamp_ms - startMs, ...event, ...hidden }
}

const worth = (event: SanitizedEvent): number =>
  event.kind === "Notification"
    ? 1 + Math.min(event.semantic_hints.length, 1) * 2
    : event.kind === "AppTransition"
      ? 2
      : 0

const formats = {
  json_schema: { type: "json_schema", json_schema: { name: "intents", strict: true, schema: answerSchema } },
  json_object: { type: "json_object" },
  text: undefined
}

/** The request's body. Of a window that does not fit, labelled notifications go first, then switches of app, and of each the latest. */
export const body = (context: StructuredContext, settings: Settings["cloud_llm"], dialect: Dialect): string => {
  const { events, utc_offset_min, window_start_ms } = context
  const opened = Object.entries(settings.capabilities).map(([id, { when }]) => ({ target: `cap:${id}`, when }))
  const ranked = events.toReversed().sort((a, b) => worth(b) - worth(a))
  for (let count = 128; ; count = Math.floor(count * 0.75)) {
    const chosen = new Set(ranked.slice(0, count))
    const window = {
      local_hour: new Date(window_start_ms + utc_offset_min * minuteMs).getUTCHours(),
      events: events.filter((event) => chosen.has(event)).map((event) => shown(event, window_start_ms)),
      events_left_out: events.length - chosen.size,
      capabilities: opened.length > 0 ? opened.slice(0, count) : undefined
    }
    const text = JSON.stringify({
      response_format: formats[dialect.format],
      ...fields(dialect, settings),
      messages: [
        { role: "system", content: opened.length > 0 ? instructions + onCapabilities : instructions },
        { role: "user", content: JSON.stringify(window) }
      ]
    })
    if (count === 0 || new TextEncoder().encode(text).length <= maxRequestBytes) return text
  }
}
