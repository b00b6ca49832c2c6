/** Reads a model's reply, which is untrusted. Of its words only closed enums, the window's own apps and targets for the policy get out. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { ActionType, IntentType, RiskLevel, Urgency } from "../../schema/Intent.ts"
import { Count, Probability } from "../../schema/Primitives.ts"
import type { BackendFailure } from "../../schema/Route.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import type { Answer } from "../../src/backends/Backend.ts"
import { ModelReason } from "./Prompt.ts"

const loose = <S extends Schema.Constraint>(schema: S): Schema.optional<Schema.NullOr<S>> =>
  Schema.optional(Schema.NullOr(schema))

const Text = Schema.Union([Schema.String, Schema.Array(Schema.Struct({ text: Schema.optional(Schema.String) }))])

const Completion = Schema.Struct({
  choices: Schema.NonEmptyArray(
    Schema.Struct({
      message: Schema.Struct({ content: loose(Text), refusal: loose(Schema.String) }),
      finish_reason: loose(Schema.String)
    })
  ),
  usage: loose(Schema.Struct({ prompt_tokens: loose(Count), completion_tokens: loose(Count) }))
})
type Completion = typeof Completion.Type

const Said = Schema.Struct({
  intents: Schema.Array(
    Schema.Struct({
      intent_type: IntentType,
      app: loose(Schema.String),
      confidence: Probability,
      risk_level: RiskLevel,
      reason: loose(Schema.String),
      suggested_actions: Schema.Array(
        Schema.Struct({ action_type: ActionType, target: loose(Schema.String), urgency: Urgency })
      )
    })
  )
})

export const completionOf: (body: string) => Option.Option<Completion> = Schema.decodeOption(
  Schema.fromJsonString(Completion)
)

const decodeSaid = Schema.decodeOption(Schema.fromJsonString(Said))

/** The object in a text that may have reasoning before it, and a fence or prose around it. */
const saidIn = (content: string): Option.Option<typeof Said.Type> => {
  const [, answer = content] = /^.*<\/(?:think|thinking|reasoning)>(.*)$/s.exec(content) ?? []
  const fenced = answer.split("```").findLast((part, index) => index % 2 === 1 && part.includes("{"))
  const text = fenced ?? answer
  const starts = [text.indexOf("{"), text.lastIndexOf("{", text.lastIndexOf('"intents"'))]
  return Option.firstSomeOf(starts.map((start) => decodeSaid(text.slice(start, text.lastIndexOf("}") + 1))))
}

/** `key` may be echoed anywhere, and must not reach the trace as a target. */
export const answerOf = (
  { choices: [{ finish_reason, message }] }: Completion,
  { events }: StructuredContext,
  key: string
): Answer | BackendFailure => {
  if (message.refusal || finish_reason === "content_filter") return "declined"
  const content =
    typeof message.content === "string" ? message.content : (message.content ?? []).map(({ text }) => text).join("")
  if (finish_reason === "length") return "truncated"
  return Option.match(saidIn(content), {
    onNone: () => "nonsense" as const,
    onSome: ({ intents }) => ({
      intents: intents.map(({ app, reason, suggested_actions, ...intent }) => ({
        ...intent,
        app: events.some((event) => "app" in event && event.app === app) ? (app ?? null) : null,
        reasons: ModelReason.literals.filter((known) => known === reason),
        suggested_actions: suggested_actions.map(({ action_type, target = null, urgency }) => ({
          action_type,
          target: key !== "" && target?.includes(key) ? "" : target,
          urgency
        }))
      }))
    })
  })
}
