/** What the store keeps for the controller: what a person said of each manifest, and each provider's last list. */
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type * as Aci from "../../../schema/Aci.ts"
import { digestOf } from "../../Secrets.ts"
import { plainly, type StoreError } from "../../store/StoreError.ts"
import type { Provider } from "./Provider.ts"

export interface Grant extends Pick<Aci.Manifest, "name" | "permissions" | "wake"> {
  readonly at_ms: number
}

/** Empty for a manifest that was only added. */
export interface Note {
  readonly grant?: Grant
  /** The stamp that the file had when its provider was removed. */
  readonly removed?: string
}

export interface Grants {
  /** By the manifest's path. */
  readonly notes: ReadonlyMap<string, Note>
  readonly note: (path: string, note: Note | undefined) => Effect.Effect<void, StoreError>
  readonly listing: (provider: Provider) => Effect.Effect<unknown>
  readonly keepListing: (provider: Provider, listing: unknown) => Effect.Effect<void>
  readonly dropListing: (name: string) => Effect.Effect<void, StoreError>
}

export const make: Effect.Effect<Grants, StoreError, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const rows = yield* plainly(sql<{ path: string; body: string }>`SELECT path, body FROM manifests`)
  const notes = new Map<string, Note>(rows.map(({ body, path }) => [path, JSON.parse(body)]))
  return {
    notes,
    note: (path, note) =>
      (note
        ? sql`INSERT INTO manifests VALUES (${path}, ${JSON.stringify(note)}) ON CONFLICT (path) DO UPDATE SET body = excluded.body`
        : sql`DELETE FROM manifests WHERE path = ${path}`
      ).pipe(
        Effect.map(() => void (note ? notes.set(path, note) : notes.delete(path))),
        Effect.uninterruptible,
        plainly
      ),
    // A list can be asked for again, so a failing store costs no call. An identity can hold an MCP server's secrets.
    listing: (provider) =>
      sql<{
        body: string
      }>`SELECT body FROM listings WHERE provider = ${provider.name} AND identity = ${digestOf(provider.identity)}`.pipe(
        Effect.map(([row]) => row && JSON.parse(row.body)),
        Effect.orElseSucceed(() => undefined)
      ),
    keepListing: (provider, listing) =>
      Effect.ignore(sql`
        INSERT INTO listings VALUES (${provider.name}, ${digestOf(provider.identity)}, ${JSON.stringify(listing)})
        ON CONFLICT (provider) DO UPDATE SET identity = excluded.identity, body = excluded.body`),
    dropListing: (name) => plainly(Effect.asVoid(sql`DELETE FROM listings WHERE provider = ${name}`))
  }
})
