/** Counts what a trace holds, in constant memory, for the summary of a replay. */
import type { DenialReason } from "../../schema/Action.ts"
import type { ActionType } from "../../schema/Intent.ts"
import type { DecisionRoute, RouteReason } from "../../schema/Route.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type { Decision, ErrorRecord, TraceRecord } from "../../schema/Trace.ts"

export type Counts<Key> = Map<Key, number>

/** Errors of one stage, kind and field. */
export interface Fault {
  readonly first: ErrorRecord
  /** The first few. */
  readonly lines: Array<number>
  count: number
}

const linesShown = 5

const count = <Key>(counts: Counts<Key>, key: Key): void => void counts.set(key, (counts.get(key) ?? 0) + 1)

const countIn = <Group, Key>(groups: Map<Group, Counts<Key>>, group: Group, key: Key): void => {
  const counts = groups.get(group)
  if (counts) count(counts, key)
  else groups.set(group, new Map([[key, 1]]))
}

export class Tally {
  readonly events: Counts<SanitizedEvent["kind"]> = new Map()
  readonly routes: Map<DecisionRoute, Counts<RouteReason>> = new Map()
  readonly completed: Counts<ActionType> = new Map()
  readonly denied: Map<ActionType, Counts<DenialReason>> = new Map()
  readonly faults: Map<string, Fault> = new Map()
  earlyFirings = 0

  add(records: ReadonlyArray<TraceRecord>): void {
    for (const record of records) {
      if (record.type === "decision") this.#decision(record)
      else if (record.type === "error") this.#error(record)
    }
  }

  #decision(decision: Decision): void {
    countIn(this.routes, decision.route, decision.route_reason)
    if (decision.firing === "early") this.earlyFirings++
    else for (const { kind } of decision.events) count(this.events, kind)
    for (const { action_type, denial_reason, state } of decision.actions) {
      if (denial_reason !== null) countIn(this.denied, action_type, denial_reason)
      else if (state === "Completed") count(this.completed, action_type)
    }
  }

  #error(error: ErrorRecord): void {
    const key = `${error.stage} ${error.kind} ${error.field ?? error.backend}`
    const fault = this.faults.getOrInsertComputed(key, () => ({ first: error, lines: [], count: 0 }))
    fault.count++
    if (error.line !== undefined && fault.lines.length < linesShown) fault.lines.push(error.line)
  }
}
