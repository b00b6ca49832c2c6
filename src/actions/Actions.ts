/** Takes a decision's actions through the state machine: the structural check, the policy, the executor, and retries. */
import * as Effect from "effect/Effect"
import type { ActionResult, DenialReason } from "../../schema/Action.ts"
import { riskier } from "../../schema/Intent.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import { minuteMs } from "../../schema/Time.ts"
import type { ErrorRecord } from "../../schema/Trace.ts"
import * as Call from "../device/Call.ts"
import * as Conditions from "../device/Conditions.ts"
import type { Act, Turn } from "../device/Turn.ts"
import * as Authorization from "../policy/Authorization.ts"
import { Policy, type Proposal } from "../policy/Policy.ts"
import * as PolicyMemory from "../policy/PolicyMemory.ts"
import * as Target from "../policy/Target.ts"
import { Settings } from "../Settings.ts"
import { type Action, advance } from "./ActionMachine.ts"
import * as Execution from "./Execution.ts"
import { Executor, type Support } from "./Executor.ts"
import * as Unsettled from "./Unsettled.ts"

export interface Actions {
  /** Judges a new decision's actions, which are all `Proposed`, and starts those that are allowed. */
  readonly propose: (turn: Turn, decision: Unsettled.Draft, events: ReadonlyArray<SanitizedEvent>) => void
  readonly executed: (turn: Turn, result: ActionResult) => void
  readonly reviewed: (turn: Turn, actionId: string, approved: boolean) => void
  /** Ends the requests for approval that are due by this wall-clock time. */
  readonly expire: (turn: Turn, dueMs: number) => void
  /** Compensates the actions that a run left `Executing`. */
  readonly cancelRunning: (turn: Turn) => void
}

const retryDelayMs = 250

const deny = (action: Action, reason: DenialReason): void => {
  advance(action, reason === "invalid_target" ? "struct_check_fail" : "policy_reject")
  action.denial_reason = reason
}

const report = (
  { outbox }: Turn,
  { decision }: Unsettled.Unsettled,
  action: Action,
  stage: ErrorRecord["stage"],
  kind: string
): void => {
  const { decided_at_ms, device_id } = decision
  outbox.record({
    type: "error",
    stage,
    kind,
    timestamp_ms: decided_at_ms,
    device_id,
    window_id: decision.type === "call" ? undefined : decision.window_id,
    action_id: action.action_id
  })
}

const wasAllowed = ({ action_type, denial_reason, state }: Action): boolean =>
  action_type !== "NoOp" && denial_reason === null && state !== "Proposed" && state !== "Authorized"

export const make: Effect.Effect<Actions, never, Executor | Policy> = Effect.gen(function* () {
  const executor = yield* Executor
  const policy = yield* Policy
  const execution = yield* Execution.make
  const { action_retries, approval_mins, calls_per_minute } = (yield* Settings).policy

  const supportFor = ({ device }: Turn, { action_type, target, urgency }: Action): Support => {
    if (action_type === "NoOp") return { can: "simulate", risk: "Low" }
    try {
      return executor.support({ action_type, target, urgency }, device.device_id)
    } catch {
      return { can: "nothing", why: "the executor failed to say what it supports" }
    }
  }

  /** Asks the policy about one action and applies its answer. Returns its act, if it is to run. */
  const judge = (
    turn: Turn,
    firing: Unsettled.Unsettled,
    action: Action,
    round: Proposal["round"],
    events: ReadonlyArray<SanitizedEvent> = []
  ): Act | undefined => {
    const { device, nowMs } = turn
    const { decision } = firing
    const { actions, decided_at_ms } = decision
    const isCall = decision.type === "call"
    const intent = isCall ? Call.intent : decision.intents[action.intent]
    const target = Target.of(action)
    if (round !== "approved") advance(action, "received")
    if (target === null || intent === undefined) {
      action.target = null
      return void deny(action, "invalid_target")
    }
    if (round !== "approved") advance(action, "struct_check_pass")

    const support = supportFor(turn, action)
    if (support.can !== "nothing" && riskier(support.risk, action.risk)) action.risk = support.risk
    const elapsedMs = Conditions.elapsedAt(device.conditions, decided_at_ms)
    const isShown =
      target.kind === "pkg" &&
      (round !== "first" ||
        device.policy.shown.has(target.name) ||
        events.some((event) => "app" in event && event.app === target.name))
    const allowedBefore = actions.filter(wasAllowed).length
    const proposal = {
      action,
      target,
      intent,
      risk: action.risk,
      support,
      isShown,
      hold: decision.held ?? null,
      isCall,
      isUndo: isCall && decision.is_undo === true,
      round,
      allowedBefore,
      elapsedMs
    }
    const verdict = Authorization.request(policy, action.action_id, proposal, device)

    if (verdict === "ask" && round !== "approved") {
      advance(action, "policy_ask")
      if (isCall) PolicyMemory.countCall(device.policy, elapsedMs, calls_per_minute)
      else PolicyMemory.startCooldown(device.policy, action, elapsedMs)
      // In a replay nobody is there to answer.
      if (nowMs === null) deny(action, "approval_expired")
      else firing.expires_ms ??= nowMs + approval_mins * minuteMs
      return undefined
    }
    if (typeof verdict === "string") {
      deny(action, verdict === "ask" ? "policy_error" : verdict)
      if (action.denial_reason === "policy_error") report(turn, firing, action, "policy", "defect")
      if (verdict === "unsupported" && support.can === "nothing") {
        action.detail = support.why
        PolicyMemory.noteUnsupported(device.policy, action, elapsedMs)
      }
      return undefined
    }
    advance(action, "policy_approve")
    if (isCall) PolicyMemory.countCall(device.policy, elapsedMs, calls_per_minute)
    else if (action.action_type !== "NoOp") {
      PolicyMemory.startCooldown(device.policy, action, elapsedMs)
      PolicyMemory.countStart(device.policy, action, elapsedMs)
    }
    if (support.can === "run") {
      return execution.run(verdict, {
        idempotent: support.idempotent === true,
        timeoutMs: support.timeoutMs,
        delayMs: round === "retry" ? retryDelayMs : 0
      })
    }
    advance(action, "execute_success")
    action.simulated = true
    return undefined
  }

  /** Applies an action's result. Returns the act of its retry, if there is one. */
  const settle = (
    turn: Turn,
    firing: Unsettled.Unsettled,
    action: Action,
    { failure, latency_us, result }: ActionResult
  ): Act | undefined => {
    action.latency_us = latency_us
    if (result) action.result = result
    if (failure === null) return void advance(action, "execute_success")
    advance(action, failure.error === "timeout" || failure.error === "cancelled" ? "cancel" : "execute_error")
    action.error = failure.error
    // Nothing undoes a call, unless its chain does.
    if (action.action_type !== "CallCapability") action.compensated = failure.compensated
    report(turn, firing, action, "executor", failure.error)
    if (!failure.compensated) report(turn, firing, action, "executor", "compensation_failed")
    if (action.risk !== "Low" || !failure.safe_to_repeat || !failure.compensated) return undefined
    if ((action.retries ?? 0) >= action_retries) return void (action.dead_letter = true)
    action.retries = (action.retries ?? 0) + 1
    advance(action, "retry")
    return judge(turn, firing, action, "retry")
  }

  const start = ({ outbox }: Turn, judged: ReadonlyArray<Act | undefined>): void => {
    const acts = judged.filter((act) => act !== undefined)
    if (acts.length > 0) outbox.act(acts)
  }

  return {
    propose: (turn, decision, events) => {
      if (decision.actions.length === 0) return turn.outbox.record(decision)
      const firing = { decision, expires_ms: null }
      start(
        turn,
        decision.actions.map((action) => judge(turn, firing, action, "first", events))
      )
      Unsettled.conclude(turn, firing)
    },

    executed: (turn, result) => {
      const [firing, action] = Unsettled.find(turn, result.action_id) ?? []
      if (firing === undefined || action?.state !== "Executing") return
      start(turn, [settle(turn, firing, action, result)])
      Unsettled.conclude(turn, firing)
    },

    reviewed: (turn, actionId, approved) => {
      const [firing, action] = Unsettled.find(turn, actionId) ?? []
      if (firing === undefined || action?.state !== "AwaitingApproval") return
      if (approved) start(turn, [judge(turn, firing, action, "approved")])
      else deny(action, "approval_refused")
      Unsettled.conclude(turn, firing)
    },

    expire: (turn, dueMs) => {
      for (const firing of turn.device.unsettled.filter(
        ({ expires_ms }) => expires_ms !== null && expires_ms <= dueMs
      )) {
        for (const action of firing.decision.actions)
          if (action.state === "AwaitingApproval") deny(action, "approval_expired")
        Unsettled.conclude(turn, firing)
      }
    },

    cancelRunning: ({ device, outbox }) => {
      for (const action of device.unsettled.flatMap(({ decision }) => decision.actions)) {
        const running = Authorization.recall(device.device_id, action)
        if (running !== null) outbox.ask(execution.cancel(running))
      }
    }
  }
})
