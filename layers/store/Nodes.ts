/** What each node of a fleet last said of itself, for `status`. The engine keeps the membership elsewhere. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { NodeStatus } from "../../schema/Daemon.ts"
import { minuteMs } from "../../schema/Time.ts"
import { plainly, type StoreError } from "./StoreError.ts"

/** A node that has been silent for this long is no longer shown. */
const goneMs = 10 * minuteMs

export const report: (
  address: string,
  said: Omit<NodeStatus, "address" | "seen_ms">
) => Effect.Effect<unknown, StoreError, SqlClient> = Effect.fnUntraced(function* (address, said) {
  const sql = yield* SqlClient
  const seen_ms = yield* Clock.currentTimeMillis
  return yield* sql.batch([
    sql`DELETE FROM nodes WHERE address = ${address} OR seen_ms < ${seen_ms - goneMs}`,
    sql`INSERT INTO nodes ${sql.insert({ address, seen_ms, ...said })}`
  ])
}, plainly)

export const remove = (address: string): Effect.Effect<unknown, StoreError, SqlClient> =>
  plainly(SqlClient.use((sql) => sql`DELETE FROM nodes WHERE address = ${address}`))

export const all: Effect.Effect<ReadonlyArray<NodeStatus>, StoreError, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  return yield* sql<NodeStatus>`SELECT * FROM nodes WHERE seen_ms > ${(yield* Clock.currentTimeMillis) - goneMs} ORDER BY address`
}).pipe(plainly)
