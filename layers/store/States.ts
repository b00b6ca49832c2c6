/** The keeper on a database: each commit is one transaction of records, positions and device states. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import type { DeviceId } from "../../schema/Primitives.ts"
import * as DeviceState from "../../src/device/DeviceState.ts"
import { dueAt, Step } from "../../src/device/Step.ts"
import * as Keeper from "../../src/Keeper.ts"
import { restore } from "../../src/live/Recovery.ts"
import { inChunks } from "./Chunks.ts"
import * as Dialect from "./Dialect.ts"
import * as Doubts from "./Doubts.ts"
import * as Heads from "./Heads.ts"
import * as Records from "./Records.ts"
import * as Scores from "./Scores.ts"
import * as StoreError from "./StoreError.ts"

type Device = DeviceState.DeviceState

/** A snapshot is taken when the journal has outgrown the last one, so that neither writing nor recovering costs much. */
const minJournalBytes = 64 * 1024

/** Snapshots are slow, so a commit takes one, and more only for devices that are this far past their room. */
const maxOverdraftBytes = 4 * minJournalBytes

/** A loaded device's claim, and how many more bytes of journal it may have. One that was lost to another writer has none. */
const tails = new WeakMap<Device, Heads.Claim & { room: number }>()

const roomAfter = (snapshot: string): number => Math.max(4 * snapshot.length, minJournalBytes)

const encode = Schema.encodeSync(DeviceState.Json, { disableChecks: true })
const decodeSnapshot = Schema.decodeEffect(DeviceState.Json)
const decodeEntry = Schema.decodeEffect(Schema.fromJsonString(Keeper.Entry))

interface Row {
  readonly is_snapshot: number
  readonly body: string
}

interface Write {
  readonly device: Device
  readonly claim: Heads.Claim
  readonly isSnapshot: boolean
  readonly body: string
}

/** Writing the same versions again replaces them, so a commit can be repeated whether or not it was made. */
const statementsFor = (
  sql: SqlClient,
  writes: ReadonlyArray<Write>,
  stored_ms: number,
  stamp: string
): Array<Statement<unknown>> => {
  const heads = writes.map(({ claim, device }) => {
    const dueMs = dueAt(device)
    return {
      claim,
      device_id: device.device_id,
      due_ms: Keeper.isAtRest(device) ? null : Math.round(dueMs === Infinity ? stored_ms : dueMs)
    }
  })
  const rows = writes.map(({ body, claim, device: { device_id }, isSnapshot }) => ({
    device_id,
    version: claim.version + 1,
    stored_ms,
    is_snapshot: Number(isSnapshot),
    body
  }))
  return [
    ...Heads.advance(sql, heads, stamp),
    ...rows
      .filter((row) => row.is_snapshot)
      .map(({ device_id }) => sql`DELETE FROM states WHERE device_id = ${device_id}`),
    ...inChunks(rows).map(
      (chunk) =>
        sql`INSERT INTO states ${sql.insert(chunk)} ON CONFLICT (device_id, version) DO UPDATE SET body = excluded.body`
    )
  ]
}

/** Makes `device` the only thing stored in place of one that was loaded. It counts as seen when that last was. */
export const replace = Effect.fnUntraced(function* (loaded: Device, device: Device = loaded) {
  const sql = yield* SqlClient
  const claim = tails.get(loaded) ?? Heads.claim(device.device_id)
  const [last] = yield* sql<{
    ms: number | null
  }>`SELECT max(stored_ms) AS ms FROM states WHERE device_id = ${device.device_id}`
  yield* sql.batch(
    statementsFor(sql, [{ device, claim, isSnapshot: true, body: encode(device) }], last?.ms ?? 0, Heads.newStamp())
  )
})

/** A device as its rows stand. */
export const current = Effect.fnUntraced(function* (id: DeviceId) {
  const kept = yield* (yield* Keeper.Keeper).load(id)
  return kept ? restore(yield* Step, kept) : DeviceState.initial(id)
})

/** In a fleet, what was left unfinished is for each device's own node to resume. */
const make = Effect.fnUntraced(function* (
  isShared: boolean
): Effect.fn.Return<Keeper.Keeper["Service"], never, SqlClient> {
  const sql = yield* SqlClient
  const failure = (cause: unknown): Keeper.KeeperError =>
    new Keeper.KeeperError({ message: StoreError.from(cause).message })
  const doubts = Doubts.make(sql)
  const failing = Effect.mapError(failure)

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
    return { device, journal: [], isDamaged: true }
  })

  /** Their records go with them, and those are known only by id. So every load of such an id in the commit is lost. */
  const lose = (
    devices: ReadonlyArray<Device>,
    isLost: (device: Device) => boolean
  ): Keeper.KeeperError | undefined => {
    const lost = new Set(devices.filter(isLost).map(({ device_id }) => device_id))
    for (const device of devices) if (lost.has(device.device_id)) tails.delete(device)
    return lost.size > 0
      ? new Keeper.KeeperError({ message: "a device has moved to another node", lost: [...lost] })
      : undefined
  }

  return {
    unfinished: isShared ? Effect.succeed([]) : failing(Heads.due(sql, Number.MAX_SAFE_INTEGER, 1_000_000)),

    load: Effect.fnUntraced(function* (id) {
      // One statement, so that the version is that of the rows.
      const found = yield* sql<{ head: number; stamp: string; is_snapshot: number | null; body: string | null }>`
        SELECT devices.version AS head, stamp, is_snapshot, body FROM devices LEFT JOIN states ON states.device_id = ${id}
        WHERE key = ${Heads.keyOf(id)} ORDER BY states.version`
      const rows = found.flatMap(({ body, is_snapshot }) =>
        body === null ? [] : [{ body, is_snapshot: is_snapshot ?? 0 }]
      )
      const kept = yield* Effect.catch(decode(id, rows), () => startAfresh(id))
      const room = rows.reduce(
        (left, { body, is_snapshot }) => (is_snapshot ? roomAfter(body) : left - body.length),
        minJournalBytes
      )
      tails.set(kept.device, {
        ...Heads.claim(id, found[0]?.head, found[0]?.stamp),
        room: "isDamaged" in kept ? -Infinity : room
      })
      return kept
    }, failing),

    keep: Effect.fnUntraced(function* ({ devices, outcomes, positions, records }) {
      const nowMs = yield* Clock.currentTimeMillis
      const all = [...devices.keys()]
      const byId = new Map(all.map((device) => [device.device_id, device]))
      const stale = lose(all, (device) => !tails.has(device) || byId.get(device.device_id) !== device)
      if (stale) return yield* stale
      let snapshots = 0
      const writes = [...devices].flatMap(([device, applied]) => {
        const claim = tails.get(device)
        if (claim === undefined) return []
        const isSnapshot = claim.room < -maxOverdraftBytes || (claim.room < 0 && snapshots++ === 0)
        return [
          {
            device,
            claim,
            isSnapshot,
            body: isSnapshot ? encode(device) : JSON.stringify(Keeper.entry(device, applied))
          }
        ]
      })
      const [claims, stamp] = [writes.map(({ claim }) => claim), Heads.newStamp()]
      const statements = [
        ...statementsFor(sql, writes, nowMs, stamp),
        ...[...positions].map(
          ([source, cursor]) =>
            sql`INSERT INTO positions VALUES (${source}, ${cursor}) ON CONFLICT (source) DO UPDATE SET cursor = excluded.cursor`
        )
      ]
      if (statements.length + records.length === 0) return undefined
      const commit = Effect.flatMap(doubts.unstored({ outcomes, records }), (fresh) =>
        sql
          .batch([
            ...Dialect.writing(sql),
            ...statements,
            ...Records.insert(sql, fresh.records, nowMs),
            ...Scores.add(sql, fresh.outcomes, nowMs)
          ])
          .pipe(Effect.tapError(() => Effect.sync(() => doubts.note(fresh, claims, stamp))))
      )
      const whoseFault = (cause: unknown): Effect.Effect<never, Keeper.KeeperError> =>
        Heads.overtaken(sql, claims).pipe(
          Effect.orElseSucceed((): Array<Heads.Claim> => []),
          Effect.flatMap((passed) =>
            Effect.fail(lose(all, (device) => passed.some((claim) => claim === tails.get(device))) ?? failure(cause))
          )
        )
      return Effect.map(Effect.catch(commit, whoseFault), () => {
        for (const { body, claim, isSnapshot } of writes)
          Object.assign(claim, {
            version: claim.version + 1,
            stamp,
            room: isSnapshot ? roomAfter(body) : claim.room - body.length
          })
      })
    })
  }
})

export const layer = (isShared: boolean = false): Layer.Layer<Keeper.Keeper, never, SqlClient> =>
  Layer.effect(Keeper.Keeper, make(isShared))

export const positionOf = (source: string): Effect.Effect<string | null, StoreError.StoreError, SqlClient> =>
  SqlClient.use((sql) => sql<{ cursor: string }>`SELECT cursor FROM positions WHERE source = ${source}`).pipe(
    Effect.map(([row]) => row?.cursor ?? null),
    StoreError.plainly
  )
