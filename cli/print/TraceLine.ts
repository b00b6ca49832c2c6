/** A record on one line, for a person. */
import type { ActionRecord } from "../../schema/Action.ts"
import type { TraceRecord } from "../../schema/Trace.ts"
import * as Words from "../../src/explain/Words.ts"
import { moment, some } from "./Text.ts"

const ofAction = ({ action_type, denial_reason, error, simulated, state, target }: ActionRecord): string =>
  `${action_type}${target ? ` ${target}` : ""} (${denial_reason ? `denied: ${denial_reason}` : simulated ? "simulated" : state === "Completed" ? "done" : (error ?? state)})`

export const render = (record: TraceRecord): string => {
  if (record.type === "error")
    return `${record.timestamp_ms === null ? " ".repeat(19) : moment(record.timestamp_ms)}  error  ${Words.whereAndWhat(record)}`
  if (record.type === "call")
    return [moment(record.decided_at_ms), record.call_id, ...record.actions.map(ofAction)].join("  ")
  const [next] = record.forecast ?? []
  return [
    moment(record.decided_at_ms),
    record.window_id,
    (record.firing === "early" ? record.trigger : some(record.events.length, "event")).padEnd(12),
    record.route.padEnd(14),
    ...(next ? [`next ${next.app} ${Math.round(next.probability * 100)}%`] : []),
    ...(record.held ? [`(${record.held})`] : []),
    ...record.actions.map(ofAction)
  ]
    .join("  ")
    .trimEnd()
}
