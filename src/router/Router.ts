/**
 * Chooses where a firing enters the chain. The four steps are two tables: steps 1 and 2 set a
 * ceiling, steps 3 and 4 say what the window deserves, and the lower of the two wins.
 */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Intent } from "../../schema/Intent.ts"
import { AppId, Count } from "../../schema/Primitives.ts"
import { DecisionRoute, type RouteReason } from "../../schema/Route.ts"
import { appOf, type SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type * as Protocol from "../../schema/Settings.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import { hourMs } from "../../schema/Time.ts"
import type { Label } from "../../schema/Vocabulary.ts"
import { CloudLlm } from "../backends/CloudLlm.ts"
import * as Conditions from "../device/Conditions.ts"
import type { DeviceState, DeviceView } from "../device/DeviceState.ts"
import * as Mutable from "../device/Mutable.ts"
import { Settings } from "../Settings.ts"

export interface Routing {
  readonly entry: DecisionRoute
  readonly reason: RouteReason
  /** Whether LocalEvaluator may pass the window up to the cloud when it is unsure. */
  readonly mayEscalate: boolean
}

export class Router extends Context.Service<
  Router,
  { readonly route: (context: StructuredContext, device: DeviceView) => Routing }
>()("dipecs/Router") {}

/** When a High-risk intent was last proposed for each app. */
export const State = Mutable.map(AppId, Count)

const highRiskMemory = { apps: 64, ms: hourMs }

export const rememberRisk = (device: DeviceState, { app, risk_level }: Intent): void => {
  if (risk_level === "High" && app !== null)
    Mutable.stamp(device.high_risk, app, device.conditions.elapsed_ms, highRiskMemory.apps)
}

const complexLabels: ReadonlySet<Label> = new Set(["FileMention", "CalendarInvitation", "UserMentioned"])
const sensitiveLabels: ReadonlySet<Label> = new Set(["VerificationCode", "FinancialContext"])
const simpleKinds: ReadonlySet<SanitizedEvent["kind"]> = new Set([
  "Screen",
  "SystemStatus",
  "Memory",
  "ProcessResource",
  "AppTransition"
])

interface Rule {
  readonly reason: RouteReason
  readonly entry: DecisionRoute
  readonly when: (context: StructuredContext, device: DeviceView) => boolean
}

const hasLabel = ({ summary }: StructuredContext, labels: ReadonlySet<Label>): boolean =>
  summary.all_semantic_hints.some((label) => labels.has(label))

const hasApp = ({ events }: StructuredContext, matches: (app: AppId) => boolean): boolean =>
  events.some((event) => "app" in event && event.app !== null && matches(event.app))

const hadHighRisk = (context: StructuredContext, { conditions, high_risk }: DeviceView): boolean => {
  const since = Conditions.elapsedAt(conditions, context.at_ms) - highRiskMemory.ms
  return high_risk.size > 0 && hasApp(context, (app) => (high_risk.get(app) ?? -Infinity) > since)
}

const isCrossApp = ({ events, summary }: StructuredContext): boolean =>
  summary.foreground_changes >= 2 &&
  summary.notified_apps.length > 0 &&
  events.some(({ kind }) => kind === "InterAppInteraction")

const isSimple = ({ events, summary }: StructuredContext): boolean =>
  summary.foreground_changes <= 1 && events.every(({ kind }) => simpleKinds.has(kind))

/** Step 4, which overrides step 3, and then step 3. The first match counts. */
const demands: ReadonlyArray<Rule> = [
  { reason: "recent_high_risk", entry: "CloudLlm", when: hadHighRisk },
  { reason: "simple_window", entry: "RuleBased", when: isSimple },
  { reason: "complex_label", entry: "CloudLlm", when: (context) => hasLabel(context, complexLabels) },
  { reason: "cross_app_activity", entry: "CloudLlm", when: isCrossApp }
]

/** The events that keep their window from any model. */
export const secrets = ({
  private_apps
}: Protocol.Settings): ReadonlyArray<readonly [RouteReason, (event: SanitizedEvent) => boolean]> => {
  const privateApps = new Set<AppId | null>(private_apps)
  return [
    [
      "sensitive_label",
      (event) => event.kind === "Notification" && event.semantic_hints.some((label) => sensitiveLabels.has(label))
    ],
    ["text_unread", (event) => event.kind === "Notification" && event.text_unread],
    ["private_app", (event) => privateApps.has(appOf(event))]
  ]
}

const ordinary: Omit<Rule, "when"> = { reason: "ordinary_window", entry: "LocalEvaluator" }

const early: Routing = { entry: "LocalEvaluator", reason: "early_firing", mayEscalate: false }

const depth = (route: DecisionRoute): number => DecisionRoute.literals.indexOf(route)

export const make: Effect.Effect<Router["Service"], never, CloudLlm> = Effect.gen(function* () {
  const cloud = yield* CloudLlm
  const settings = yield* Settings
  const isOffline: Rule["when"] = (_, { conditions }) => conditions.network === "Offline"
  const local = (reason: RouteReason, when: Rule["when"]): Rule => ({ reason, entry: "LocalEvaluator", when })

  /** Steps 1 and 2. The first match counts. */
  const ceilings: ReadonlyArray<Rule> = [
    {
      reason: "offline",
      entry: "RuleBased",
      when: (context, device) => isOffline(context, device) && !hasLabel(context, complexLabels)
    },
    local("offline", isOffline),
    local("cloud_not_configured", () => cloud.availability?.() === "not_configured"),
    local("cloud_disallowed", () => !settings.policy.allow_cloud),
    ...secrets(settings).map(([reason, is]) => local(reason, ({ events }) => events.some(is))),
    local("cloud_budget_spent", () => cloud.availability?.() === "budget_spent"),
    local("cloud_backing_off", () => cloud.availability?.() === "backing_off"),
    local("cloud_refused", () => cloud.availability?.() === "refused")
  ]

  return {
    route: (context, device) => {
      if (context.trigger !== null) return early
      const ceiling = ceilings.find(({ when }) => when(context, device))
      const demand = demands.find(({ when }) => when(context, device)) ?? ordinary
      const { entry, reason } = ceiling && depth(ceiling.entry) > depth(demand.entry) ? ceiling : demand
      return {
        entry,
        reason,
        mayEscalate: !ceiling && demand === ordinary && context.summary.all_semantic_hints.length > 0
      }
    }
  }
})

export const layer: Layer.Layer<Router, never, CloudLlm> = Layer.effect(Router, make)
