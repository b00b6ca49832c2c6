/** The embedded database, and all that is particular to SQLite. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as RcRef from "effect/RcRef"
import type * as Scope from "effect/Scope"
import { SqlClient } from "effect/sql/SqlClient"
import { statSync } from "node:fs"
import { dirname } from "node:path"
import * as Migrations from "../Migrations.ts"
import { Reader } from "../Reader.ts"
import { Space } from "../Space.ts"
import { plainly, StoreError } from "../StoreError.ts"
import { connect, inThread, type Transport } from "./Client.ts"
import * as Reserve from "./Reserve.ts"

export { inThread, inWorker } from "./Client.ts"

const set = (sql: SqlClient, ...pragmas: ReadonlyArray<string>): Effect.Effect<void, StoreError> =>
  plainly(Effect.forEach(pragmas, (pragma) => sql.unsafe(`PRAGMA ${pragma}`), { discard: true }))

/** SQLite would sort in /var/tmp, which may not be encrypted where the store is. */
const shared = ["busy_timeout = 5000", "temp_store = MEMORY"]

const space = (sql: SqlClient, path: string): Space["Service"] => {
  const emptyLog = Effect.flatMap(sql<{ busy: number }>`PRAGMA wal_checkpoint(TRUNCATE)`, ([result]) =>
    result?.busy ? Effect.fail(new StoreError({ message: "another program is reading the store" })) : Effect.void
  )
  // The copy may not fit in memory, so it is built beside the store.
  const vacuum = set(sql, "temp_store = FILE", `temp_store_directory = '${dirname(path).replaceAll("'", "''")}'`).pipe(
    Effect.andThen(sql`VACUUM`),
    Effect.ensuring(Effect.ignore(Effect.andThen(set(sql, "temp_store = MEMORY"), emptyLog)))
  )
  return {
    bytes: sql<{ bytes: number }>`
      SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size`.pipe(
      Effect.map(([row]) => row?.bytes ?? 0),
      plainly
    ),
    verify: Effect.flatMap(plainly(sql<{ quick_check: string }>`PRAGMA quick_check(1)`), ([row]) =>
      row?.quick_check === "ok" ? Effect.void : Effect.fail(new StoreError({ message: "the store is damaged" }))
    ),
    borrow: Reserve.lend(path),
    sweep: plainly(emptyLog),
    scrub: plainly(Effect.all([emptyLog, vacuum, emptyLog], { discard: true }))
  }
}

export const layer = (path: string, transport: Transport): Layer.Layer<SqlClient | Space, StoreError> =>
  Effect.gen(function* () {
    const sql = yield* connect(path, transport)
    // `synchronous = FULL` makes an acknowledged event survive a power cut too. Commits are grouped, so it costs little.
    yield* set(sql, ...shared, "synchronous = FULL", "secure_delete = FAST", "journal_size_limit = 16777216")
    if (statSync(path).size === 0) yield* set(sql, "auto_vacuum = FULL")
    yield* set(sql, "journal_mode = WAL")
    yield* Effect.provideService(Migrations.migrate, SqlClient, sql)
    const reader = yield* RcRef.make({
      acquire: Effect.tap(connect(path, transport), (other) => set(other, ...shared, "query_only = ON")),
      idleTimeToLive: "1 minute"
    })
    return Context.make(SqlClient, sql).pipe(
      Context.add(Space, space(sql, path)),
      Context.add(Reader, RcRef.get(reader))
    )
  }).pipe(
    Effect.mapError(({ message }) => new StoreError({ message: `Cannot open the store ${path}: ${message}` })),
    Layer.effectContext
  )

/**
 * Takes a lock that lasts as long as the scope or the process, and says whether it was free. Node
 * has no `flock`, but SQLite holds one for an open transaction.
 */
export const lock = (path: string, waitMs: number): Effect.Effect<boolean, StoreError, Scope.Scope> =>
  connect(path, inThread).pipe(
    Effect.tap((sql) => set(sql, `busy_timeout = ${waitMs}`, "journal_mode = MEMORY")),
    Effect.flatMap((sql) => Effect.acquireRelease(plainly(sql`BEGIN IMMEDIATE`), () => Effect.ignore(sql`ROLLBACK`))),
    Effect.as(true),
    Effect.catch(({ message }) =>
      message.includes("locked")
        ? Effect.succeed(false)
        : Effect.fail(new StoreError({ message: `Cannot lock ${path}: ${message}` }))
    )
  )
