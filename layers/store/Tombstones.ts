/** What stays of each forget, so that a source which is read again does not bring its events back. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import type { Selection } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { dayMs } from "../../schema/Time.ts"
import * as Forgetting from "../../src/Forgetting.ts"
import { plainly, type StoreError } from "./StoreError.ts"

/** A device's clock may run this far ahead. Events that claim to be later do not stretch a tombstone. */
const maxAheadMs = dayMs

export const all: Effect.Effect<ReadonlyArray<Forgetting.Tombstone>, StoreError, SqlClient> = plainly(
  SqlClient.use((sql) => sql<Forgetting.Tombstone>`SELECT * FROM tombstones`)
)

/** Returns the statements. A tombstone ends now, and for a device whose clock is ahead, after its newest event. */
export const bury = Effect.fnUntraced(function* (selection: Selection, ofDevice: Fragment) {
  const sql = yield* SqlClient
  const nowMs = yield* Clock.currentTimeMillis
  const ends = new Map<DeviceId | undefined, number>([[selection.device, nowMs]])
  const ahead = yield* sql<{ device_id: DeviceId; body: string }>`
    SELECT device_id, body FROM records WHERE at_ms > ${nowMs} AND at_ms < ${nowMs + maxAheadMs} AND window_no IS NOT NULL AND ${ofDevice}`
  for (const { body, device_id } of ahead) {
    for (const { timestamp_ms } of Forgetting.eventsIn([JSON.parse(body)]))
      if (timestamp_ms > (ends.get(device_id) ?? nowMs)) ends.set(device_id, timestamp_ms)
  }
  return [...ends].map(([device, lastMs]) => {
    const until_ms = Math.min(selection.until_ms ?? Infinity, lastMs + 1)
    return sql`INSERT INTO tombstones ${sql.insert({ ...Forgetting.tombstone({ ...selection, device, until_ms }) })}`
  })
})
