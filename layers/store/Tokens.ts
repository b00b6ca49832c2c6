/** The tokens that were issued. Only a digest of each secret is stored. */
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import type { Token } from "../../schema/Daemon.ts"
import { digestOf, newSecret } from "../Secrets.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export class Tokens extends Context.Service<
  Tokens,
  {
    readonly find: (digest: string) => Token | undefined
    readonly all: () => ReadonlyArray<Token>
    /** Returns the token with its secret, or null if the name is taken. */
    readonly issue: (
      name: string,
      scopes: Token["scopes"]
    ) => Effect.Effect<(Token & { readonly secret: string }) | null, StoreError>
    /** Says whether there was one. */
    readonly revoke: (name: string) => Effect.Effect<boolean, StoreError>
  }
>()("dipecs/store/Tokens") {}

export const layer: Layer.Layer<Tokens, StoreError, SqlClient> = Layer.effect(
  Tokens,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const rows = yield* plainly(
      sql<{ name: string; digest: string; scopes: string; issued_ms: number }>`SELECT * FROM tokens ORDER BY issued_ms`
    )
    const known = new Map<string, Token>(
      rows.map(({ digest, issued_ms, name, scopes }) => [digest, { name, scopes: JSON.parse(scopes), issued_ms }])
    )
    return {
      find: (digest) => known.get(digest),
      all: () => [...known.values()],
      issue: Effect.fnUntraced(function* (name, scopes) {
        const [secret, token] = [newSecret(), { name, scopes, issued_ms: yield* Clock.currentTimeMillis }]
        const row = { ...token, scopes: JSON.stringify(scopes), digest: digestOf(secret) }
        const inserted = yield* sql`INSERT INTO tokens ${sql.insert(row)} ON CONFLICT (name) DO NOTHING RETURNING name`
        if (inserted.length === 0) return null
        known.set(row.digest, token)
        return { ...token, secret }
      }, plainly),
      revoke: (name) =>
        sql<{ digest: string }>`DELETE FROM tokens WHERE name = ${name} RETURNING digest`.pipe(
          Effect.map(([row]) => row !== undefined && known.delete(row.digest)),
          plainly
        )
    }
  })
)
