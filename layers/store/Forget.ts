/** Removes a selection from a store that nothing else is writing to. It is safe to run again after being cut off. */
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import type { Forgotten, Selection } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import type { Decision } from "../../schema/Trace.ts"
import * as DeviceState from "../../src/device/DeviceState.ts"
import { Step } from "../../src/device/Step.ts"
import * as Forgetting from "../../src/Forgetting.ts"
import { Keeper } from "../../src/Keeper.ts"
import * as Recovery from "../../src/live/Recovery.ts"
import * as Records from "./Records.ts"
import { dayMs } from "./Scores.ts"
import { Space } from "./Space.ts"
import * as States from "./States.ts"
import { plainly, StoreError } from "./StoreError.ts"

const windowsPerPage = 200

/** A device's clock may run this far ahead. Events that claim to be later do not stretch a tombstone. */
const maxAheadMs = 86_400_000

export const tombstones: Effect.Effect<ReadonlyArray<Forgetting.Tombstone>, StoreError, SqlClient> = plainly(
  SqlClient.use((sql) => sql<Forgetting.Tombstone>`SELECT * FROM tombstones`)
)

interface Stored {
  readonly seq: number
  readonly window_no: number
  readonly body: string
}

/** A device's stored windows in order, some at a time. */
const windowsOf = (sql: SqlClient, id: DeviceId): Stream.Stream<ReadonlyArray<Stored>, StoreError> =>
  Stream.paginate(0, (from) =>
    sql<Stored>`
      SELECT seq, window_no, body FROM records WHERE device_id = ${id} AND window_no >= ${from} AND window_no <
        ${windowsPerPage} + (SELECT min(window_no) FROM records WHERE device_id = ${id} AND window_no >= ${from})
      ORDER BY window_no, position`.pipe(
      Effect.map(
        (rows) =>
          [
            Object.values(Arr.groupBy(rows, ({ window_no }) => String(window_no))),
            Option.map(Arr.last(rows), ({ window_no }) => window_no + 1)
          ] as const
      ),
      plainly
    )
  )

const decisionsIn = (window: ReadonlyArray<Stored>): Array<Decision> => window.map(({ body }) => JSON.parse(body))

/** Habits cannot be unlearned for a span of time, so they are learned again from the events that stay. Returns those events' apps. */
const relearn = Effect.fnUntraced(function* (device: DeviceState.DeviceState, stone: Forgetting.Tombstone) {
  const step = yield* Step
  const { device_id } = device
  const apps = new Set<string | null>()
  yield* Stream.runForEach(windowsOf(yield* SqlClient, device_id), (window) =>
    Effect.sync(() => {
      const final = decisionsIn(window.slice(-1))[0]
      if (final?.firing !== "final") return
      const events = final.events.filter((event) => !Forgetting.covers(stone, device_id, event))
      const arrivals = events.map((event) => ({
        device_id,
        row_digest: null,
        utc_offset_min: final.utc_offset_min,
        event
      }))
      step.apply({ device, nowMs: null, outbox: Recovery.nowhere }, { _tag: "Learn", arrivals })
      for (const event of events) apps.add(Forgetting.appOf(event))
    })
  )
  return apps
})

/** Returns how many events went. */
const scrubRecords = (
  sql: SqlClient,
  id: DeviceId,
  stone: Forgetting.Tombstone,
  isGone: (app: string) => boolean
): Effect.Effect<number, unknown> => {
  const eventsIn = (firings: ReadonlyArray<Decision>): number =>
    firings.find((each) => each.firing === "final")?.events.length ?? 0
  let events = 0
  return Stream.runForEachArray(windowsOf(sql, id), (windows) => {
    const statements = windows.flatMap((window) => {
      const before = decisionsIn(window)
      const after = Forgetting.scrubWindow(before, stone, isGone)
      events += eventsIn(before) - eventsIn(after)
      return window.flatMap(({ body, seq }, index) => {
        const kept = after.find(({ position }) => position === before[index]?.position)
        const columns = kept && Records.columnsOf(kept)
        if (columns === undefined) return [sql`DELETE FROM records WHERE seq = ${seq}`]
        return columns.body === body ? [] : [sql`UPDATE records SET ${sql.update(columns)} WHERE seq = ${seq}`]
      })
    })
    return Effect.andThen(statements.length > 0 ? sql.batch(statements) : Effect.void, Effect.yieldNow)
  }).pipe(Effect.map(() => events))
}

const forgetOnDevice = Effect.fnUntraced(function* (id: DeviceId, selection: Selection) {
  const sql = yield* SqlClient
  const { app, since_ms, until_ms } = selection
  const stone = Forgetting.tombstone(selection)
  const kept = yield* (yield* Keeper).load(id)
  const old = kept ? Recovery.restore(yield* Step, kept) : DeviceState.initial(id)
  if (app !== undefined && since_ms === undefined && until_ms === undefined) {
    Forgetting.scrubDevice(old, app)
    yield* sql.batch(States.replace(sql, old))
    return yield* scrubRecords(sql, id, stone, (named) => named === app)
  }
  const { recent_rows, recent_uploads, windows } = old
  const device = { ...DeviceState.initial(id), recent_rows, recent_uploads, windows: { ...windows, early_ms: [] } }
  const staying = yield* relearn(device, stone)
  device.conditions.has_own_zone = old.conditions.has_own_zone
  yield* sql.batch(States.replace(sql, device))
  return yield* scrubRecords(sql, id, stone, (named) => !staying.has(named))
})

export const forget: (selection: Selection) => Effect.Effect<Forgotten, StoreError, SqlClient | Space | Keeper | Step> =
  Effect.fnUntraced(function* (selection) {
    const sql = yield* SqlClient
    const { app, device, since_ms, until_ms } = selection
    const ofDevice = device === undefined ? sql`1 = 1` : sql`device_id = ${device}`
    const stone = Forgetting.tombstone(selection)

    const nowMs = yield* Clock.currentTimeMillis
    const [newest] = yield* sql<{ ms: number }>`
      SELECT at_ms AS ms FROM records WHERE at_ms > ${nowMs + 60_000} AND at_ms < ${nowMs + maxAheadMs} AND ${ofDevice} ORDER BY at_ms DESC LIMIT 1`
    yield* sql`INSERT INTO tombstones ${sql.insert({ ...stone, until_ms: Math.min(stone.until_ms, (newest?.ms ?? nowMs) + 1) })}`

    const devices = yield* sql<{ device_id: DeviceId }>`SELECT DISTINCT device_id FROM states WHERE ${ofDevice}`
    let events = 0
    if (app === undefined && since_ms === undefined && until_ms === undefined) {
      const [stored] = yield* sql<{ events: number | null }>`
        SELECT sum(json_array_length(body, '$.events')) AS events FROM records WHERE ${ofDevice}`
      events = stored?.events ?? 0
      yield* sql.batch(["records", "states", "scores"].map((table) => sql`DELETE FROM ${sql(table)} WHERE ${ofDevice}`))
    } else {
      for (const { device_id } of devices) events += yield* forgetOnDevice(device_id, selection)
      if (app === undefined) {
        yield* sql`DELETE FROM scores WHERE day_ms > ${stone.since_ms - dayMs} AND day_ms < ${stone.until_ms} AND ${ofDevice}`
        yield* sql`DELETE FROM records WHERE window_no IS NULL AND at_ms >= ${stone.since_ms} AND at_ms < ${stone.until_ms} AND ${ofDevice}`
      }
    }
    yield* Effect.mapError(
      (yield* Space).scrub,
      ({ message }) =>
        new StoreError({
          message: `it is deleted, but may still be in the files' free space (${message}). Run forget again.`
        })
    )
    return { events, devices: devices.length }
  }, plainly)
