/**
 * The trace as NDJSON, ending in a summary with the audit hash: the SHA-256 of all lines before
 * it, without the members that differ between runs.
 */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import { type Summary, type Totals, TraceRecord } from "../../schema/Trace.ts"
import { Trace, TraceError } from "../../src/Trace.ts"
import * as JsonLines from "./JsonLines.ts"

const volatile = ["latency_us", "line", "trace_id"]

/** Closes the gaps in place. */
const withoutMarked = ({ bytes, marks }: JsonLines.Written): Buffer => {
  let length = marks[0] ?? bytes.length
  for (let mark = 1; mark < marks.length; mark += 2) {
    const from = marks[mark] ?? 0
    const to = marks[mark + 1] ?? bytes.length
    bytes.copyWithin(length, from, to)
    length += to - from
  }
  return bytes.subarray(0, length)
}

export interface NdjsonTrace {
  readonly write: (records: ReadonlyArray<TraceRecord>) => Effect.Effect<void, TraceError>
  readonly end: (totals: Totals) => Effect.Effect<Summary, TraceError>
}

/** `output` is lent whole lines, until its effect ends. Writes must not overlap. */
export const make = (output: (lines: Buffer) => Effect.Effect<void, { readonly message: string }>): NdjsonTrace => {
  const hash = createHash("sha256")
  const writeLines = JsonLines.writer(TraceRecord, volatile)
  const put = (lines: Buffer): Effect.Effect<void, TraceError> =>
    Effect.mapError(output(lines), (cause) => new TraceError({ message: cause.message, cause }))
  return {
    write: (records) =>
      Effect.suspend(() => {
        const written = writeLines(records)
        if (records.length === 0) return Effect.void
        return Effect.map(put(written.bytes), () => void hash.update(withoutMarked(written)))
      }),
    end: (totals) =>
      Effect.suspend(() => {
        const summary: Summary = { type: "summary", ...totals, audit_hash: hash.copy().digest("hex") }
        return Effect.as(put(Buffer.from(`${JSON.stringify(summary)}\n`)), summary)
      })
  }
}

/** `output` is given whole lines, to keep. */
export const layer = (output: Parameters<typeof make>[0]): Layer.Layer<Trace> =>
  Layer.sync(Trace, () => {
    const { end, write } = make((lines) => output(Buffer.from(lines)))
    const turns = Semaphore.makeUnsafe(1)
    return { end, write: (records) => turns.withPermit(write(records)) }
  })
