/** The apps that a person marked private. They count as if they were in the setting `private_apps`. */
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { Config } from "../../schema/Config.ts"
import type { AppId } from "../../schema/Primitives.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export const marked: Effect.Effect<ReadonlyArray<AppId>, StoreError, SqlClient> = SqlClient.use(
  (sql) => sql<{ app: AppId }>`SELECT app FROM private_apps ORDER BY app`
).pipe(
  Effect.map((rows) => rows.map(({ app }) => app)),
  plainly
)

/** Returns all that are marked then. */
export const mark = (app: AppId, isPrivate: boolean): typeof marked =>
  SqlClient.use((sql) =>
    isPrivate
      ? sql`INSERT INTO private_apps VALUES (${app}) ON CONFLICT DO NOTHING`
      : sql`DELETE FROM private_apps WHERE app = ${app}`
  ).pipe(plainly, Effect.andThen(marked))

export const join = (config: Config, apps: ReadonlyArray<AppId>): Config => ({
  ...config,
  private_apps: [...new Set([...config.private_apps, ...apps])]
})
