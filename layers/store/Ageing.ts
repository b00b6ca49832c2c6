/** What time and size take from the store. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { Config } from "../../schema/Config.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { dayMs } from "../../schema/Time.ts"
import type { Step } from "../../src/device/Step.ts"
import type { Keeper } from "../../src/Keeper.ts"
import * as Heads from "./Heads.ts"
import { Space } from "./Space.ts"
import * as States from "./States.ts"
import { plainly, type StoreError } from "./StoreError.ts"

/** Deletes the oldest records while they are too old or the store is too large, in steps that leave the pipeline its turns. Size never takes the last few. */
export const records: (limits: Config["store"]) => Effect.Effect<void, StoreError, SqlClient | Space> =
  Effect.fnUntraced(function* ({ max_age_days, max_mb }) {
    const sql = yield* SqlClient
    const space = yield* Space
    const nowMs = yield* Clock.currentTimeMillis
    const oldestMs = Math.floor(nowMs - max_age_days * dayMs)
    yield* sql.batch([
      sql`DELETE FROM scores WHERE stored_ms < ${oldestMs}`,
      sql`DELETE FROM warmings WHERE at_ms < ${oldestMs}`,
      sql`DELETE FROM footprints WHERE at_ms < ${oldestMs}`,
      sql`DELETE FROM arguments WHERE until_ms < ${nowMs}`
    ])
    while (true) {
      const excess = (yield* space.bytes) - max_mb * 2 ** 20
      // Steps alternate with commits, so under load they must be the larger of the two.
      const step = Math.min(Math.max(Math.floor(excess / 4096), 500), 8000)
      // What was stored while the clock ran ahead must not shield the records behind it.
      const [candidates, goes] =
        excess > 0
          ? [sql`1 = 1`, sql`seq <= (SELECT max(seq) FROM records) - 500`]
          : [sql`stored_ms < ${nowMs + dayMs}`, sql`stored_ms < ${oldestMs}`]
      const deleted = yield* sql`
        DELETE FROM records WHERE seq IN (SELECT seq FROM records WHERE ${candidates} ORDER BY seq LIMIT ${step})
          AND ${goes} RETURNING seq`
      if (deleted.length === 0) return
      yield* Effect.yieldNow
    }
  }, plainly)

/**
 * Returns the work that ages states out, if there is any. A journal holds events, so one that is
 * older than the records may be becomes a snapshot, and a device that was unseen for a year goes.
 */
export const states = Effect.fnUntraced(function* ({ max_age_days }: Config["store"]) {
  const sql = yield* SqlClient
  const nowMs = yield* Clock.currentTimeMillis
  const oldestMs = Math.floor(nowMs - max_age_days * dayMs)
  const goneMs = Math.min(oldestMs, nowMs - 365 * dayMs)
  const due = yield* sql<{ device_id: DeviceId; ms: number }>`
    SELECT device_id, max(stored_ms) AS ms FROM states GROUP BY device_id
    HAVING max(stored_ms) < ${goneMs} OR min(CASE WHEN is_snapshot = 0 THEN stored_ms END) < ${oldestMs}`
  const age = ({ device_id, ms }: (typeof due)[number]): Effect.Effect<void, never, SqlClient | Keeper | Step> =>
    ms < goneMs
      ? Effect.ignore(sql.batch([Heads.erase(sql, device_id), sql`DELETE FROM states WHERE device_id = ${device_id}`]))
      : Effect.ignore(Effect.flatMap(States.current(device_id), (device) => States.replace(device)))
  return due.length > 0 ? Effect.forEach(due, age, { discard: true }) : null
})
