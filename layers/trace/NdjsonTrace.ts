/**
 * The trace as NDJSON, ending in a summary with the audit hash: the SHA-256 of all lines before
 * it, with the values that differ between runs (`latency_us` and `line`) read as 0, and
 * without any `trace_id`.
 */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Summary, Totals, TraceRecord } from "../../schema/Trace.ts"
import { Trace, TraceError } from "../../src/Trace.ts"

const volatile = /"(latency_us|line)":\d+/g

const traceId = /,"trace_id":"\w*"/g

export interface NdjsonTrace {
  readonly write: (records: ReadonlyArray<TraceRecord>) => Effect.Effect<void, TraceError>
  readonly end: (totals: Totals) => Effect.Effect<Summary, TraceError>
}

/** `output` is given whole lines. */
export const make = (output: (text: string) => Effect.Effect<void, { readonly message: string }>): NdjsonTrace => {
  const hash = createHash("sha256")
  const put = (text: string): Effect.Effect<void, TraceError> =>
    Effect.mapError(output(text), (cause) => new TraceError({ message: cause.message, cause }))
  return {
    write: (records) =>
      Effect.suspend(() => {
        let text = ""
        for (const record of records) text += `${JSON.stringify(record)}\n`
        const steady = text.replace(volatile, '"$1":0')
        hash.update(records.some((record) => "trace_id" in record) ? steady.replace(traceId, "") : steady)
        return text === "" ? Effect.void : put(text)
      }),
    end: (totals) =>
      Effect.suspend(() => {
        const summary: Summary = { type: "summary", ...totals, audit_hash: hash.copy().digest("hex") }
        return Effect.as(put(`${JSON.stringify(summary)}\n`), summary)
      })
  }
}

export const layer = (output: Parameters<typeof make>[0]): Layer.Layer<Trace> => Layer.sync(Trace, () => make(output))
