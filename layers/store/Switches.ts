/** What a person switched on, and expects to find so after a restart. */
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import { plainly, type StoreError } from "./StoreError.ts"

type Name = "paused"

export const isOn = (name: Name): Effect.Effect<boolean, StoreError, SqlClient> =>
  SqlClient.use((sql) => sql`SELECT name FROM switches WHERE name = ${name}`).pipe(
    Effect.map((rows) => rows.length > 0),
    plainly
  )

export const set = (name: Name, isOn: boolean): Effect.Effect<void, StoreError, SqlClient> =>
  SqlClient.use((sql) =>
    isOn
      ? sql`INSERT INTO switches VALUES (${name}) ON CONFLICT DO NOTHING`
      : sql`DELETE FROM switches WHERE name = ${name}`
  ).pipe(Effect.asVoid, plainly)
