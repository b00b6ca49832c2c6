/** An action's life as a table. `Authorized` is the state before the policy answers, not after. */
import type * as Types from "effect/Types"
import type { ActionRecord, ActionState } from "../../schema/Action.ts"

export type ActionEvent =
  | "received"
  | "struct_check_pass"
  | "struct_check_fail"
  | "policy_approve"
  | "policy_ask"
  | "policy_reject"
  | "execute_success"
  | "execute_error"
  | "cancel"
  | "retry"

const transitions: Readonly<Record<ActionState, Partial<Record<ActionEvent, ActionState>>>> = {
  Proposed: { received: "Validated" },
  Validated: { struct_check_pass: "Authorized", struct_check_fail: "Failed" },
  Authorized: { policy_approve: "Executing", policy_ask: "AwaitingApproval", policy_reject: "Failed" },
  AwaitingApproval: { policy_approve: "Executing", policy_reject: "Failed" },
  Executing: { execute_success: "Completed", execute_error: "Failed", cancel: "RolledBack" },
  Completed: {},
  Failed: { retry: "Proposed" },
  RolledBack: { retry: "Proposed" }
}

/** An action's record while it is still being written. */
export type Action = Types.DeepMutable<ActionRecord>

export const advance = (action: Action, event: ActionEvent): void => {
  const next = transitions[action.state][event]
  if (next === undefined) throw new Error(`No transition from ${action.state} on ${event}`)
  action.state = next
  action.states.push(next)
}
