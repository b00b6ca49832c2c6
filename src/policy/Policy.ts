/** Models propose, policy decides. It judges one action at a time, by a table of checks of which the first to object wins. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { DenialReason, Hold, PolicyDecision } from "../../schema/Action.ts"
import { type RiskLevel, riskier, type SuggestedAction } from "../../schema/Intent.ts"
import { capabilityLevels } from "../../schema/Route.ts"
import type { IntentRecord } from "../../schema/Trace.ts"
import type { Support } from "../actions/Executor.ts"
import * as Conditions from "../device/Conditions.ts"
import type { DeviceView } from "../device/DeviceState.ts"
import * as Shells from "../habits/Shells.ts"
import { Settings } from "../Settings.ts"
import * as PolicyMemory from "./PolicyMemory.ts"
import type { Target } from "./Target.ts"

/** One well-formed action, with all that bears on it. */
export interface Proposal {
  readonly action: SuggestedAction
  readonly target: Target
  /** Who proposed it, how surely, and at what declared risk. */
  readonly intent: IntentRecord
  /** The higher of the backend's and the executor's. */
  readonly risk: RiskLevel
  readonly support: Support
  /** Whether the target is an app that the device has shown, in this window or before. */
  readonly isShown: boolean
  readonly hold: Hold | null
  /** A caller asked for it. Callers have a rate of their own, and no cooldown. */
  readonly isCall: boolean
  /** The rate that stopped a chain must not stop its undoing. Each undoes a step that was counted. */
  readonly isUndo: boolean
  /** An action comes back after a transient failure, and after a person approved it. */
  readonly round: "first" | "retry" | "approved"
  /** How many actions of the same firing were let through before it. */
  readonly allowedBefore: number
  readonly elapsedMs: number
}

export class Policy extends Context.Service<
  Policy,
  { readonly judge: (proposal: Proposal, device: DeviceView) => PolicyDecision }
>()("dipecs/Policy") {}

type Check = readonly [DenialReason, (proposal: Proposal, device: DeviceView) => boolean]

const capabilityChecks: ReadonlyArray<Check> = [
  ["risk_above_capability", ({ intent }) => riskier(intent.risk_level, capabilityLevels[intent.backend].max_risk)],
  [
    "action_above_capability",
    ({ action, intent }) => !capabilityLevels[intent.backend].allowed_actions.includes(action.action_type)
  ]
]

const isSpeculative = ({ action }: Proposal): boolean =>
  action.action_type === "PreWarmProcess" || action.action_type === "PrefetchFile"

const releasedApp = ({ action, target }: Proposal): string | undefined =>
  action.action_type === "ReleaseMemory" && target.kind === "pkg" ? target.name : undefined

export const make: Effect.Effect<Policy["Service"]> = Effect.gen(function* () {
  const settings = yield* Settings
  const { policy } = settings
  const isShell = Shells.matcher(settings)
  const protectedApps = new Set<string | undefined>(policy.protected_apps)

  const isUnknown = ({ isShown, target }: Proposal): boolean =>
    (target.kind === "pkg" && !isShown) || (target.kind === "set" && !Object.hasOwn(settings.file_sets, target.name))

  const confidenceFloor = ({ action }: Proposal): number =>
    action.action_type === "PreWarmProcess" ? policy.min_prewarm_confidence : policy.min_confidence

  // Reclaiming another app's memory costs energy, which only pressure justifies.
  const drainsBattery = (proposal: Proposal, { conditions }: DeviceView): boolean =>
    isSpeculative(proposal) || (releasedApp(proposal) !== undefined && conditions.memory !== "Pressure")

  const isAboveAuto = ({ risk }: Proposal): boolean => riskier(risk, policy.max_auto_risk)

  const checks: ReadonlyArray<Check> = [
    ["blocked_action", ({ action }) => policy.blocked_actions.includes(action.action_type)],
    ["unknown_target", isUnknown],
    ["shell_app", ({ target }) => target.kind === "pkg" && isShell(target.name)],
    ["unsupported", ({ support }) => support.can === "nothing"],
    ["low_confidence", (proposal) => proposal.intent.confidence < confidenceFloor(proposal)],
    ["protected_app", (proposal) => protectedApps.has(releasedApp(proposal))],
    ["foreground_app", (proposal, { conditions }) => releasedApp(proposal) === conditions.foreground],
    [
      "low_battery",
      (proposal, device) => Conditions.isBatteryLow(device.conditions, settings) && drainsBattery(proposal, device)
    ],
    ["memory_pressure", (proposal, { conditions }) => conditions.memory === "Pressure" && isSpeculative(proposal)],
    ["risk_too_high", (proposal) => isAboveAuto(proposal) && isSpeculative(proposal)],
    ["suggestion_only", ({ risk }) => risk === "High"],
    [
      "cooldown",
      ({ action, elapsedMs, round }, device) =>
        round === "first" && PolicyMemory.isCooling(device.policy, action, elapsedMs, settings)
    ],
    [
      "firing_limit",
      ({ allowedBefore, isCall, round }) => round === "first" && !isCall && allowedBefore >= policy.actions_per_firing
    ],
    [
      "rate_limit",
      ({ elapsedMs, isCall, isUndo, round }, device) =>
        isCall
          ? round === "first" && !isUndo && !PolicyMemory.mayCall(device.policy, elapsedMs, policy.calls_per_minute)
          : PolicyMemory.startedInLastMinute(device.policy, elapsedMs) >= policy.actions_per_minute
    ]
  ]

  return {
    judge: (proposal, device) => {
      const objects = ([, applies]: Check): boolean => applies(proposal, device)
      const overreach = capabilityChecks.find(objects)?.[0]
      if (proposal.action.action_type === "NoOp") return overreach ?? "approve"
      const denial = overreach ?? checks.find(objects)?.[0] ?? proposal.hold
      return denial ?? (isAboveAuto(proposal) && proposal.round !== "approved" ? "ask" : "approve")
    }
  }
})

export const layer: Layer.Layer<Policy> = Layer.effect(Policy, make)
