/** The stored trace: writing it, and finding records in it. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { SqlClient } from "effect/sql/SqlClient"
import type { Fragment, Statement } from "effect/sql/Statement"
import * as Stream from "effect/Stream"
import { maxPage, type Status, type TraceFilter } from "../../schema/Daemon.ts"
import { type TraceRecord, windowNumber } from "../../schema/Trace.ts"
import { inChunks } from "./Chunks.ts"
import * as Dialect from "./Dialect.ts"
import * as Columns from "./Columns.ts"
import { Space } from "./Space.ts"
import { plainly, type StoreError } from "./StoreError.ts"

/** One statement cannot write a row twice. */
const latest = (records: ReadonlyArray<TraceRecord>): ReadonlyArray<TraceRecord> => {
  const byFiring = new Map<unknown, TraceRecord>()
  for (const record of records) {
    const key =
      record.type === "error"
        ? record
        : record.type === "call"
          ? record.call_id
          : `${record.window_id}.${record.position}`
    byFiring.delete(key)
    byFiring.set(key, record)
  }
  return [...byFiring.values()]
}

/** A firing that is recorded again replaces itself, and moves to the end, where a follower sees it. */
export const insert = (sql: SqlClient, records: ReadonlyArray<TraceRecord>, nowMs: number): Array<Statement<unknown>> =>
  inChunks(latest(records).map((record) => Columns.of(record, nowMs))).map(
    (chunk) => sql`
      INSERT INTO records ${sql.insert(chunk)}
      ON CONFLICT (device_id, window_no, position) DO UPDATE SET seq = excluded.seq, stored_ms = excluded.stored_ms,
        route = excluded.route, outcome = excluded.outcome, dead_letters = excluded.dead_letters, body = excluded.body,
        app = excluded.app, subject = excluded.subject, cloud = excluded.cloud`
  )

const conditions = (sql: SqlClient, filter: TraceFilter): Array<Fragment> => {
  const { app, dead_letters, device, outcome, route, since_ms, type, until_ms, window } = filter
  const holds = (text: string): Fragment => sql`${Dialect.placeInBody(sql, text)} > 0`
  return [
    device !== undefined && sql`${Dialect.unindexed(sql, "device_id")} = ${device}`,
    app !== undefined && sql`(${holds(`"app":"${app}"`)} OR ${holds(`"pkg:${app}"`)})`,
    since_ms !== undefined && sql`${Dialect.unindexed(sql, "at_ms")} >= ${since_ms}`,
    until_ms !== undefined && sql`${Dialect.unindexed(sql, "at_ms")} < ${until_ms}`,
    type &&
      {
        error: sql`window_no IS NULL`,
        decision: sql`route IS NOT NULL`,
        call: sql`window_no IS NOT NULL AND route IS NULL`
      }[type],
    window !== undefined && sql`device_id = ${window.replace(/-\d+$/, "")} AND window_no = ${windowNumber(window)}`,
    route && sql`route = ${route}`,
    outcome && sql`outcome = ${outcome}`,
    dead_letters && sql`dead_letters > 0`
  ].flatMap((condition) => (condition ? [condition] : []))
}

export interface Page {
  /** Each record's JSON. */
  readonly bodies: ReadonlyArray<string>
  /** Where the following page starts, now or once more is stored. */
  readonly next: number
  readonly hasMore: boolean
}

/** A page looks at no more records than this, so that no query holds the daemon up for long. */
const maxScanned = 10_000

/** It ends with the record that passes this size. A full window's has most of a megabyte. */
const maxPageBytes = 4 * 2 ** 20

const bounds = (sql: SqlClient): Effect.Effect<{ first: number; last: number }, StoreError> =>
  sql<{
    first: number | null
    last: number | null
  }>`SELECT (SELECT min(seq) FROM records) AS first, (SELECT max(seq) FROM records) AS last`.pipe(
    Effect.map(([row]) => ({ first: row?.first ?? 1, last: row?.last ?? 0 })),
    plainly,
    Effect.tap(Dialect.settled(sql))
  )

/** The place after all that is stored now. */
export const last: Effect.Effect<number, StoreError, SqlClient> = SqlClient.use((sql) =>
  Effect.map(bounds(sql), (found) => found.last)
)

export const page: (filter: TraceFilter, after?: number, limit?: number) => Effect.Effect<Page, StoreError, SqlClient> =
  Effect.fnUntraced(function* (filter, after = 0, limit = maxPage) {
    const sql = yield* SqlClient
    const { first, last: newest } = yield* bounds(sql)
    const isIndexed = filter.window !== undefined || filter.dead_letters || (filter.device && Dialect.isPostgres(sql))
    const scanned = isIndexed ? newest : Math.min(Math.max(after, first - 1) + maxScanned, newest)
    const upTo = (seq: number): Fragment => sql`
      FROM records WHERE ${sql.and([sql`seq > ${after} AND seq <= ${seq}`, ...conditions(sql, filter)])} ORDER BY seq LIMIT ${limit}`
    const [full] = yield* sql<{ seq: number | null }>`
      SELECT min(seq) AS seq FROM (
        SELECT seq, sum(size) OVER (ORDER BY seq) AS total FROM (SELECT seq, octet_length(body) AS size ${upTo(scanned)}) AS sizes
      ) AS totals WHERE total > ${maxPageBytes}`
    const end = full?.seq ?? scanned
    const rows = yield* sql<{ seq: number; body: string }>`SELECT seq, body ${upTo(end)}`
    const next = rows[limit - 1]?.seq ?? Math.max(end, after)
    return { bodies: rows.map(({ body }) => body), next, hasMore: next < newest }
  }, plainly)

const followMs = 200

/** All matching records after a place, a page at a time. When following, it never ends. Run again, it goes on where it was. */
export const pages = (
  filter: TraceFilter,
  after: number,
  follow: boolean
): Stream.Stream<ReadonlyArray<string>, StoreError, SqlClient> =>
  Stream.paginate(0, (waitMs) =>
    Effect.map(Effect.delay(page(filter, after), waitMs), ({ bodies, hasMore, next }) => {
      after = next
      return [
        bodies.length > 0 ? [bodies] : [],
        hasMore || follow ? Option.some(hasMore ? 0 : followMs) : Option.none()
      ]
    })
  )

/** The place before the last `count` matching records. */
export const beforeLast = (filter: TraceFilter, count: number): Effect.Effect<number, StoreError, SqlClient> =>
  SqlClient.use(
    (sql) =>
      sql<{
        seq: number
      }>`SELECT seq FROM records WHERE ${sql.and(conditions(sql, filter))} ORDER BY seq DESC LIMIT 1 OFFSET ${count}`
  ).pipe(
    Effect.map(([row]) => row?.seq ?? 0),
    plainly
  )

/** The last window that closed, or with none the one that is open. */
export const lastWindow: Effect.Effect<string | null, StoreError, SqlClient> = SqlClient.use(
  (sql) => sql<{ id: string; is_final: number }>`
    SELECT device_id || '-' || CAST(window_no AS BIGINT) AS id, ${Dialect.placeInBody(sql, '"firing":"final"')} AS is_final FROM records
    WHERE window_no IS NOT NULL ORDER BY seq DESC LIMIT 1000`
).pipe(
  Effect.map((rows) => (rows.find(({ is_final }) => is_final) ?? rows[0])?.id ?? null),
  plainly
)

export const extent: Effect.Effect<Status["store"], StoreError, SqlClient | Space> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const [row] = yield* sql<Omit<Status["store"], "bytes">>`SELECT
    (SELECT stored_ms FROM records ORDER BY seq LIMIT 1) AS oldest_ms,
    (SELECT stored_ms FROM records ORDER BY seq DESC LIMIT 1) AS newest_ms,
    (SELECT coalesce(sum(dead_letters), 0) FROM records WHERE dead_letters > 0) AS dead_letters`
  return { bytes: yield* (yield* Space).bytes, oldest_ms: null, newest_ms: null, dead_letters: 0, ...row }
}).pipe(plainly)
