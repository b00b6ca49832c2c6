/** The daemon's `Trace`. The keeper stores the records, so this only logs errors: each kind once in a while, however often it occurs. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { callerOf } from "../../schema/Primitives.ts"
import { hourMs } from "../../schema/Time.ts"
import type { TraceRecord } from "../../schema/Trace.ts"
import * as Words from "../../src/explain/Words.ts"
import { Trace } from "../../src/Trace.ts"

const quietMs = hourMs

/** `hear` is told of every record first. */
export const layer = (hear: (records: ReadonlyArray<TraceRecord>) => Effect.Effect<void>): Layer.Layer<Trace> =>
  Layer.sync(Trace, () => {
    const loggedMs = new Map<string, number>()
    return {
      write: Effect.fnUntraced(function* (records) {
        yield* hear(records)
        for (const record of records) {
          // A call's caller is told of its failure.
          if (record.type !== "error" || (record.device_id && callerOf(record.device_id))) continue
          const kind = `${record.source} ${record.stage} ${record.kind}`
          const nowMs = yield* Clock.currentTimeMillis
          if (Math.abs(nowMs - (loggedMs.get(kind) ?? -Infinity)) < quietMs) continue
          loggedMs.set(kind, nowMs)
          yield* Effect.logWarning(`${Words.whereAndWhat(record)}. For more like it, see dipecs traces --type error.`)
        }
      }),
      end: () => Effect.void
    }
  })
