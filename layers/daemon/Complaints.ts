/** The daemon's `Trace`. The keeper stores the records, so this only logs errors: each kind once in a while, however often it occurs. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Words from "../../src/explain/Words.ts"
import { Trace } from "../../src/Trace.ts"

const quietMs = 60 * 60_000

export const layer: Layer.Layer<Trace> = Layer.sync(Trace, () => {
  const loggedMs = new Map<string, number>()
  return {
    write: Effect.fnUntraced(function* (records) {
      for (const record of records) {
        if (record.type !== "error") continue
        const kind = `${record.source} ${record.stage} ${record.kind}`
        const nowMs = yield* Clock.currentTimeMillis
        if (nowMs - (loggedMs.get(kind) ?? -Infinity) < quietMs) continue
        loggedMs.set(kind, nowMs)
        yield* Effect.logWarning(`${Words.whereAndWhat(record)}. For more like it, see dipecs traces --type error.`)
      }
    }),
    end: () => Effect.void
  }
})
