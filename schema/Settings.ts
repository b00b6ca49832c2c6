/** Every setting of the pipeline, with its default and its meaning. The starter file and `docs/settings.md` are made from these. */
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CapabilityId } from "./Aci.ts"
import { ActionType } from "./Intent.ts"
import { isLoopback } from "./Loopback.ts"
import { AppId } from "./Primitives.ts"

export const setting = <S extends Schema.Top>(
  schema: S,
  fallback: S["Rebuild"]["Encoded"],
  description: string
): Schema.withDecodingDefault<S["Rebuild"]> =>
  Schema.withDecodingDefault<S["Rebuild"]>(Effect.succeed(fallback))(schema.annotate({ description }))

export const section = <const Fields extends Schema.Struct.Fields>(
  fields: Fields,
  check: (values: Schema.Struct.Type<Fields>) => Schema.FilterOutput = () => true
): Schema.withDecodingDefault<Schema.Struct<Fields>> =>
  // Every field of a section has a default, so the empty object is one.
  Schema.withDecodingDefault<Schema.Struct<Fields>>(Effect.succeed({} as Schema.Struct.Encoded<Fields>))(
    Schema.Struct(fields).check(Schema.makeFilter(check))
  )

export const between = (minimum: number, maximum: number): Schema.Finite =>
  Schema.Finite.check(Schema.isBetween({ minimum, maximum }))

export const whole = (minimum: number, maximum: number): Schema.Finite =>
  between(minimum, maximum).check(Schema.isInt())

const Apps = Schema.Array(AppId)

const TimeZone = Schema.String.check(
  Schema.makeFilter((name) => Option.isSome(DateTime.zoneFromString(name)), {
    expected: "a time zone such as Europe/Berlin or +08:00"
  })
)

export const Secret = Schema.String.check(Schema.isPattern(/^[!-~]*$/, { expected: "printable ASCII without spaces" }))

const Endpoint = Schema.String.check(
  Schema.makeFilter((text) => text === "" || (/^https?:\/\/[^@/]+(?:\/|$)/i.test(text) && URL.canParse(text)), {
    expected: "an http or https URL without a user or a password"
  })
)

const isPlainAndRemote = (endpoint: string): boolean => /^http:/i.test(endpoint) && !isLoopback(new URL(endpoint))

const JsonObject = Schema.String.check(
  Schema.isMaxLength(2000),
  Schema.makeFilter(
    (text) =>
      Option.isSome(Schema.decodeOption(Schema.fromJsonString(Schema.Record(Schema.String, Schema.Unknown)))(text)) &&
      !/"(?:n|stream|max_\w*tokens)"\s*:/.test(text),
    {
      expected: "a JSON object without n, stream or a limit of tokens"
    }
  )
)

export const FileSetName = Schema.String.check(Schema.isPattern(/^[A-Za-z0-9_.-]{1,64}$/))

const FileSet = Schema.Struct({
  apps: setting(Apps, [], "Prefetch the set with these"),
  paths: Schema.Array(Schema.String)
})

/** The model chooses whether, and the user with what: no model supplies a value. */
const Opened = Schema.Struct({
  when: Schema.String.check(Schema.isMaxLength(300)),
  params: setting(Schema.Record(Schema.String, Schema.Unknown), {}, "What it is called with")
})

// oxfmt-ignore
export const Settings = Schema.Struct({
  window_secs: setting(between(0.1, 3600), 10, "The length of a window"),
  early_firings: setting(Schema.Boolean, true, "Whether a trigger fires its window at once"),
  early_firings_per_sec: setting(whole(2, 100), 8, "How often that may happen, for each device"),
  timezone: setting(TimeZone, "+00:00", "The zone of a device that names none: a name or an offset"),
  max_devices: setting(whole(1, 1_000_000), 10_000, "Further devices' rows are rejected"),
  private_apps: setting(Apps, [], "A window with one of these never goes to the cloud"),
  shell_apps: setting(Apps, [], "More launchers and shells, which are never a forecast or a target"),
  file_sets: setting(Schema.Record(FileSetName, FileSet), {}, 'Files to prefetch with an app: { NAME = { apps = ["ID"], paths = ["PATH"] } }'),
  forecast: section({
    prewarms_per_cold_launch: setting(between(0, 20), 2.35, "The budget for pre-warms"),
    cold_after_mins: setting(between(0, 1440), 30, "An app that has been off the screen for this long counts as cold"),
    sure_probability: setting(between(0, 1), 0.4, "With no app this likely, a window that has a label is worth the cloud's opinion"),
    release_probability: setting(between(0, 1), 0.05, "An app that is likelier than this is not released")
  }),
  cloud_llm: section({
    endpoint: setting(Endpoint, "", "An OpenAI-compatible base URL, ending in /v1, or the whole /chat/completions URL"),
    model: setting(Schema.String.check(Schema.isMaxLength(200)), "", "The model's name"),
    api_key: setting(Secret, "", "Sent as a bearer token, if there is one"),
    allow_plain_http: setting(Schema.Boolean, false, "Whether an http:// endpoint may be on another machine"),
    requests_per_hour: setting(whole(0, 100_000), 120, "Retries count too"),
    tokens_per_hour: setting(whole(0, 1e9), 300_000, "Input and output together"),
    max_output_tokens: setting(whole(16, 100_000), 4096, "For one answer, with its reasoning"),
    extra_body: setting(JsonObject, "{}", "A JSON object of further fields for each request"),
    capabilities: setting(Schema.Record(CapabilityId, Opened).check(Schema.isMaxProperties(16)), {}, 'What it may propose to call: { "ID" = { when = "TEXT", params = { … } } }'),
    deadline_secs: setting(between(0.1, 60), 20, "For all tries of one firing"),
    calls_in_flight: setting(whole(1, 256), 4, "With none free, the chain moves on")
  }, ({ allow_plain_http, endpoint, model }) => {
    if (endpoint !== "" && model === "") return { path: ["model"], issue: "an endpoint needs a model" }
    return allow_plain_http || !isPlainAndRemote(endpoint) || { path: ["endpoint"], issue: "plain HTTP to another machine needs cloud_llm.allow_plain_http" }
  }),
  telemetry: section({ app_names: setting(Schema.Boolean, false, "Whether spans may name apps") }),
  breaker: section({
    failure_share: setting(between(0.1, 1), 0.5, "A backend is skipped when this share of its last ten calls failed"),
    open_secs: setting(between(0.1, 3600), 30, "For this long, and then it is probed")
  }),
  policy: section({
    max_auto_risk: setting(Schema.Literals(["Low", "Medium"]), "Low", "What runs without approval: Low or Medium"),
    allow_cloud: setting(Schema.Boolean, true, "Whether a configured cloud model may be asked"),
    blocked_actions: setting(Schema.Array(ActionType), [], "Action types that never run"),
    protected_apps: setting(Apps, [], "Memory is never released from these"),
    min_confidence: setting(between(0, 1), 0.3, "The least confidence for an action"),
    min_prewarm_confidence: setting(between(0, 1), 0.05, "The same for a pre-warm, which is cheap"),
    actions_per_firing: setting(whole(0, 100), 5, "NoOp does not count"),
    actions_per_minute: setting(whole(0, 600), 30, "For each device"),
    calls_per_minute: setting(whole(0, 6_000_000), 600, "Of capabilities, for each caller"),
    cooldown_mins: setting(between(0, 1440), 30, "For each action and target"),
    low_battery_pct: setting(between(0, 100), 20, "Under this, and not charging, the battery is low"),
    stale_secs: setting(between(1, 3600), 60, "A live firing acts only this close to its own time"),
    approval_mins: setting(between(0.01, 1440), 10, "How long an action waits for a person"),
    action_timeout_secs: setting(between(0.01, 600), 10, "For an action, and again for its compensation"),
    action_retries: setting(whole(0, 10), 2, "For a Low-risk action that is safe to repeat")
  })
})
export type Settings = typeof Settings.Type
