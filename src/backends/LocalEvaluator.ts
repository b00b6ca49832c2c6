/** Turns the device's habits into a forecast, and the forecast into proposals. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Intent, SuggestedAction } from "../../schema/Intent.ts"
import type { AppId } from "../../schema/Primitives.ts"
import * as Conditions from "../device/Conditions.ts"
import { type Candidate, Habits } from "../habits/Habits.ts"
import * as PolicyMemory from "../policy/PolicyMemory.ts"
import { Settings } from "../Settings.ts"
import * as Backend from "./Backend.ts"

export class LocalEvaluatorError extends Schema.TaggedError<LocalEvaluatorError>()(
  "LocalEvaluatorError",
  Backend.errorFields
) {}

export class LocalEvaluator extends Context.Service<LocalEvaluator, Backend.LocalBackend<LocalEvaluatorError>>()(
  "dipecs/LocalEvaluator"
) {}

/** An app that has been away for this long has probably left memory. */
const coldMs = 30 * 60_000

/** With no app this likely, a window that has a label is worth the cloud's opinion. */
const sureProbability = 0.4

export const make: Effect.Effect<LocalEvaluator["Service"], never, Habits> = Effect.gen(function* () {
  const habits = yield* Habits
  const settings = yield* Settings

  const prefetchesFor = (app: AppId): Array<SuggestedAction> =>
    Object.entries(settings.file_sets)
      .filter(([, set]) => set.apps.includes(app))
      .slice(0, 15)
      .map(([name]) => ({ action_type: "PrefetchFile", target: `set:${name}`, urgency: "IdleTime" }))

  const intentFor = ({ app, awayMs, probability }: Candidate): Intent => {
    const cold = awayMs > coldMs
    const action: SuggestedAction = {
      action_type: cold ? "PreWarmProcess" : "KeepAlive",
      target: `pkg:${app}`,
      urgency: "Immediate"
    }
    return {
      intent_type: cold ? "OpenApp" : "SwitchToApp",
      app,
      confidence: probability,
      risk_level: "Low",
      reasons: ["forecast"],
      suggested_actions: cold ? [action, ...prefetchesFor(app)] : [action]
    }
  }

  return {
    decide: (context, device) => {
      const now = Conditions.elapsedAt(device.conditions, context.at_ms)
      const best = habits.forecast(device, context).slice(0, 5)
      const intents = best
        .filter(({ awayMs, probability }) => probability >= (awayMs > coldMs ? 0.1 : sureProbability))
        .map(intentFor)
        .filter(
          (intent) =>
            !intent.suggested_actions.some((action) => PolicyMemory.isCooling(device.policy, action, now, settings))
        )
      return Effect.succeed({
        intents,
        forecast: best.map(({ app, probability }) => ({ app, probability: Math.round(probability * 1000) / 1000 })),
        unsure: (best[0]?.probability ?? 0) < sureProbability
      })
    }
  }
})

export const layer: Layer.Layer<LocalEvaluator, never, Habits> = Layer.effect(LocalEvaluator, make)
