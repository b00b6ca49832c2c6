/** The keeper on a database: each commit is one transaction of records, positions and device states. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { SqlClient } from "effect/sql/SqlClient"
import type { DeviceId } from "../../schema/Primitives.ts"
import * as DeviceState from "../../src/device/DeviceState.ts"
import { Step } from "../../src/device/Step.ts"
import * as Keeper from "../../src/Keeper.ts"
import { restore } from "../../src/live/Recovery.ts"
import { inChunks } from "./Chunks.ts"
import * as Records from "./Records.ts"
import * as Scores from "./Scores.ts"
import * as StoreError from "./StoreError.ts"

/** A snapshot is taken when the journal has outgrown the last one, so that neither writing nor recovering costs much. */
const minJournalBytes = 64 * 1024

/** Snapshots are slow, and none is urgent. */
const snapshotsPerCommit = 1

/** How far a device's rows go, and how many more bytes of journal it may have. */
interface Tail {
  readonly version: number
  readonly room: number
}

const roomAfter = (snapshot: string): number => Math.max(4 * snapshot.length, minJournalBytes)

const encode = Schema.encodeSync(DeviceState.Json, { disableChecks: true })
const decodeSnapshot = Schema.decodeEffect(DeviceState.Json)
const decodeEntry = Schema.decodeEffect(Schema.fromJsonString(Keeper.Entry))

interface Row {
  readonly device_id: DeviceId
  readonly version: number
  readonly is_snapshot: number
  readonly is_at_rest: number
  readonly body: string
}

const rowOf = (
  device: DeviceState.DeviceState,
  version: number,
  stored_ms: number,
  isSnapshot: boolean,
  body: string
): Row & Record<string, unknown> => ({
  device_id: device.device_id,
  version,
  stored_ms,
  is_snapshot: Number(isSnapshot),
  is_at_rest: Number(Keeper.isAtRest(device)),
  body
})

/** Makes this the only thing stored of a device, which the pipeline must not be holding. It counts as seen when it last was. */
export const replace = Effect.fnUntraced(function* (device: DeviceState.DeviceState) {
  const sql = yield* SqlClient
  const [last] = yield* sql<{
    ms: number | null
  }>`SELECT max(stored_ms) AS ms FROM states WHERE device_id = ${device.device_id}`
  yield* sql.batch([
    sql`DELETE FROM states WHERE device_id = ${device.device_id}`,
    sql`INSERT INTO states ${sql.insert(rowOf(device, 1, last?.ms ?? 0, true, encode(device)))}`
  ])
})

/** A device as its rows stand. */
export const current = Effect.fnUntraced(function* (id: DeviceId) {
  const kept = yield* (yield* Keeper.Keeper).load(id)
  return kept ? restore(yield* Step, kept) : DeviceState.initial(id)
})

/**
 * Returns the work that ages states out, if there is any. A journal holds events, so one that is
 * older than the records may be becomes a snapshot, and a device that was unseen for a year goes.
 */
export const ageing = Effect.fnUntraced(function* (maxAgeMs: number) {
  const sql = yield* SqlClient
  const nowMs = yield* Clock.currentTimeMillis
  const goneMs = nowMs - Math.max(maxAgeMs, 365 * Scores.dayMs)
  const due = yield* sql<{ device_id: DeviceId }>`
    SELECT device_id FROM states GROUP BY device_id
    HAVING max(stored_ms) < ${goneMs} OR min(CASE WHEN is_snapshot = 0 THEN stored_ms END) < ${nowMs - maxAgeMs}`
  const age = Effect.fnUntraced(function* ({ device_id }: (typeof due)[number]) {
    yield* replace(yield* current(device_id))
    yield* sql`DELETE FROM states WHERE device_id = ${device_id} AND stored_ms < ${goneMs}`
  })
  return due.length > 0 ? Effect.forEach(due, age, { discard: true }) : null
})

export const make: Effect.Effect<Keeper.Keeper["Service"], never, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const tails = new Map<DeviceId, Tail>()
  const failing = Effect.mapError(
    (cause: unknown) => new Keeper.KeeperError({ message: StoreError.from(cause).message })
  )

  const decode = Effect.fnUntraced(function* (id: DeviceId, rows: ReadonlyArray<Row>) {
    const snapshot = rows.find(({ is_snapshot }) => is_snapshot)
    return {
      device: snapshot ? yield* decodeSnapshot(snapshot.body) : DeviceState.initial(id),
      journal: yield* Effect.forEach(
        rows.filter((row) => row !== snapshot),
        ({ body }) => decodeEntry(body)
      )
    }
  })

  /** One damaged state must not stop its source, and a new start must not overwrite the device's old windows. */
  const startAfresh = Effect.fnUntraced(function* (id: DeviceId) {
    yield* Effect.logError(
      `The stored state of device ${id} is damaged. It starts learning afresh, and its trace is kept.`
    )
    const device = DeviceState.initial(id)
    const [last] = yield* sql<{
      opened: number | null
    }>`SELECT max(window_no) AS opened FROM records WHERE device_id = ${id}`
    device.windows.opened = last?.opened ?? 0
    yield* Effect.provideService(replace(device), SqlClient, sql)
    return { device, journal: [] }
  })

  return {
    unfinished: sql<Pick<Row, "device_id">>`
      SELECT device_id FROM states JOIN (SELECT device_id, max(version) AS version FROM states GROUP BY device_id) AS tails
      USING (device_id, version) WHERE is_at_rest = 0`.pipe(
      Effect.map((rows) => rows.map(({ device_id }) => device_id)),
      failing
    ),

    load: Effect.fnUntraced(function* (id) {
      const rows = yield* sql<Row>`SELECT * FROM states WHERE device_id = ${id} ORDER BY version`
      const room = rows.reduce(
        (left, { body, is_snapshot }) => (is_snapshot ? roomAfter(body) : left - body.length),
        minJournalBytes
      )
      tails.set(id, { version: rows.at(-1)?.version ?? 0, room })
      return rows.length === 0 ? null : yield* Effect.catch(decode(id, rows), () => startAfresh(id))
    }, failing),

    keep: Effect.fnUntraced(function* ({ devices, outcomes, positions, records }) {
      const nowMs = yield* Clock.currentTimeMillis
      const statements = [...Records.insert(sql, records, nowMs), ...Scores.add(sql, outcomes, nowMs)]
      const moved = new Map<DeviceId, Tail>()
      let snapshots = 0
      const rows = [...devices].map(([device, applied]) => {
        const id = device.device_id
        const { room, version } = tails.get(id) ?? { version: 0, room: minJournalBytes }
        const isSnapshot = room < 0 && snapshots++ < snapshotsPerCommit
        const body = isSnapshot ? encode(device) : JSON.stringify(Keeper.entry(device, applied))
        if (isSnapshot) statements.push(sql`DELETE FROM states WHERE device_id = ${id}`)
        moved.set(id, { version: version + 1, room: isSnapshot ? roomAfter(body) : room - body.length })
        return rowOf(device, version + 1, nowMs, isSnapshot, body)
      })
      for (const chunk of inChunks(rows)) statements.push(sql`INSERT INTO states ${sql.insert(chunk)}`)
      for (const [source, cursor] of positions) {
        statements.push(
          sql`INSERT INTO positions VALUES (${source}, ${cursor}) ON CONFLICT (source) DO UPDATE SET cursor = excluded.cursor`
        )
      }
      if (statements.length === 0) return undefined
      return Effect.map(failing(sql.batch(statements)), () => moved.forEach((tail, id) => tails.set(id, tail)))
    })
  }
})

export const layer: Layer.Layer<Keeper.Keeper, never, SqlClient> = Layer.effect(Keeper.Keeper, make)

export const positionOf = (source: string): Effect.Effect<string | null, StoreError.StoreError, SqlClient> =>
  SqlClient.use((sql) => sql<{ cursor: string }>`SELECT cursor FROM positions WHERE source = ${source}`).pipe(
    Effect.map(([row]) => row?.cursor ?? null),
    StoreError.plainly
  )
