/** The embedded database, and all that is particular to SQLite. */
import * as LibsqlClient from "@effect/sql-libsql/LibsqlClient"
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Reactivity from "effect/reactivity/Reactivity"
import type * as Scope from "effect/Scope"
import { SqlClient } from "effect/sql/SqlClient"
import { closeSync, existsSync, openSync, statSync } from "node:fs"
import { pathToFileURL } from "node:url"
import * as Migrations from "./Migrations.ts"
import { Space } from "./Space.ts"
import { from, plainly, StoreError } from "./StoreError.ts"

/** One connection, so that its pragmas hold for every statement. */
const connect = Effect.fnUntraced(
  function* (path: string, ...pragmas: ReadonlyArray<string>) {
    // SQLite gives its other files the mode of this one. Closing a file drops the process's locks on it, so one that exists is left alone.
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600))
    const sql = yield* LibsqlClient.make({ url: pathToFileURL(path), concurrency: 1 })
    for (const pragma of pragmas) yield* sql.unsafe(`PRAGMA ${pragma}`)
    return sql
  },
  Effect.provide(Reactivity.layer),
  plainly,
  Effect.catchDefect((defect) => Effect.fail(from(defect)))
)

const space = (sql: SqlClient): Space["Service"] => {
  const emptyLog = Effect.flatMap(sql<{ busy: number }>`PRAGMA wal_checkpoint(TRUNCATE)`, ([result]) =>
    result?.busy ? Effect.fail(new StoreError({ message: "another program is reading the store" })) : Effect.void
  )
  return {
    bytes: sql<{ bytes: number }>`
      SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size`.pipe(
      Effect.map(([row]) => row?.bytes ?? 0),
      plainly
    ),
    scrub: plainly(Effect.all([emptyLog, sql`VACUUM`, emptyLog], { discard: true }))
  }
}

export const layer = (path: string): Layer.Layer<SqlClient | Space, StoreError> =>
  Effect.gen(function* () {
    // `synchronous = FULL` makes an acknowledged event survive a power cut too. Commits are grouped, so it costs little.
    const sql = yield* connect(
      path,
      "busy_timeout = 5000",
      "synchronous = FULL",
      "secure_delete = FAST",
      "journal_size_limit = 8388608"
    )
    if (statSync(path).size === 0) yield* plainly(sql`PRAGMA auto_vacuum = FULL`)
    yield* plainly(sql`PRAGMA journal_mode = WAL`)
    yield* Effect.provideService(Migrations.migrate, SqlClient, sql)
    return Context.make(SqlClient, sql).pipe(Context.add(Space, space(sql)))
  }).pipe(
    Effect.mapError(({ message }) => new StoreError({ message: `Cannot open the store ${path}: ${message}` })),
    Layer.effectContext
  )

/**
 * Takes a lock that lasts as long as the scope or the process, and says whether it was free. Node
 * has no `flock`, but SQLite holds one for an open transaction.
 */
export const lock = (path: string, waitMs: number): Effect.Effect<boolean, StoreError, Scope.Scope> =>
  Effect.gen(function* () {
    const sql = yield* connect(path, `busy_timeout = ${waitMs}`, "journal_mode = MEMORY")
    const taken = yield* Deferred.make<boolean, StoreError>()
    yield* sql.withTransaction(Effect.andThen(Deferred.succeed(taken, true), Effect.never)).pipe(
      Effect.catch((error) => Deferred.fail(taken, from(error))),
      Effect.forkScoped
    )
    return yield* Deferred.await(taken)
  }).pipe(
    Effect.catchIf(
      ({ message }) => message.includes("locked"),
      () => Effect.succeed(false)
    )
  )
