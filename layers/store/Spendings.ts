/** The cloud budget's book, so that a restart does not refill it. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import { hourMs, type Spending, type SpendingBook } from "../cloud/Budget.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export const book: Effect.Effect<(typeof SpendingBook)["Service"], StoreError, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const recent = yield* plainly(
    sql<Spending>`SELECT * FROM spendings WHERE at_ms > ${(yield* Clock.currentTimeMillis) - hourMs}`
  )
  return {
    recent,
    put: ({ at_ms, id, tokens }) =>
      Effect.asVoid(
        sql.batch([
          sql`DELETE FROM spendings WHERE at_ms < ${at_ms - hourMs} OR id = ${id}`,
          sql`INSERT INTO spendings VALUES (${id}, ${at_ms}, ${tokens})`
        ])
      )
  }
})
