/** One firing, from its context to its decision: route it, ask the chain, and hand what was proposed to the policy. */
import * as Effect from "effect/Effect"
import type { Hold } from "../../schema/Action.ts"
import { type Intent, Urgency } from "../../schema/Intent.ts"
import type { DecisionBackendResult } from "../../schema/Route.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import type { IntentRecord } from "../../schema/Trace.ts"
import type { Action } from "../actions/ActionMachine.ts"
import type { Actions } from "../actions/Actions.ts"
import type { Draft } from "../actions/Unsettled.ts"
import * as RuleBased from "../backends/RuleBased.ts"
import * as Eager from "../Eager.ts"
import { Pause } from "../Pause.ts"
import { Chain } from "../router/Chain.ts"
import * as Router from "../router/Router.ts"
import { Settings } from "../Settings.ts"
import type { DeviceView, Unanswered } from "./DeviceState.ts"
import type { Turn } from "./Turn.ts"

export interface Firing {
  readonly fire: (turn: Turn, context: StructuredContext, hold: Hold | null) => void
  readonly answered: (turn: Turn, firing: Unanswered, result: DecisionBackendResult) => void
}

/** A recovered firing never acts, so it is not worth a model's time, and may have been sent to one already. */
const recovered: Router.Routing = { entry: "RuleBased", reason: "recovered", mayEscalate: false }

const unrouted: Router.Routing = { entry: "LocalEvaluator", reason: "router_failed", mayEscalate: false }

const isStale = (
  { device, nowMs }: Turn,
  { at_ms, trigger, window_start_ms }: StructuredContext,
  freshMs: number
): boolean => {
  if (nowMs === null) return false
  const sourceNow = nowMs + device.clock_offset_ms
  // A window that was flushed ends in the future, so only its start can show a clock that runs ahead.
  return sourceNow - at_ms > freshMs || (trigger === null ? window_start_ms : at_ms) - sourceNow > freshMs
}

/** The suggested actions of all intents, most urgent first, which is the order in which they are judged and run. */
const proposedActions = ({ position, window_id }: StructuredContext, intents: ReadonlyArray<Intent>): Array<Action> => {
  const actions: Array<Action> = []
  for (const urgency of Urgency.literals) {
    intents.forEach(({ risk_level, suggested_actions }, intent) => {
      for (const { action_type, target, urgency: own } of suggested_actions) {
        if (own !== urgency) continue
        // Joined, because a long template stays in pieces, and `JSON.stringify` then takes its slow path.
        const action_id = [window_id, position, actions.length].join(".")
        actions.push({
          action_id,
          intent,
          action_type,
          target,
          urgency,
          risk: risk_level,
          state: "Proposed",
          states: ["Proposed"],
          denial_reason: null
        })
      }
    })
  }
  return actions
}

const draft = (
  { device }: Turn,
  { context, reason }: Unanswered,
  result: DecisionBackendResult,
  standing: ReadonlyArray<Intent>,
  hold: Hold | null
): Draft => {
  const { attempts, batch, route } = result
  const proposed = standing.length === 0 ? batch.intents : [...standing, ...batch.intents]
  const intents = proposed.map(({ app, confidence, intent_type, reasons, risk_level }, index): IntentRecord => ({
    backend: index < standing.length ? "RuleBased" : route,
    intent_type,
    app,
    confidence,
    risk_level,
    reasons
  }))
  const {
    at_ms: decided_at_ms,
    events,
    position,
    summary,
    trigger,
    utc_offset_min,
    window_end_ms,
    window_id,
    window_start_ms
  } = context
  const { conditions, device_id } = device
  const { forecast } = batch
  const actions = proposed.length === 0 ? [] : proposedActions(context, proposed)
  const outcome = "no_effective_action"
  const held = hold ?? undefined
  const foreground = (conditions.screen_on && conditions.foreground) || undefined
  // Two whole literals, because a spread would cost more than the rest of a firing.
  // oxfmt-ignore
  return trigger === null
    ? { type: "decision", device_id, window_id, position, firing: "final", decided_at_ms, route, route_reason: reason, attempts,
        forecast, intents, actions, outcome, foreground, held, window_start_ms, window_end_ms, utc_offset_min, summary, events }
    : { type: "decision", device_id, window_id, position, firing: "early", trigger, decided_at_ms, route, route_reason: reason, attempts,
        forecast, intents, actions, outcome, foreground, held }
}

export const make: (actions: Actions) => Effect.Effect<Firing, never, Router.Router | Chain> = Effect.fnUntraced(
  function* (actions) {
    const router = yield* Router.Router
    const chain = yield* Chain
    const settings = yield* Settings

    const { isPaused } = yield* Pause

    const holdNow = (turn: Turn, context: StructuredContext, hold: Hold | null): Hold | null => {
      if (hold === "recovered") return hold
      if (isStale(turn, context, settings.policy.stale_secs * 1000)) return "stale"
      return isPaused() ? "paused" : hold
    }

    const route = (context: StructuredContext, device: DeviceView, hold: Hold | null): Router.Routing => {
      if (hold === "recovered") return recovered
      try {
        const routing = router.route(context, device)
        // A firing that is too late to act, or paused, is not worth a request.
        if (hold !== "paused" && hold !== "stale") return routing
        return routing.entry === "CloudLlm"
          ? { entry: "LocalEvaluator", reason: hold, mayEscalate: false }
          : { ...routing, mayEscalate: false }
      } catch {
        return unrouted
      }
    }

    const answered: Firing["answered"] = (turn, firing, result) => {
      const { device, outbox } = turn
      const { context, hold } = firing
      outbox.spans?.mark(context, "answered")
      for (const { backend, error } of result.attempts) {
        if (error === undefined || error === "other_dialect") continue
        const { at_ms, window_id } = context
        outbox.record({
          type: "error",
          stage: "router",
          kind: error,
          timestamp_ms: at_ms,
          device_id: device.device_id,
          window_id,
          backend
        })
      }
      for (const intent of result.batch.intents) Router.rememberRisk(device, intent)
      const decision = draft(
        turn,
        firing,
        result,
        RuleBased.standingIntents(context, device, settings),
        holdNow(turn, context, hold)
      )
      actions.propose(turn, decision, context.events)
      outbox.spans?.mark(context, "judged")
    }

    return {
      answered,
      fire: (turn, context, hold) => {
        const { device, nowMs, outbox } = turn
        const held = holdNow(turn, context, hold)
        const routing = route(context, device, held)
        const firing = { context, reason: routing.reason, hold: held }
        outbox.spans?.fired(context, routing, settings.telemetry.app_names)
        const answer = chain.decide(routing, {
          context,
          device,
          isLive: nowMs !== null,
          isHeld: held !== null,
          attempts: []
        })
        const ready = Eager.value(answer)
        if (ready !== undefined) return answered(turn, firing, ready)
        const { position, window_id } = context
        device.unanswered.push(firing)
        outbox.ask(Effect.map(answer, (result) => ({ _tag: "Answered", window_id, position, result })))
      }
    }
  }
)
