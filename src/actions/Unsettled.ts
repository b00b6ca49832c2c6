/** A decision whose actions have not all ended, and how it gets into the trace. */
import * as Schema from "effect/Schema"
import type { ActionRecord } from "../../schema/Action.ts"
import { CallRecord, Decision } from "../../schema/Trace.ts"
import * as Mutable from "../device/Mutable.ts"
import type { Turn } from "../device/Turn.ts"
import type { Action } from "./ActionMachine.ts"

/** A decision's or a call's record while its actions still change. */
export type Draft = Drafted<Decision | CallRecord>
type Drafted<D> = D extends Decision | CallRecord
  ? Omit<D, "actions" | "outcome"> & { actions: Array<Action>; outcome: D["outcome"] }
  : never

export const Unsettled = Mutable.struct({
  // A decoded value is fresh, so it is ours to change.
  decision: Schema.Union([Decision, CallRecord]) as unknown as Schema.Codec<Draft, unknown>,
  /** On the wall clock, when its requests for approval expire. */
  expires_ms: Schema.NullOr(Schema.Finite)
})
export type Unsettled = typeof Unsettled.Type

export const find = ({ device }: Turn, actionId: string): readonly [Unsettled, Action] | undefined => {
  for (const firing of device.unsettled) {
    const action = firing.decision.actions.find(({ action_id }) => action_id === actionId)
    if (action) return [firing, action]
  }
  return undefined
}

export const outcomeOf = (actions: ReadonlyArray<ActionRecord>): Decision["outcome"] =>
  actions.some(({ action_type, state }) => state === "Completed" && action_type !== "NoOp")
    ? "effective"
    : "no_effective_action"

/**
 * Records a decision once none of its actions is running, and keeps it in the device's state until
 * none awaits approval either. So one that needs approval is recorded again, under the same key.
 */
export const conclude = ({ device, outbox }: Turn, firing: Unsettled): void => {
  const { decision } = firing
  const running = decision.actions.some(({ state }) => state === "Executing")
  const waiting = decision.actions.some(({ state }) => state === "AwaitingApproval")
  const index = device.unsettled.indexOf(firing)
  if (!waiting) firing.expires_ms = null
  if (index === -1 && (running || waiting)) device.unsettled.push(firing)
  if (index !== -1 && !running && !waiting) device.unsettled.splice(index, 1)
  if (running) return
  decision.outcome = waiting ? "awaiting_approval" : outcomeOf(decision.actions)
  const snapshot = (action: Action): Action => ({ ...action, states: [...action.states] })
  outbox.record(waiting ? { ...decision, actions: decision.actions.map(snapshot) } : decision)
}
