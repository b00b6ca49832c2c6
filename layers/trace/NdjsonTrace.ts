/**
 * The trace as NDJSON, ending in a summary with the audit hash: the SHA-256 of all lines before
 * it, without the members that differ between runs.
 */
import { createHash } from "node:crypto"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import type { Summary, Totals, TraceRecord } from "../../schema/Trace.ts"
import { Trace, TraceError } from "../../src/Trace.ts"

/** It cannot match inside a text, where each quote is escaped. */
const volatile = /,"(?:latency_us|line|trace_id)":(?:\d+|"[^"]*")/g

/** V8 asks the system for fresh memory for each string of over 128 KB. */
const recordsInText = 64

const linesOf = (records: ReadonlyArray<TraceRecord | Summary>): string =>
  [...records.map((record) => JSON.stringify(record)), ""].join("\n")

export interface NdjsonTrace {
  readonly write: (records: ReadonlyArray<TraceRecord>) => Effect.Effect<void, TraceError>
  readonly end: (totals: Totals) => Effect.Effect<Summary, TraceError>
}

type Output<Lines> = (lines: Lines) => Effect.Effect<void, { readonly message: string }>

/** `output` is given texts of whole lines. Writes must not overlap. */
export const make = (output: Output<ReadonlyArray<string>>): NdjsonTrace => {
  const hash = createHash("sha256")
  const put = (texts: ReadonlyArray<string>): Effect.Effect<void, TraceError> =>
    Effect.mapError(output(texts), (cause) => new TraceError({ message: cause.message, cause }))
  return {
    write: (records) =>
      Effect.suspend(() => {
        const texts = Arr.chunksOf(records, recordsInText).map(linesOf)
        for (const text of texts) hash.update(text.replace(volatile, ""))
        return texts.length === 0 ? Effect.void : put(texts)
      }),
    end: (totals) =>
      Effect.suspend(() => {
        const summary: Summary = { type: "summary", ...totals, audit_hash: hash.copy().digest("hex") }
        return Effect.as(put([linesOf([summary])]), summary)
      })
  }
}

/** `output` is given whole lines. */
export const layer = (output: Output<string>): Layer.Layer<Trace> =>
  Layer.sync(Trace, () => {
    const { end, write } = make((texts) => output(texts.join("")))
    const turns = Semaphore.makeUnsafe(1)
    return { end, write: (records) => turns.withPermit(write(records)) }
  })
