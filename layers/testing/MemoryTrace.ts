import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Decision, ErrorRecord, Totals, TraceRecord } from "../../schema/Trace.ts"
import { isDecision, Trace } from "../../src/Trace.ts"

/** A trace that a test can read. */
export class MemoryTrace {
  readonly records: Array<TraceRecord> = []
  /** Set when a replay has ended. */
  totals: Totals | undefined

  readonly layer: Layer.Layer<Trace> = Layer.succeed(Trace, {
    write: (records) => Effect.sync(() => records.forEach((record) => this.records.push(record))),
    end: (totals) => Effect.sync(() => void (this.totals = totals))
  })

  get decisions(): ReadonlyArray<Decision> {
    return this.records.filter(isDecision)
  }

  get errors(): ReadonlyArray<ErrorRecord> {
    return this.records.filter((record) => record.type === "error")
  }
}
