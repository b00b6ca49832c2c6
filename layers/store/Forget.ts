/** Removes a selection from the store, device by device. One that is cut off is finished at the next start. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import * as Stream from "effect/Stream"
import type { Forgotten, Selection } from "../../schema/Daemon.ts"
import { callerOf, type DeviceId } from "../../schema/Primitives.ts"
import { appOf } from "../../schema/SanitizedEvent.ts"
import { dayMs } from "../../schema/Time.ts"
import type { Decision } from "../../schema/Trace.ts"
import * as DeviceState from "../../src/device/DeviceState.ts"
import { Step } from "../../src/device/Step.ts"
import * as Forgetting from "../../src/Forgetting.ts"
import type { Keeper } from "../../src/Keeper.ts"
import * as Recovery from "../../src/live/Recovery.ts"
import * as Dialect from "./Dialect.ts"
import * as Heads from "./Heads.ts"
import * as Columns from "./Columns.ts"
import { Space } from "./Space.ts"
import * as States from "./States.ts"
import { plainly, type StoreError } from "./StoreError.ts"
import * as Tombstones from "./Tombstones.ts"
import * as Warmings from "./Warmings.ts"

/** Few enough that full windows fit in memory, and that a commit fits in the reserve of a full disk. */
const windowsPerPage = 64
const recordsPerErasure = 1000

interface Stored {
  readonly seq: number
  readonly stored_ms: number
  readonly window_no: number
  readonly body: string
}

/** A device's stored windows in order, some at a time. */
const windowsOf = (sql: SqlClient, id: DeviceId): Stream.Stream<ReadonlyArray<Stored>, StoreError> =>
  Stream.paginate(0, (from) =>
    sql<Stored>`
      SELECT seq, stored_ms, window_no, body FROM records WHERE device_id = ${id} AND window_no >= ${from} AND window_no <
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
      step.apply({ device, nowMs: null, outbox: Recovery.nowhere }, { _tag: "Relearn", arrivals })
      for (const event of events) apps.add(appOf(event))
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
  let events = 0
  return Stream.runForEachArray(windowsOf(sql, id), (windows) => {
    const statements = windows.flatMap((window) => {
      const before = decisionsIn(window)
      const after = Forgetting.scrubWindow(before, stone, isGone)
      events += Forgetting.eventsIn(before).length - Forgetting.eventsIn(after).length
      return window.flatMap(({ body, seq, stored_ms }, index) => {
        const kept = after.find(({ position }) => position === before[index]?.position)
        const columns = kept && Columns.of(kept, stored_ms)
        if (columns === undefined) return [sql`DELETE FROM records WHERE seq = ${seq}`]
        return columns.body === body ? [] : [sql`UPDATE records SET ${sql.update(columns)} WHERE seq = ${seq}`]
      })
    })
    return Effect.andThen(statements.length > 0 ? sql.batch(statements) : Effect.void, Effect.yieldNow)
  }).pipe(Effect.map(() => events))
}

/** Whether anything of the span can have been learned: a stored event is in it, or it reaches back to before them or into history. */
const isTouched = Effect.fnUntraced(function* (
  { conditions, device_id, known }: DeviceState.DeviceState,
  stone: Forgetting.Tombstone
) {
  let [isCovered, oldestMs] = [false, Infinity]
  yield* Stream.runForEachWhile(windowsOf(yield* SqlClient, device_id), (window) =>
    Effect.sync(() => {
      for (const event of Forgetting.eventsIn(decisionsIn(window.slice(-1)))) {
        isCovered ||= Forgetting.covers(stone, device_id, event)
        oldestMs = Math.min(oldestMs, event.timestamp_ms)
      }
      return !isCovered
    })
  )
  const firstMs = conditions.first_ms ?? Infinity
  const unstoredMs = Math.max(firstMs < oldestMs ? oldestMs : 0, (known.taught_ms ?? -1) + 1)
  return isCovered || (stone.since_ms < unstoredMs && stone.until_ms > firstMs)
})

const isWhole = ({ app, since_ms, until_ms }: Selection): boolean => (app ?? since_ms ?? until_ms) === undefined

/** The states go last, since they are how a forget that was cut off finds the device again. Returns how many events went. */
const erase = Effect.fnUntraced(function* (sql: SqlClient, id: DeviceId) {
  const own = sql`FROM records WHERE device_id = ${id}`
  for (let total = 0; ; yield* Effect.yieldNow) {
    const [, erased] = yield* sql.batch([
      Heads.erase(sql, id),
      sql<{ events: number | null }>`
        DELETE FROM records WHERE seq IN (SELECT seq ${own} ORDER BY window_no DESC LIMIT ${recordsPerErasure})
        RETURNING ${Dialect.eventCount(sql)} AS events`,
      sql`DELETE FROM states WHERE device_id = ${id} AND NOT EXISTS (SELECT 1 ${own})`
    ])
    for (const { events } of erased) total += events ?? 0
    if (erased.length < recordsPerErasure) return total
  }
})

type Services = SqlClient | Space | Keeper | Step

/** Returns how many events went. */
export type OnDevice = (id: DeviceId, selection: Selection) => Effect.Effect<number, StoreError, Services>

/** For a device that no pipeline holds. */
export const onDevice: OnDevice = Effect.fnUntraced(function* (id, selection) {
  const sql = yield* SqlClient
  if (isWhole(selection)) return yield* erase(sql, id)
  if (callerOf(id)) return 0
  const { app, since_ms, until_ms } = selection
  const stone = Forgetting.tombstone(selection)
  const old = yield* States.current(id)
  if (app !== undefined && since_ms === undefined && until_ms === undefined) {
    Forgetting.scrubDevice(old, app)
    yield* States.replace(old)
    return yield* scrubRecords(sql, id, stone, (named) => named === app)
  }
  if (!(yield* isTouched(old, stone))) return 0
  const device = DeviceState.initial(id)
  const staying = yield* relearn(device, stone)
  Forgetting.carryOver(old, device, (named) => !staying.has(named))
  yield* States.replace(old, device)
  return yield* scrubRecords(sql, id, stone, (named) => !staying.has(named))
}, plainly)

const deviceOf = (sql: SqlClient, { device }: Selection): Fragment =>
  device === undefined ? sql`1 = 1` : sql`device_id = ${device}`

const remove = Effect.fnUntraced(function* (selection: Selection, each: OnDevice, concurrency: number) {
  const sql = yield* SqlClient
  const ofDevice = deviceOf(sql, selection)
  yield* Effect.all(Warmings.forget(sql, selection))
  const devices = yield* sql<{ device_id: DeviceId }>`SELECT DISTINCT device_id FROM states WHERE ${ofDevice}`
  const counts = yield* Effect.forEach(devices, ({ device_id }) => each(device_id, selection), { concurrency })
  const { since_ms, until_ms } = Forgetting.tombstone(selection)
  const [isOfAll, inSpan] = [isWhole(selection), sql`at_ms >= ${since_ms} AND at_ms < ${until_ms}`]
  if (selection.app === undefined) {
    yield* sql`DELETE FROM scores WHERE day_ms > ${since_ms - dayMs} AND day_ms < ${until_ms} AND ${ofDevice}`
    yield* sql`DELETE FROM records WHERE ${isOfAll ? sql`window_no IS NULL` : sql`route IS NULL AND ${inSpan}`} AND ${ofDevice}`
  }
  const events = counts.reduce((sum, count) => sum + count, 0)
  return { events, devices: isOfAll ? devices.length : counts.filter(Boolean).length }
})

/** Whether a forgetting was cut off, or failed. */
export const isUnfinished: Effect.Effect<boolean, StoreError, SqlClient> = plainly(
  SqlClient.use((sql) => Effect.map(sql`SELECT 1 FROM forgettings`, (rows) => rows.length > 0))
)

/** Does every forgetting that was begun, and returns what the last came to. A selection goes before the files are rewritten, and its row after. */
export const finish: (each: OnDevice, concurrency?: number) => Effect.Effect<Forgotten, StoreError, Services> =
  Effect.fnUntraced(function* (each, concurrency = 1) {
    const sql = yield* SqlClient
    let result = { events: 0, devices: 0 }
    for (const { selection } of yield* sql<{
      selection: string
    }>`SELECT selection FROM forgettings WHERE selection IS NOT NULL`) {
      result = yield* remove(JSON.parse(selection), each, concurrency)
      yield* sql`UPDATE forgettings SET selection = NULL WHERE selection = ${selection}`
    }
    yield* Effect.mapError(
      (yield* Space).scrub,
      ({ message }) =>
        `it is deleted, but rewriting the files, which needs free space of twice their size, failed: ${message}`
    )
    yield* sql`DELETE FROM forgettings WHERE selection IS NULL`
    return result
  }, plainly)

/** Notes what is to go, and keeps it from coming again. */
export const begin: (selection: Selection) => Effect.Effect<void, StoreError, SqlClient> = Effect.fnUntraced(function* (
  selection
) {
  const sql = yield* SqlClient
  yield* sql.batch([
    ...(yield* Tombstones.bury(selection, deviceOf(sql, selection))),
    sql`INSERT INTO forgettings VALUES (${JSON.stringify(selection)})`
  ])
}, plainly)
