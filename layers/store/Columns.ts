/**
 * A record as its table holds it: its JSON, and the columns that find it without reading that. They
 * are in one row, so whatever deletes or rewrites a record does the same to them.
 */
import { CloudFate } from "../../schema/Dashboard.ts"
import { type Decision, idOf, type TraceRecord, windowNumber } from "../../schema/Trace.ts"

const fates: ReadonlySet<string> = new Set(CloudFate.literals)

const fateOf = ({ attempts, route_reason }: Decision): string | null =>
  attempts.some(({ call }) => call) ? "sent" : fates.has(route_reason) ? route_reason : null

/** The app that an effective decision acted on, or that notified in another. */
const subjectOf = (decision: Decision): string | undefined => {
  if (decision.outcome !== "effective")
    return decision.firing === "final" ? decision.summary.notified_apps[0] : undefined
  return decision.actions
    .find(({ state, target }) => state === "Completed" && target?.startsWith("pkg:"))
    ?.target?.slice(4)
}

export const of = (record: TraceRecord, stored_ms: number): Record<string, string | number | null> => {
  const judged = record.type === "error" ? null : record
  const decision = record.type === "decision" ? record : null
  return {
    stored_ms,
    at_ms: record.type === "error" ? (record.timestamp_ms ?? stored_ms) : record.decided_at_ms,
    device_id: record.device_id ?? null,
    window_no: judged && windowNumber(idOf(judged)),
    position: judged && (decision?.position ?? 0),
    route: decision && decision.route,
    outcome: judged && judged.outcome,
    dead_letters: judged?.actions.filter(({ dead_letter }) => dead_letter).length ?? 0,
    app: decision?.foreground ?? null,
    subject: (decision && subjectOf(decision)) ?? null,
    cloud: decision && fateOf(decision),
    body: JSON.stringify(record)
  }
}
