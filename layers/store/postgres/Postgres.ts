/** The store on PostgreSQL, and all that is particular to it. This module is loaded on demand. */
import * as PgClient from "@effect/sql-pg/PgClient"
import * as PgTypes from "@effect/sql-pg/PgTypes"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import type * as Scope from "effect/Scope"
import { SqlClient } from "effect/sql/SqlClient"
import type { Connection } from "effect/sql/SqlConnection"
import { locks, lockSpace, nameOf } from "../Dialect.ts"
import * as Migrations from "../Migrations.ts"
import { Space } from "../Space.ts"
import { from, plainly, StoreError } from "../StoreError.ts"

/** All our integers fit a number, as they do in SQLite. */
const types = PgTypes.makeRegistry()
for (const oid of [PgTypes.OID.int8, PgTypes.OID.numeric]) {
  types.register(oid, {
    encode: (value: unknown) => PgTypes.encode(value, oid),
    decode: (bytes) => Result.map(PgTypes.decode(bytes, oid, 1), Number)
  })
}

export const client = (url: string, maxConnections: number): Layer.Layer<SqlClient, StoreError> =>
  PgClient.layer({
    url: Redacted.make(url),
    applicationName: "dipecs",
    maxConnections,
    connectTimeout: 5000,
    acquireTimeout: 10_000,
    keepAlive: 10_000,
    types,
    startupParameters: {
      idle_in_transaction_session_timeout: "5s",
      lock_timeout: "15s",
      // By default the server would keep the locks of a machine that lost its power for two hours.
      tcp_keepalives_idle: "10",
      tcp_keepalives_interval: "5",
      tcp_keepalives_count: "3"
    }
  }).pipe(Layer.catch((error) => Layer.effect(SqlClient, Effect.fail(from(error)))))

const sampleBytes = 16 * 2 ** 20

const space = (sql: SqlClient): Space["Service"] => ({
  // The files never shrink, so what is in use is counted, in a sample of a large table. A third is added for indexes and headers.
  bytes: sql<{ bytes: number | null }>`
    WITH sample AS (SELECT least(100, 100.0 * ${sampleBytes} / greatest(pg_relation_size('records'), 1)) AS percent)
    SELECT round(sum(pg_column_size(body)) * 100 / (SELECT percent FROM sample) * 4 / 3) AS bytes
    FROM records TABLESAMPLE SYSTEM ((SELECT percent FROM sample)) REPEATABLE (0)`.pipe(
    Effect.map(([row]) => row?.bytes ?? 0),
    plainly
  ),
  verify: plainly(Effect.asVoid(sql`SELECT 1 FROM records LIMIT 1`)),
  borrow: Effect.void,
  sweep: Effect.void,
  scrub: plainly(Effect.asVoid(sql.unsafe("VACUUM records, states, devices, scores, footprints, warmings").unprepared))
})

/** A session's lock outlasts the connection's return to the pool, so it is undone by hand. */
const lock = (
  sql: SqlClient,
  how: string,
  key: number
): Effect.Effect<readonly [Connection, boolean], StoreError, Scope.Scope> =>
  Effect.gen(function* () {
    const connection = yield* sql.reserve
    yield* Effect.addFinalizer(() =>
      Effect.ignore(Effect.timeout(connection.executeRaw("SELECT 1 FROM pg_advisory_unlock_all()", []), 1000))
    )
    const [row] = yield* connection.executeValues(`SELECT CAST(${how}($1, $2) AS text)`, [lockSpace, key])
    return [connection, row?.[0] !== "false"] as const
  }).pipe(plainly)

export const layer = (url: string): Layer.Layer<SqlClient | Space, StoreError> =>
  Effect.gen(function* () {
    const sql = yield* SqlClient
    // Nodes that start together would each make the tables.
    yield* Effect.scoped(Effect.andThen(lock(sql, "pg_advisory_lock", locks.migrating), Migrations.migrate))
    return Context.make(Space, space(sql))
  }).pipe(
    Layer.effectContext,
    Layer.provideMerge(client(url, 12)),
    Layer.catch(({ message }) =>
      Layer.effectContext(
        Effect.fail(new StoreError({ message: `Cannot open the database ${nameOf(url)}: ${message}` }))
      )
    )
  )

/** Keeps a lone daemon and a fleet, or two lone daemons, off one database. It is taken again after the database restarts. */
export const occupy = (url: string, isFleet: boolean): Effect.Effect<void, StoreError, SqlClient | Scope.Scope> =>
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const take = lock(sql, isFleet ? "pg_try_advisory_lock_shared" : "pg_try_advisory_lock", locks.running)
    const [first, isFree] = yield* take
    if (!isFree) {
      const advice = isFleet
        ? "Stop it, or start it with --cluster too."
        : "Give commands on its machine, with its --data-dir. Another daemon needs --cluster on both."
      return yield* new StoreError({
        message: `Another dipecs is already running on the database ${nameOf(url)}. ${advice}`
      })
    }
    const hold = (connection: Connection): Effect.Effect<void> =>
      Effect.ignore(Effect.forever(Effect.delay(connection.executeRaw("SELECT 1", []), 5000)))
    const again = Effect.scoped(
      Effect.flatMap(take, ([connection, isOurs]) => (isOurs ? hold(connection) : Effect.void))
    )
    yield* Effect.forkScoped(Effect.andThen(hold(first), Effect.forever(Effect.delay(Effect.ignore(again), 1000))))
  })

/** A node that froze halfway through sending a commit would hold its devices' rows for ever. No timeout of the server covers that. */
export const endStalled: Effect.Effect<unknown, StoreError, SqlClient> = plainly(
  SqlClient.use(
    (sql) => sql`
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE application_name = 'dipecs' AND datname = current_database() AND usename = current_user
        AND wait_event_type = 'Client' AND xact_start < now() - interval '5 seconds'`
  )
)
