/** What this machine's executor has learned of each app's files, and the account of what it read. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import type { Account, Selection } from "../../schema/Daemon.ts"
import { hostDevice } from "../../schema/Primitives.ts"
import { dayMs } from "../../schema/Time.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export interface Warming {
  readonly at_ms: number
  /** Until when opening the app counts as using it. */
  readonly until_ms: number
  /** Null for a set of files. */
  readonly app: string | null
  readonly bytes: number
  readonly disk_bytes: number
}

const maxFootprints = 500

type Stored<A> = Effect.Effect<A, StoreError>

export interface Book {
  /** Each app that has a footprint, with how many pre-warms it got since it was last opened. */
  readonly apps: Stored<Map<string, number>>
  readonly since: (ms: number) => Stored<ReadonlyArray<Warming>>
  readonly footprint: (app: string) => Stored<string | undefined>
  readonly learned: (app: string, footprint: string, nowMs: number) => Stored<unknown>
  readonly warmed: (warming: Warming) => Stored<unknown>
  /** `is_used` becomes 1 if the app started after its pre-warm, and 2 if it was running already. */
  readonly opened: (app: string, nowMs: number, startedMs: number) => Stored<unknown>
}

export const book: Effect.Effect<Book, never, SqlClient> = Effect.map(SqlClient, (sql) => ({
  apps: sql<{ app: string; unused: number }>`SELECT app, unused FROM footprints`.pipe(
    Effect.map((rows) => new Map(rows.map(({ app, unused }) => [app, unused]))),
    plainly
  ),
  since: (ms) => plainly(sql<Warming>`SELECT * FROM warmings WHERE at_ms > ${ms}`),
  footprint: (app) =>
    plainly(Effect.map(sql<{ body: string }>`SELECT body FROM footprints WHERE app = ${app}`, ([row]) => row?.body)),
  learned: (app, footprint, nowMs) =>
    plainly(
      sql.batch([
        sql`DELETE FROM footprints WHERE app = ${app}
          OR app NOT IN (SELECT app FROM footprints ORDER BY at_ms DESC LIMIT ${maxFootprints})`,
        sql`INSERT INTO footprints VALUES (${app}, ${nowMs}, 0, ${footprint})`
      ])
    ),
  warmed: (warming) =>
    plainly(
      sql.batch([
        sql`INSERT INTO warmings ${sql.insert({ ...warming, is_used: 0 })}`,
        sql`UPDATE footprints SET unused = unused + 1 WHERE app = ${warming.app}`
      ])
    ),
  opened: (app, nowMs, startedMs) =>
    plainly(
      sql.batch([
        sql`UPDATE warmings SET is_used = CASE WHEN at_ms <= ${startedMs} THEN 1 ELSE 2 END
          WHERE app = ${app} AND until_ms >= ${nowMs} AND at_ms = (SELECT max(at_ms) FROM warmings WHERE app = ${app})`,
        sql`UPDATE footprints SET unused = 0 WHERE app = ${app}`
      ])
    )
}))

export const lastWeek: Effect.Effect<Account | null, StoreError, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const nowMs = yield* Clock.currentTimeMillis
  const [row] = yield* sql<Account>`
    SELECT count(app) AS prewarms, count(CASE WHEN is_used = 1 THEN app END) AS warm_in_time, sum(bytes) AS bytes_read, sum(disk_bytes) AS bytes_from_disk,
      count(CASE WHEN is_used = 0 AND until_ms < ${nowMs} THEN app END) AS wasted
    FROM warmings WHERE at_ms > ${nowMs - 7 * dayMs}`
  return row?.bytes_read == null ? null : row
}).pipe(plainly)

export const forget = (
  sql: SqlClient,
  { app, device = hostDevice, since_ms = 0, until_ms = Number.MAX_SAFE_INTEGER }: Selection
): Array<Statement<unknown>> =>
  (device === hostDevice ? ["footprints", "warmings"] : []).map(
    (table) =>
      sql`DELETE FROM ${sql(table)} WHERE at_ms >= ${since_ms} AND at_ms < ${until_ms} AND ${app === undefined ? sql`1 = 1` : sql`app = ${app}`}`
  )
