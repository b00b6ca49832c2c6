/** Reads a model's reply, which is untrusted. Of its words only closed enums, and names that we already knew, get out. */
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { Intent } from "../../schema/Intent.ts"
import { Count, maybe } from "../../schema/Primitives.ts"
import type { BackendFailure, Call } from "../../schema/Route.ts"
import { appOf } from "../../schema/SanitizedEvent.ts"
import type { Settings } from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import type { Answer } from "../../src/backends/Backend.ts"
import * as Json from "../aci/Json.ts"
import { ModelReason } from "./Prompt.ts"

const Text = Schema.Union([Schema.String, Schema.Array(Schema.Struct({ text: Schema.optional(Schema.String) }))])

const Completion = Schema.Struct({
  choices: Schema.NonEmptyArray(
    Schema.Struct({
      message: Schema.Struct({
        content: maybe(Text),
        refusal: maybe(Schema.String),
        tool_calls: maybe(Schema.Unknown)
      }),
      finish_reason: maybe(Schema.String)
    })
  ),
  usage: maybe(Schema.Unknown)
})
type Completion = typeof Completion.Type

const [isCompletion, isCount] = [Schema.is(Completion), Schema.is(Count)]

/** With the fields that the schema does not name. */
export const completionOf = (body: string): Completion | undefined => {
  const completion = Json.parse(body)
  return Json.isShallow(completion) && isCompletion(completion) ? completion : undefined
}

/** A count that makes no sense costs no answer. */
export const usageOf = (completion: Completion | undefined): Pick<Call, "input_tokens" | "output_tokens"> => {
  const { completion_tokens: output, prompt_tokens: input } = Object(completion?.usage)
  return { input_tokens: isCount(input) ? input : undefined, output_tokens: isCount(output) ? output : undefined }
}

const decodeIntent = Schema.decodeUnknownOption(Intent)

const [maxTries, maxIntents] = [16, 16]

export const withoutReasoning = (content: string): string =>
  /^.*<\/(?:think|thinking|reasoning)>(.*)$/s.exec(content)?.[1] ?? content

export const contentOf = (completion: Completion | undefined): string | { readonly failure: BackendFailure } => {
  if (completion === undefined) return { failure: "nonsense" }
  const [{ finish_reason, message }] = completion.choices
  if (message.refusal || finish_reason === "content_filter") return { failure: "declined" }
  if (finish_reason === "length") return { failure: "truncated" }
  if (finish_reason === "insufficient_system_resource") return { failure: "unavailable" }
  return typeof message.content === "string"
    ? message.content
    : (message.content ?? []).map(({ text }) => text).join("")
}

/** The intents of the last object that has any, in a text that may have reasoning before it, and fences or prose around it. */
const saidIn = (content: string): ReadonlyArray<unknown> | undefined => {
  const answer = withoutReasoning(content)
  if (/<(?:think|thinking|reasoning)>/.test(answer)) return undefined
  const opened: Array<number> = []
  const objects: Array<string> = []
  // A string ends at its line, so that a stray quote in prose hides no more than that.
  for (const { 0: token, index } of answer.matchAll(/[{}]|(?<=[:{,[]\s{0,40})"(?:[^"\\\n]|\\.){0,2000}"/g)) {
    const start = token === "}" ? opened.pop() : token === "{" ? void opened.push(index) : undefined
    if (start !== undefined && opened.length < 4) objects.push(answer.slice(start, index + 1))
  }
  const candidates = objects.filter((object) => object.includes('"intents"')).slice(-maxTries)
  return candidates.map((object) => Object(Json.parse(object)).intents).findLast(Array.isArray)
}

/** A target that is not of the window or the settings is the model's own text, and is passed on as one that is invalid. */
export const answerOf = (
  completion: Completion | undefined,
  { events }: StructuredContext,
  { cloud_llm, file_sets }: Settings
): Answer | BackendFailure => {
  const content = contentOf(completion)
  if (typeof content !== "string") return content.failure
  const apps = events.flatMap((event): ReadonlyArray<string> | string => appOf(event) ?? [])
  const targets = new Set<unknown>([
    null,
    "self",
    ...apps.map((app) => `pkg:${app}`),
    ...Object.keys(file_sets).map((name) => `set:${name}`),
    ...Object.keys(cloud_llm.capabilities).map((id) => `cap:${id}`)
  ])
  const actionOf = (action: unknown): object => {
    const { action_type, target = null, urgency } = Object(action)
    return { action_type, target: targets.has(target) ? target : "", urgency }
  }
  const said = saidIn(content)?.slice(0, maxIntents)
  // One that is invalid costs only itself.
  const intents = (said ?? []).filter(Predicate.isObject).flatMap(({ app, reason, suggested_actions, ...intent }) =>
    Option.toArray(
      decodeIntent({
        ...intent,
        app: apps.find((known) => known === app) ?? null,
        reasons: ModelReason.literals.filter((known) => known === reason),
        suggested_actions: Array.isArray(suggested_actions) && suggested_actions.map(actionOf)
      })
    )
  )
  return intents.length > 0 || said?.length === 0 ? { intents } : "nonsense"
}
