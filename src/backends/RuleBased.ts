/** Fixed rules for what needs no learning: low battery, memory pressure and the screen waking. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { ActionType, Intent } from "../../schema/Intent.ts"
import type { AppId } from "../../schema/Primitives.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type * as Protocol from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import * as Conditions from "../device/Conditions.ts"
import type { DeviceView } from "../device/DeviceState.ts"
import * as Shells from "../habits/Shells.ts"
import * as Target from "../policy/Target.ts"
import { Settings } from "../Settings.ts"
import * as Backend from "./Backend.ts"

export class RuleBasedError extends Schema.TaggedError<RuleBasedError>()("RuleBasedError", Backend.errorFields) {}

export class RuleBased extends Context.Service<RuleBased, Backend.LocalBackend<RuleBasedError>>()("dipecs/RuleBased") {}

const intent = (reason: string, action_type: ActionType, app: AppId | null): Intent => ({
  intent_type: "EnterContext",
  app,
  confidence: 0.9,
  risk_level: "Low",
  reasons: [reason],
  suggested_actions: [{ action_type, target: app === null ? "self" : Target.ofApp(app), urgency: "Immediate" }]
})

/** A process this large that is being swapped out shows pressure on a device that does not report it. */
const swapping = { rssKb: 1024 * 1024, swapKb: 128 * 1024 }

type Process = Extract<SanitizedEvent, { kind: "ProcessResource" }>

const largestInBackground = ({ events }: StructuredContext, { conditions }: DeviceView): Process | undefined => {
  let largest: Process | undefined
  for (const event of events) {
    if (event.kind !== "ProcessResource" || event.app === null || event.app === conditions.foreground) continue
    if (event.vm_rss_kb > (largest?.vm_rss_kb ?? 0)) largest = event
  }
  return largest
}

/** The rules that hold whatever the route. Their intents join every firing, at this backend's capability level. */
export const standingIntents = (
  context: StructuredContext,
  device: DeviceView,
  settings: Protocol.Settings
): Array<Intent> => {
  const { memory } = device.conditions
  const intents: Array<Intent> = []
  if (memory === "Pressure") intents.push(intent("memory_pressure", "ReleaseMemory", null))
  else if (Conditions.isBatteryLow(device.conditions, settings))
    intents.push(intent("low_battery", "ReleaseMemory", null))
  const largest = memory === "Normal" ? undefined : largestInBackground(context, device)
  if (
    largest &&
    (memory === "Pressure" || (largest.vm_rss_kb >= swapping.rssKb && largest.vm_swap_kb >= swapping.swapKb))
  ) {
    intents.push(intent("memory_pressure", "ReleaseMemory", largest.app))
  }
  return intents
}

export const make: Effect.Effect<RuleBased["Service"]> = Effect.gen(function* () {
  const isShell = Shells.matcher(yield* Settings)
  return {
    decide: ({ events }, { conditions: { foreground, screen_on } }) => {
      const woke = screen_on && events.some((event) => event.kind === "Screen" && event.state === "Interactive")
      const keep = woke && foreground !== null && !isShell(foreground)
      return Effect.succeed({ intents: keep ? [intent("screen_on", "KeepAlive", foreground)] : [] })
    }
  }
})

export const layer: Layer.Layer<RuleBased> = Layer.effect(RuleBased, make)
