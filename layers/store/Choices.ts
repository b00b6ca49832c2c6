/** What a person has chosen, and expects to find so after a restart: a pause, and the apps that they marked private. */
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import { AppId } from "../../schema/Primitives.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export interface Choices {
  readonly isPaused: boolean
  readonly marked: ReadonlyArray<AppId>
}

export const all: Effect.Effect<Choices, StoreError, SqlClient> = SqlClient.use(
  (sql) => sql<{ name: string }>`SELECT name FROM choices ORDER BY name`
).pipe(
  Effect.map((rows) => ({
    isPaused: rows.some(({ name }) => name === "paused"),
    marked: rows.flatMap(({ name }) => (name.startsWith("private ") ? [AppId.make(name.slice(8))] : []))
  })),
  plainly
)

export const set = (name: "paused" | `private ${AppId}`, isOn: boolean): Effect.Effect<void, StoreError, SqlClient> =>
  SqlClient.use((sql) =>
    isOn
      ? sql`INSERT INTO choices VALUES (${name}) ON CONFLICT DO NOTHING`
      : sql`DELETE FROM choices WHERE name = ${name}`
  ).pipe(Effect.asVoid, plainly)
