/**
 * The columns by which the dashboard finds decisions without reading their bodies. They are in the
 * record's own row, so whatever deletes or rewrites a record does the same to them.
 */
import { CloudFate } from "../../schema/Dashboard.ts"
import type { Decision, TraceRecord } from "../../schema/Trace.ts"

export type Facets = {
  /** In front. */
  readonly app: string | null
  /** The app that an effective decision acted on, or that notified in another. */
  readonly subject: string | null
  readonly cloud: string | null
}

const none: Facets = { app: null, subject: null, cloud: null }

const fates: ReadonlySet<string> = new Set(CloudFate.literals)

const subjectOf = (decision: Decision): string | undefined => {
  if (decision.outcome !== "effective")
    return decision.firing === "final" ? decision.summary.notified_apps[0] : undefined
  return decision.actions
    .find(({ state, target }) => state === "Completed" && target?.startsWith("pkg:"))
    ?.target?.slice(4)
}

export const of = (record: TraceRecord): Facets => {
  if (record.type !== "decision") return none
  const { attempts, foreground, route_reason } = record
  return {
    app: foreground ?? null,
    subject: subjectOf(record) ?? null,
    cloud: attempts.some(({ call }) => call) ? "sent" : fates.has(route_reason) ? route_reason : null
  }
}
