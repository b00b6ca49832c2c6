/** The tokens that were issued. Only a digest of each secret is stored. */
import * as Cache from "effect/Cache"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import type { Token } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { digestOf, newSecret } from "../Secrets.ts"
import { isPostgres } from "./Dialect.ts"
import { plainly, type StoreError } from "./StoreError.ts"

export class Tokens extends Context.Service<
  Tokens,
  {
    readonly find: (digest: string) => Effect.Effect<Token | undefined, StoreError>
    /** All, or those with these names. */
    readonly list: (names?: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<Token>, StoreError>
    /** Returns the token with its secret, or null if the name is taken. */
    readonly issue: (
      wanted: Omit<Token, "issued_ms">
    ) => Effect.Effect<(Token & { readonly secret: string }) | null, StoreError>
    /** Says whether there was one. */
    readonly revoke: (name: string) => Effect.Effect<boolean, StoreError>
  }
>()("dipecs/store/Tokens") {}

interface Row {
  readonly name: string
  readonly scopes: string
  readonly device: DeviceId | null
  readonly issued_ms: number
}

const tokenOf = ({ device, issued_ms, name, scopes }: Row): Token => ({
  name,
  scopes: JSON.parse(scopes),
  ...(device && { device }),
  issued_ms
})

/** How long another node may go on taking a token that was revoked. */
const sharedMs = 5000

export const layer: Layer.Layer<Tokens, never, SqlClient> = Layer.effect(
  Tokens,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const known = yield* Cache.makeWith(
      (digest: string) =>
        plainly(Effect.map(sql<Row>`SELECT * FROM tokens WHERE digest = ${digest}`, (rows) => rows.map(tokenOf)[0])),
      {
        capacity: 100_000,
        timeToLive: (exit) => (Exit.isSuccess(exit) && exit.value ? (isPostgres(sql) ? sharedMs : Infinity) : 0)
      }
    )
    return {
      find: (digest) => Cache.get(known, digest),
      list: (names) =>
        sql<Row>`SELECT * FROM tokens WHERE ${names ? sql.in("name", names) : sql`1 = 1`} ORDER BY issued_ms`.pipe(
          Effect.map((rows) => rows.map(tokenOf)),
          plainly
        ),
      issue: Effect.fnUntraced(function* ({ device = null, name, scopes }) {
        const [secret, issued_ms] = [newSecret(), yield* Clock.currentTimeMillis]
        const row = { name, scopes: JSON.stringify(scopes), device, issued_ms, digest: digestOf(secret) }
        const inserted = yield* sql`INSERT INTO tokens ${sql.insert(row)} ON CONFLICT (name) DO NOTHING RETURNING name`
        return inserted.length === 0 ? null : { ...tokenOf(row), secret }
      }, plainly),
      revoke: (name) =>
        sql<{ digest: string }>`DELETE FROM tokens WHERE name = ${name} RETURNING digest`.pipe(
          Effect.flatMap(([row]) => Effect.as(Cache.invalidate(known, row?.digest ?? ""), row !== undefined)),
          plainly
        )
    }
  })
)
