/** The dashboard's queries, but for the timeline. None reads more bodies than a page. */
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { Fragment } from "effect/sql/Statement"
import { type CloudFate, type CloudLog, DayScore, type Overview, type StoredApp } from "../../schema/Dashboard.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { dayMs } from "../../schema/Time.ts"
import type { Decision } from "../../schema/Trace.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export type Query<A> = Effect.Effect<A, StoreError, SqlClient>

/** Some months of one person's use. */
export const maxCounted = 50_000

export const pageSize = 20

const maxDevices = 50
const maxApps = 500

export const parsed = (rows: ReadonlyArray<{ readonly body: string }>): Array<Decision> =>
  rows.map(({ body }) => JSON.parse(body))

export const decisionsOf = (sql: SqlClient, device: DeviceId): Fragment =>
  sql`records WHERE route IS NOT NULL AND device_id = ${device}`

/** It hops from device to device, where DISTINCT might read every record. */
export const devices: (prefix: string) => Query<Omit<Overview, "recording">> = Effect.fnUntraced(function* (prefix) {
  const sql = yield* SqlClient
  const [last] = yield* sql<{ id: DeviceId }>`
    SELECT device_id AS id FROM records WHERE route IS NOT NULL ORDER BY seq DESC LIMIT 1`
  const first = sql`SELECT min(device_id) FROM records WHERE route IS NOT NULL`
  const found = yield* sql<{ id: DeviceId }>`
    WITH RECURSIVE found (id) AS (
      SELECT (${first} AND device_id >= ${prefix})
      UNION ALL SELECT (${first} AND device_id > found.id) FROM found WHERE id IS NOT NULL)
    SELECT id FROM found WHERE id IS NOT NULL LIMIT ${maxDevices}`
  return { device: last?.id ?? null, devices: found.map(({ id }) => id).filter((id) => id.startsWith(prefix)) }
}, plainly)

/** Newest first, in the order of deciding, which a wild timestamp cannot upset. */
export const recent = (device: DeviceId, limit: number = pageSize): Query<Array<Decision>> =>
  SqlClient.use(
    (sql) => sql<{ body: string }>`
      SELECT body FROM ${decisionsOf(sql, device)} ORDER BY window_no DESC, position DESC LIMIT ${limit}`
  ).pipe(Effect.map(parsed), plainly)

const sums = Object.keys(DayScore.fields)
  .filter((name) => name !== "day_ms")
  .map((name) => `CAST(sum(${name}) AS BIGINT) AS ${name}`)
  .join()

/** The days up to the last that has a score, so that a recording shows its own. */
export const scores = (days: number, device: DeviceId | undefined): Query<ReadonlyArray<DayScore>> =>
  SqlClient.use((sql) => {
    const own = device === undefined ? sql`1 = 1` : sql`device_id = ${device}`
    return sql<DayScore>`
      SELECT day_ms, ${sql.literal(sums)} FROM scores
      WHERE ${own} AND day_ms > (SELECT max(day_ms) FROM scores WHERE ${own}) - CAST(${days * dayMs} AS BIGINT)
      GROUP BY day_ms ORDER BY day_ms`
  }).pipe(plainly)

export const apps = (device: DeviceId): Query<ReadonlyArray<StoredApp>> =>
  SqlClient.use(
    (sql) => sql<StoredApp>`
      WITH latest AS (SELECT app, subject, at_ms FROM ${decisionsOf(sql, device)} ORDER BY at_ms DESC LIMIT ${maxCounted})
      SELECT app, count(*) AS decisions, max(at_ms) AS last_ms FROM (
        SELECT app, at_ms FROM latest WHERE app IS NOT NULL
        UNION ALL SELECT subject, at_ms FROM latest WHERE subject <> coalesce(app, '')) AS named
      GROUP BY app ORDER BY decisions DESC, app LIMIT ${maxApps}`
  ).pipe(plainly)

export const cloud: (fate: CloudFate, before?: number) => Query<CloudLog> = Effect.fnUntraced(function* (
  fate,
  before = Number.MAX_SAFE_INTEGER
) {
  const sql = yield* SqlClient
  const counts = yield* sql<CloudLog["counts"][number]>`
    SELECT cloud AS fate, count(*) AS windows FROM records WHERE cloud IS NOT NULL GROUP BY cloud`
  const rows = yield* sql<{ seq: number; body: string }>`
    SELECT seq, body FROM records WHERE cloud = ${fate} AND seq < ${before} ORDER BY seq DESC LIMIT ${pageSize + 1}`
  const page = rows.slice(0, pageSize)
  return { counts, decisions: parsed(page), next: rows.length > pageSize ? (page.at(-1)?.seq ?? null) : null }
}, plainly)
