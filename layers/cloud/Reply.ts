/** Reads a model's reply, which is untrusted. Of its words only closed enums, and names that we already knew, get out. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { ActionType, IntentType, RiskLevel, Urgency } from "../../schema/Intent.ts"
import { Count, maybe, Probability } from "../../schema/Primitives.ts"
import type { BackendFailure } from "../../schema/Route.ts"
import { appOf } from "../../schema/SanitizedEvent.ts"
import type { Settings } from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import type { Answer } from "../../src/backends/Backend.ts"
import { ModelReason } from "./Prompt.ts"

const Text = Schema.Union([Schema.String, Schema.Array(Schema.Struct({ text: Schema.optional(Schema.String) }))])

const Completion = Schema.Struct({
  choices: Schema.NonEmptyArray(
    Schema.Struct({
      message: Schema.Struct({ content: maybe(Text), refusal: maybe(Schema.String) }),
      finish_reason: maybe(Schema.String)
    })
  ),
  usage: maybe(Schema.Struct({ prompt_tokens: maybe(Count), completion_tokens: maybe(Count) }))
})
type Completion = typeof Completion.Type

const Said = Schema.Struct({
  intents: Schema.Array(
    Schema.Struct({
      intent_type: IntentType,
      app: maybe(Schema.String),
      confidence: Probability,
      risk_level: RiskLevel,
      reason: maybe(Schema.String),
      suggested_actions: Schema.Array(
        Schema.Struct({ action_type: ActionType, target: maybe(Schema.String), urgency: Urgency })
      )
    })
  )
})

export const completionOf: (body: string) => Option.Option<Completion> = Schema.decodeOption(
  Schema.fromJsonString(Completion)
)

const decodeSaid = Schema.decodeOption(Schema.fromJsonString(Said))

const maxTries = 16

export const withoutReasoning = (content: string): string =>
  /^.*<\/(?:think|thinking|reasoning)>(.*)$/s.exec(content)?.[1] ?? content

export const nonsense: { readonly failure: BackendFailure } = { failure: "nonsense" }

export const contentOf = ({ choices: [{ finish_reason, message }] }: Completion): string | typeof nonsense => {
  if (message.refusal || finish_reason === "content_filter") return { failure: "declined" }
  if (finish_reason === "length") return { failure: "truncated" }
  if (finish_reason === "insufficient_system_resource") return { failure: "unavailable" }
  return typeof message.content === "string"
    ? message.content
    : (message.content ?? []).map(({ text }) => text).join("")
}

/** The last fitting object in a text that may have reasoning before it, and fences or prose around it. */
const saidIn = (content: string): Option.Option<typeof Said.Type> => {
  const answer = withoutReasoning(content)
  if (/<(?:think|thinking|reasoning)>/.test(answer)) return Option.none()
  const opened: Array<number> = []
  const objects: Array<string> = []
  // A string ends at its line, so that a stray quote in prose hides no more than that.
  for (const { 0: token, index } of answer.matchAll(/[{}]|(?<=[:{,[]\s{0,40})"(?:[^"\\\n]|\\.){0,2000}"/g)) {
    const start = token === "}" ? opened.pop() : token === "{" ? void opened.push(index) : undefined
    if (start !== undefined && opened.length < 4) objects.push(answer.slice(start, index + 1))
  }
  const candidates = objects.filter((object) => object.includes('"intents"')).slice(-maxTries)
  return Option.firstSomeOf(candidates.toReversed().map((object) => decodeSaid(object)))
}

/** A target that is not of the window or the settings is the model's own text, and is passed on as one that is invalid. */
export const answerOf = (
  completion: Completion,
  { events }: StructuredContext,
  { cloud_llm, file_sets }: Settings
): Answer | BackendFailure => {
  const content = contentOf(completion)
  if (typeof content !== "string") return content.failure
  const apps = events.flatMap((event): ReadonlyArray<string> | string => appOf(event) ?? [])
  const targets = new Set([
    null,
    "self",
    ...apps.map((app) => `pkg:${app}`),
    ...Object.keys(file_sets).map((name) => `set:${name}`),
    ...Object.keys(cloud_llm.capabilities).map((id) => `cap:${id}`)
  ])
  return Option.match(saidIn(content), {
    onNone: () => "nonsense" as const,
    onSome: ({ intents }) => ({
      intents: intents.map(({ app, reason, suggested_actions, ...intent }) => ({
        ...intent,
        app: apps.find((known) => known === app) ?? null,
        reasons: ModelReason.literals.filter((known) => known === reason),
        suggested_actions: suggested_actions.map(({ action_type, target = null, urgency }) => ({
          action_type,
          target: targets.has(target) ? target : "",
          urgency
        }))
      }))
    })
  })
}
