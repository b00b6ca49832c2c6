import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { SqlClient } from "effect/sql/SqlClient"
import type { StoreError } from "./StoreError.ts"

/** A connection for long reads, behind which no commit waits. A store with a pool of connections needs none of its own. */
export const Reader = Context.Reference<Effect.Effect<SqlClient, StoreError, SqlClient | Scope.Scope>>(
  "dipecs/store/Reader",
  { defaultValue: () => SqlClient }
)
