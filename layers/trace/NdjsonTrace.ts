/**
 * The trace as NDJSON, ending in a summary with the audit hash: the SHA-256 of all lines before
 * it, without the members that differ between runs.
 */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Summary, Totals, TraceRecord } from "../../schema/Trace.ts"
import { Trace, TraceError } from "../../src/Trace.ts"
import * as JsonLines from "./JsonLines.ts"

const volatile = ["latency_us", "line", "trace_id"]

/** Closes the gaps in place. */
const withoutMarked = ({ bytes, marks }: JsonLines.Written): Buffer => {
  let length = marks[0] ?? bytes.length
  for (let mark = 1; mark < marks.length; mark += 2) {
    const [from = 0, to = bytes.length] = [marks[mark], marks[mark + 1]]
    bytes.copyWithin(length, from, to)
    length += to - from
  }
  return bytes.subarray(0, length)
}

export interface NdjsonTrace {
  readonly write: (records: ReadonlyArray<TraceRecord>) => Effect.Effect<void, TraceError>
  readonly end: (totals: Totals) => Effect.Effect<Summary, TraceError>
}

/** `output` is given whole lines. */
export const make = (output: (lines: Buffer) => Effect.Effect<void, { readonly message: string }>): NdjsonTrace => {
  const hash = createHash("sha256")
  const writeLines = JsonLines.writer(volatile)
  const put = (lines: Buffer): Effect.Effect<void, TraceError> =>
    Effect.mapError(output(lines), (cause) => new TraceError({ message: cause.message, cause }))
  return {
    write: (records) =>
      Effect.suspend(() => {
        const written = writeLines(records)
        const lines = Buffer.from(written.bytes)
        hash.update(withoutMarked(written))
        return lines.length === 0 ? Effect.void : put(lines)
      }),
    end: (totals) =>
      Effect.suspend(() => {
        const summary: Summary = { type: "summary", ...totals, audit_hash: hash.copy().digest("hex") }
        return Effect.as(put(Buffer.from(`${JSON.stringify(summary)}\n`)), summary)
      })
  }
}

export const layer = (output: Parameters<typeof make>[0]): Layer.Layer<Trace> => Layer.sync(Trace, () => make(output))
