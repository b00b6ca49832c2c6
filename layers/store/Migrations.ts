/** The store's tables. A released migration never changes: a new format is one more. */
import * as Effect from "effect/Effect"
import * as Migrator from "effect/sql/Migrator"
import { SqlClient } from "effect/sql/SqlClient"
import * as Dialect from "./Dialect.ts"
import { plainly, StoreError } from "./StoreError.ts"

const run = (...statements: ReadonlyArray<string>): Effect.Effect<void, unknown, SqlClient> =>
  SqlClient.use((sql) =>
    Effect.forEach(statements, (statement) => sql.unsafe(Dialect.definition(sql, statement)), { discard: true })
  )

const migrations = {
  "1_tables": run(
    // `body` is the record's JSON. The other columns find it; an error has no window number, and so never conflicts.
    `CREATE TABLE records (
      seq INTEGER PRIMARY KEY AUTOINCREMENT, stored_ms BIGINT NOT NULL, at_ms BIGINT NOT NULL, device_id TEXT,
      window_no BIGINT, position INTEGER, route TEXT, outcome TEXT, dead_letters INTEGER NOT NULL,
      app TEXT, subject TEXT, cloud TEXT, body TEXT NOT NULL)`,
    "CREATE UNIQUE INDEX records_by_firing ON records (device_id, window_no, position)",
    "CREATE INDEX records_by_time ON records (at_ms)",
    "CREATE INDEX records_dead ON records (seq, dead_letters) WHERE dead_letters > 0",
    "CREATE INDEX records_by_use ON records (device_id, at_ms, app, subject, route, outcome) WHERE route IS NOT NULL",
    "CREATE INDEX records_by_cloud ON records (cloud, seq) WHERE cloud IS NOT NULL",
    "CREATE INDEX records_waiting ON records (device_id) WHERE outcome = 'awaiting_approval'",
    `CREATE TABLE devices (
      key TEXT PRIMARY KEY, device_id TEXT, version BIGINT NOT NULL, writer TEXT NOT NULL, stamp TEXT NOT NULL, prior TEXT NOT NULL, due_ms BIGINT)`,
    "CREATE INDEX devices_due ON devices (due_ms) WHERE due_ms IS NOT NULL",
    // A device is its snapshot, if it has one yet, and the journal entries after it.
    `CREATE TABLE states (
      device_id TEXT NOT NULL, version BIGINT NOT NULL, stored_ms BIGINT NOT NULL, is_snapshot INTEGER NOT NULL,
      body TEXT NOT NULL, PRIMARY KEY (device_id, version))`,
    `CREATE TABLE scores (
      day_ms BIGINT NOT NULL, device_id TEXT NOT NULL, stored_ms BIGINT NOT NULL, switches BIGINT, hits_1 BIGINT, hits_3 BIGINT, previous_1 BIGINT,
      previous_3 BIGINT, most_used_1 BIGINT, most_used_3 BIGINT, cold BIGINT, covered BIGINT, prewarms BIGINT,
      PRIMARY KEY (day_ms, device_id))`,
    "CREATE TABLE manifests (path TEXT PRIMARY KEY, body TEXT NOT NULL)",
    "CREATE TABLE listings (provider TEXT PRIMARY KEY, identity TEXT NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE spendings (id BIGINT PRIMARY KEY, at_ms BIGINT NOT NULL, tokens BIGINT NOT NULL)",
    // `unused` counts the pre-warms since the app was last opened.
    "CREATE TABLE footprints (app TEXT PRIMARY KEY, at_ms BIGINT NOT NULL, unused INTEGER NOT NULL, body TEXT NOT NULL)",
    `CREATE TABLE warmings (
      at_ms BIGINT NOT NULL, until_ms BIGINT NOT NULL, app TEXT, bytes BIGINT NOT NULL, disk_bytes BIGINT NOT NULL, is_used INTEGER NOT NULL)`,
    "CREATE INDEX warmings_by_time ON warmings (at_ms)",
    // Of a call that awaits approval, and no longer.
    "CREATE TABLE arguments (action_id TEXT PRIMARY KEY, until_ms BIGINT NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE leases (app TEXT PRIMARY KEY, body TEXT NOT NULL)",
    "CREATE TABLE positions (source TEXT PRIMARY KEY, cursor TEXT NOT NULL)",
    "CREATE TABLE tombstones (device BIGINT, app BIGINT, since_ms BIGINT NOT NULL, until_ms BIGINT NOT NULL)",
    "CREATE TABLE forgettings (selection TEXT)",
    "CREATE TABLE tokens (name TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, scopes TEXT NOT NULL, device TEXT, issued_ms BIGINT NOT NULL)",
    "CREATE TABLE nodes (address TEXT PRIMARY KEY, seen_ms BIGINT NOT NULL, devices BIGINT NOT NULL, memory_bytes BIGINT NOT NULL)",
    "CREATE TABLE shared_keys (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE choices (name TEXT PRIMARY KEY)"
  )
}

const version = Object.keys(migrations).length

/** Brings the store to this version. One that is there already is not written to, and a newer one is refused. */
export const migrate: Effect.Effect<void, StoreError, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const found = yield* sql<{ version: number | null }>`SELECT max(migration_id) AS version FROM migrations`.pipe(
    Effect.map(([row]) => row?.version ?? 0),
    Effect.orElseSucceed(() => 0)
  )
  if (found > version) {
    return yield* new StoreError({
      message: `it was written by a newer dipecs (format ${found}; this one reads up to ${version}). Upgrade dipecs, or name another --data-dir.`
    })
  }
  if (found < version)
    yield* plainly(Migrator.make({})({ loader: Migrator.fromRecord(migrations), table: "migrations" }))
})
