/** The last stage: where decisions and errors are recorded. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Decision, Totals, TraceRecord } from "../schema/Trace.ts"

export class TraceError extends Schema.TaggedError<TraceError>()("TraceError", {
  message: Schema.String,
  cause: Schema.optional(Schema.Defect())
}) {}

export class Trace extends Context.Service<
  Trace,
  {
    /** A failure ends a replay, whose product the trace is. A live run logs it and goes on. */
    readonly write: (records: ReadonlyArray<TraceRecord>) => Effect.Effect<void, TraceError>
    /** Follows a replay's last record. */
    readonly end: (totals: Totals) => Effect.Effect<void, TraceError>
  }
>()("dipecs/Trace") {}

export const isDecision = (record: TraceRecord): record is Decision => record.type === "decision"

/** Keeps nothing, since the decisions are in the stream, but logs errors so that none goes unnoticed: one line for each write. */
export const layerLog: Layer.Layer<Trace> = Layer.succeed(Trace, {
  write: (records) => {
    const [first, ...more] = records.filter((record) => record.type === "error")
    if (first === undefined) return Effect.void
    const where = [first.backend, first.field, first.line && `row ${first.line}`, first.window_id]
      .filter(Boolean)
      .join(", ")
    const others = more.length > 0 ? `, and ${more.length} more errors` : ""
    return Effect.logWarning(`dipecs ${first.stage}: ${first.kind}${where && ` (${where})`}${others}`)
  },
  end: () => Effect.void
})
