/** A capability call that no window caused. Its caller is a device with no events, so calls share the step, the journal and approvals. */
import type { Shape } from "../../schema/Action.ts"
import { callerOf } from "../../schema/Primitives.ts"
import type { IntentRecord } from "../../schema/Trace.ts"
import type { Draft } from "../actions/Unsettled.ts"
import * as Conditions from "./Conditions.ts"
import type { Input } from "./Input.ts"
import type { Turn } from "./Turn.ts"

/** Any caller may be a model, so none is trusted further than the cloud model. The capability says how risky it is. */
export const intent: IntentRecord = {
  backend: "CloudLlm",
  intent_type: "EnterContext",
  app: null,
  confidence: 1,
  risk_level: "Low",
  reasons: []
}

/** Not even keys are told, since a map's keys are content. */
export const shapeOf = (value: unknown): Shape => {
  const bytes = new TextEncoder().encode(JSON.stringify(value ?? null)).length
  if (Array.isArray(value)) return { kind: "array", entries: value.length, bytes }
  if (typeof value === "object" && value !== null) return { kind: "object", entries: Object.keys(value).length, bytes }
  return { kind: value === null || value === undefined ? "null" : "scalar", entries: 0, bytes }
}

export const draft = (
  { device, nowMs }: Turn,
  { capability, is_undo, params }: Extract<Input, { _tag: "Call" }>,
  isPaused: boolean
): Draft => {
  const { conditions, device_id, windows } = device
  const decided_at_ms = nowMs ?? 0
  // Numbered from the time of the first, so that no id comes again after the caller is forgotten.
  windows.opened ||= decided_at_ms
  const call_id = `${device_id}-${++windows.opened}`
  Conditions.tick(conditions, decided_at_ms)
  return {
    type: "call",
    caller: callerOf(device_id) ?? device_id,
    device_id,
    call_id,
    is_undo,
    decided_at_ms,
    actions: [
      // oxfmt-ignore
      { action_id: call_id, intent: 0, action_type: "CallCapability", target: `cap:${capability}`, urgency: "Immediate",
        risk: "Low", state: "Proposed", states: ["Proposed"], denial_reason: null, params }
    ],
    outcome: "no_effective_action",
    held: isPaused ? "paused" : undefined
  }
}
