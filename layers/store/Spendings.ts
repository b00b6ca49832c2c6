/** The cloud budget's book, which a restart does not refill and a fleet shares. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import { hourMs } from "../../schema/Time.ts"
import { type Spending, type SpendingBook } from "../cloud/Budget.ts"
import * as Dialect from "./Dialect.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export const book: Effect.Effect<(typeof SpendingBook)["Service"], StoreError, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const since = (nowMs: number): Statement<Spending> =>
    sql<Spending>`SELECT * FROM spendings WHERE at_ms > ${nowMs - hourMs}`
  return {
    recent: yield* plainly(since(yield* Clock.currentTimeMillis)),
    add: ({ at_ms, id, tokens }, { requests_per_hour, tokens_per_hour }) =>
      sql
        .batch([
          ...Dialect.alone(sql, Dialect.locks.spending),
          sql`DELETE FROM spendings WHERE at_ms <= ${at_ms - hourMs} OR at_ms >= ${at_ms + hourMs}`,
          sql`INSERT INTO spendings SELECT ${id}, ${at_ms}, ${tokens}
            FROM (SELECT count(*) AS requests, coalesce(sum(tokens), 0) AS tokens FROM spendings) AS spent
            WHERE spent.requests < ${requests_per_hour} AND spent.tokens + ${tokens} <= ${tokens_per_hour} RETURNING id`
        ])
        .pipe(Effect.flatMap((results) => (results.at(-1)?.length ? Effect.void : since(at_ms)))),
    correct: ({ id, tokens }) => sql`UPDATE spendings SET tokens = ${tokens} WHERE id = ${id}`,
    quiet: (yield* plainly(sql<{ value: string }>`SELECT value FROM shared_keys WHERE name = 'quiet'`)).map(
      ({ value }) => JSON.parse(value)
    )[0],
    keepQuiet: (quiet) =>
      sql`INSERT INTO shared_keys VALUES ('quiet', ${JSON.stringify(quiet)}) ON CONFLICT (name) DO UPDATE SET value = excluded.value`
  }
})
