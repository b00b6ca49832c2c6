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

/** Stands in for an invalid policy section: a typing error must never widen what may run. */
const cautiousPolicy: (typeof Protocol.Settings.Encoded)["policy"] = {
  max_auto_risk: "Low",
  allow_cloud: false,
  blocked_actions: ["ReleaseMemory", "CallCapability"]
}

/** Decodes settings, and survives an invalid policy section but nothing else. */
export const cautiously =
  <A>(decode: (input: object) => Effect.Effect<A, SettingsError>) =>
  (input: object): Effect.Effect<A, SettingsError> =>
    Effect.catch(decode(input), (error) =>
      Effect.tap(decode({ ...input, policy: cautiousPolicy }), () =>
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
