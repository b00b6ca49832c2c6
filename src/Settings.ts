/** The settings in force. Without a layer they are the defaults. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Protocol from "../schema/Settings.ts"

export class SettingsError extends Schema.TaggedError<SettingsError>()("SettingsError", { message: Schema.String }) {}

export const Settings = Context.Reference<Protocol.Settings>("dipecs/Settings", {
  defaultValue: () => Schema.decodeSync(Protocol.Settings)({})
})

type Policy = Protocol.Settings["policy"]

/** A typing error must never widen what may run, so what the policy did say stays. */
const cautious = (policy: Partial<Policy>): Partial<Policy> => ({
  ...policy,
  max_auto_risk: "Low",
  allow_cloud: false,
  blocked_actions: [...new Set([...(policy.blocked_actions ?? []), "ReleaseMemory", "CallCapability"] as const)]
})

const validKeysOf = (section: unknown): Partial<Policy> => {
  const { fields } = Protocol.Settings.fields.policy.to
  const isValid = ([key, value]: [string, unknown]): boolean =>
    Object.entries(fields).some(([name, schema]) => name === key && Schema.is(Schema.toType(schema))(value))
  return Object.fromEntries(Object.entries(Object(section)).filter(isValid))
}

/** Decodes settings, and survives an invalid policy section but nothing else. `running` is the policy in force, if there is one. */
export const cautiously =
  <A>(decode: (input: object) => Effect.Effect<A, SettingsError>, running?: Policy) =>
  (input: { readonly policy?: unknown }): Effect.Effect<A, SettingsError> =>
    Effect.catch(decode(input), (error) =>
      Effect.tap(decode({ ...input, policy: cautious(running ?? validKeysOf(input.policy)) }), () =>
        Effect.logError(
          `${error.message}. Until the policy is fixed: Low risk only, no ReleaseMemory, no capability calls and no cloud.`
        )
      )
    )

/** Checks settings and fills in the defaults. */
export const resolve: (input: object) => Effect.Effect<Protocol.Settings, SettingsError> = cautiously((input) =>
  Schema.decodeUnknownEffect(Protocol.Settings)(input, { onExcessProperty: "error" }).pipe(
    Effect.mapError(({ message }) => new SettingsError({ message: `Invalid setting: ${message.replace(/\s+/g, " ")}` }))
  )
)

export const layer = (settings: typeof Protocol.Settings.Encoded): Layer.Layer<never, SettingsError> =>
  Layer.effect(Settings, resolve(settings))
