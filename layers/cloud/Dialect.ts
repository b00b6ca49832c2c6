/** Where OpenAI-compatible servers differ in what they accept. A server's dialect is learned from its refusals. */
import type { Settings } from "../../schema/Settings.ts"

export interface Dialect {
  readonly format: "json_schema" | "json_object" | "text"
  readonly limit: "max_tokens" | "max_completion_tokens"
  readonly more: Readonly<Record<string, unknown>>
}

export const first: Dialect = { format: "json_schema", limit: "max_tokens", more: {} }

/** What every request has. */
export const fields = ({ limit, more }: Dialect, settings: Settings["cloud_llm"]): object => ({
  model: settings.model,
  [limit]: settings.max_output_tokens,
  ...more,
  ...JSON.parse(settings.extra_body)
})

/** The first whose sign is in a refusal, and that changes something, is made. */
const adaptations: ReadonlyArray<readonly [sign: RegExp, adapt: (dialect: Dialect) => Dialect | false]> = [
  // OpenAI's reasoning models.
  [/use .?max_completion_tokens/i, (now) => now.limit === "max_tokens" && { ...now, limit: "max_completion_tokens" }],
  // Qwen's, which think only in streamed calls.
  [
    /enable_thinking/,
    (now) => !("enable_thinking" in now.more) && { ...now, more: { ...now.more, enable_thinking: false } }
  ],
  // DeepSeek and others have no schema mode, and not all of them say that this is the cause.
  [/^/, (now) => now.format === "json_schema" && { ...now, format: "json_object" }],
  [/response_format|json[_ ](?:object|mode)/i, (now) => now.format === "json_object" && { ...now, format: "text" }]
]

export const after = (refusal: string, dialect: Dialect): Dialect | undefined =>
  adaptations.map(([sign, adapt]) => sign.test(refusal) && adapt(dialect)).find((next) => next !== false)
