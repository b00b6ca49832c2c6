/**
 * The only place where an `AuthorizedAction` is made. The class has a private field, so no object
 * of the same shape passes for one with the compiler, and a private key, so none does at run time.
 */
import type { ActionRecord, PolicyDecision } from "../../schema/Action.ts"
import type { ActionType, RiskLevel, Urgency } from "../../schema/Intent.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import type { DeviceView } from "../device/DeviceState.ts"
import type { Policy, Proposal } from "./Policy.ts"

const key = Symbol("dipecs/Authorization")

type Description = Pick<ActionRecord, "action_id" | "action_type" | "target" | "urgency" | "risk">

export class AuthorizedAction {
  readonly #authorized = true
  readonly device_id: DeviceId
  readonly action_id: string
  readonly action_type: ActionType
  readonly target: string | null
  readonly urgency: Urgency
  readonly risk: RiskLevel

  constructor(proof: typeof key, device: DeviceId, action: Description) {
    if (proof !== key) throw new TypeError("Only the policy can authorize an action")
    this.device_id = device
    this.action_id = action.action_id
    this.action_type = action.action_type
    this.target = action.target
    this.urgency = action.urgency
    this.risk = action.risk
    Object.freeze(this)
  }

  static is(value: unknown): value is AuthorizedAction {
    return typeof value === "object" && value !== null && #authorized in value && value.#authorized
  }
}

/** Asks the policy, and turns its approval into the value that executors need. A policy that throws denies. */
export const request = (
  policy: Policy["Service"],
  action_id: string,
  proposal: Proposal,
  device: DeviceView
): AuthorizedAction | Exclude<PolicyDecision, "approve"> => {
  try {
    const decision = policy.judge(proposal, device)
    if (decision !== "approve") return decision
    const { action_type, target, urgency } = proposal.action
    return new AuthorizedAction(key, device.device_id, { action_id, action_type, target, urgency, risk: proposal.risk })
  } catch {
    return "policy_error"
  }
}

/** The authorization of an action that was running when its process ended, so that it can be compensated. */
export const recall = (device: DeviceId, action: ActionRecord): AuthorizedAction | null =>
  action.state === "Executing" ? new AuthorizedAction(key, device, action) : null
