/** Turns the outlook of a device's habits into proposals: pre-warm what is likely and cold, keep what is about to be returned to, and under pressure release what is least likely. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { ActionType, Intent, SuggestedAction } from "../../schema/Intent.ts"
import type { AppId } from "../../schema/Primitives.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import * as Conditions from "../device/Conditions.ts"
import type { DeviceView } from "../device/DeviceState.ts"
import { Habits } from "../habits/Habits.ts"
import type { Outlook, Prospect } from "../habits/Outlook.ts"
import * as PolicyMemory from "../policy/PolicyMemory.ts"
import * as Target from "../policy/Target.ts"
import { Settings } from "../Settings.ts"
import * as Backend from "./Backend.ts"

export class LocalEvaluatorError extends Schema.TaggedError<LocalEvaluatorError>()(
  "LocalEvaluatorError",
  Backend.errorFields
) {}

export class LocalEvaluator extends Context.Service<LocalEvaluator, Backend.LocalBackend<LocalEvaluatorError>>()(
  "dipecs/LocalEvaluator"
) {}

const maxPrewarms = 4
const maxPrefetches = 8

const intent = (
  intent_type: Intent["intent_type"],
  reason: string,
  action_type: ActionType,
  { app, chance }: Prospect,
  more: ReadonlyArray<SuggestedAction> = []
): Intent => ({
  intent_type,
  app,
  confidence: chance,
  risk_level: "Low",
  reasons: [reason],
  suggested_actions: [{ action_type, target: Target.ofApp(app), urgency: "Immediate" }, ...more]
})

export const make: Effect.Effect<LocalEvaluator["Service"], never, Habits> = Effect.gen(function* () {
  const habits = yield* Habits
  const settings = yield* Settings
  const { policy } = settings
  const { release_probability, sure_probability } = settings.forecast

  const prefetchesFor = (app: AppId): Array<SuggestedAction> =>
    Object.entries(settings.file_sets)
      .filter(([, set]) => set.apps.includes(app))
      .slice(0, maxPrefetches)
      .map(([name]) => ({ action_type: "PrefetchFile", target: `set:${name}`, urgency: "IdleTime" }))

  // What the policy is sure to deny is not proposed, which keeps the trace's denials worth reading.
  const propose = ({ cold, warm }: Outlook, context: StructuredContext, device: DeviceView): Array<Intent> => {
    const { conditions } = device
    const now = Conditions.elapsedAt(conditions, context.at_ms)
    const isDue = (action_type: ActionType, app: AppId): boolean =>
      PolicyMemory.isDue(device.policy, { action_type, target: Target.ofApp(app) }, now, settings)
    const intents: Array<Intent> = []

    if (conditions.memory === "Pressure") {
      const [spare] = warm(0)
        .filter(
          ({ app, chance }) =>
            chance < release_probability && !policy.protected_apps.includes(app) && isDue("ReleaseMemory", app)
        )
        .sort((a, b) => a.chance - b.chance)
      if (spare)
        intents.push(intent("Idle", "least_likely", "ReleaseMemory", { app: spare.app, chance: 1 - spare.chance }))
    } else if (!Conditions.isBatteryLow(conditions, settings)) {
      for (const prospect of cold()) {
        if (intents.length === maxPrewarms || prospect.chance < policy.min_prewarm_confidence) break
        if (isDue("PreWarmProcess", prospect.app))
          intents.push(intent("OpenApp", "likely_and_cold", "PreWarmProcess", prospect, prefetchesFor(prospect.app)))
      }
    }
    const next = warm(policy.min_confidence).find(({ app }) => isDue("KeepAlive", app))
    if (next) intents.push(intent("SwitchToApp", "about_to_return", "KeepAlive", next))
    return intents
  }

  return {
    decide: (context, device, isHeld) => {
      const outlook = habits.outlook(device)
      const { forecast } = outlook
      return Effect.succeed({
        intents: isHeld ? [] : propose(outlook, context, device),
        forecast: forecast.length > 0 ? forecast : undefined,
        unsure: (forecast[0]?.probability ?? 0) < sure_probability
      })
    }
  }
})

export const layer: Layer.Layer<LocalEvaluator, never, Habits> = Layer.effect(LocalEvaluator, make)
