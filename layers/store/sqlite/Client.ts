/**
 * `effect/sql` on our driver. `@effect/sql-sqlite-node` holds the main thread while the disk works,
 * and with it every decision.
 */
import * as Effect from "effect/Effect"
import * as Reactivity from "effect/reactivity/Reactivity"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as SqlClient from "effect/sql/SqlClient"
import type { Connection } from "effect/sql/SqlConnection"
import { classifySqliteError, SqlError } from "effect/sql/SqlError"
import * as Statement from "effect/sql/Statement"
import * as Stream from "effect/Stream"
import * as Thread from "../../Thread.ts"
import * as Driver from "./Driver.ts"

export type Transport = (path: string) => (request: Driver.Request) => Effect.Effect<Driver.Reply>

/** For a command, which has nothing else to do and should start at once. */
export const inThread: Transport = (path) => {
  const answer = Driver.make(path)
  return (request) => Effect.sync(() => answer(request))
}

export const inWorker: Transport = (path) => Thread.start<Driver.Request, Driver.Reply>("sqlite-worker", 8, path).ask

const connectionOver = (send: ReturnType<Transport>): Connection => {
  const ask = (request: Driver.Request): Effect.Effect<Array<Array<unknown>>, SqlError> =>
    Effect.flatMap(send(request), (reply) =>
      "rows" in reply
        ? Effect.succeed(reply.rows)
        : Effect.fail(new SqlError({ reason: classifySqliteError(new Error(reply.error)) }))
    )
  const execute = (sql: string, params: ReadonlyArray<unknown>): Effect.Effect<Array<unknown>, SqlError> =>
    Effect.map(ask({ one: [sql, params] }), ([rows = []]) => rows)
  const executeValues: Connection["executeValues"] = (sql, params) =>
    Effect.map(execute(sql, params), (rows) => rows.map((row) => Object.values(Object(row))))
  return {
    execute,
    executeRaw: execute,
    executeUnprepared: execute,
    executeValues,
    executeValuesUnprepared: executeValues,
    executeStream: (sql, params) => Stream.fromArrayEffect(execute(sql, params)),
    executeBatch: (all) => ask({ all })
  }
}

export const connect: (path: string, transport: Transport) => Effect.Effect<SqlClient.SqlClient, never, Scope.Scope> =
  Effect.fnUntraced(function* (path, transport) {
    const send = yield* Effect.acquireRelease(
      Effect.sync(() => transport(path)),
      (open) => open(null)
    )
    const turn = yield* Semaphore.make(1)
    return yield* SqlClient.make({
      driver: "sqlite",
      acquirer: Effect.as(turn.takeScoped(1), connectionOver(send)),
      compiler: Statement.makeCompilerSqlite(),
      spanAttributes: []
    }).pipe(Effect.provide(Reactivity.layer))
  })
