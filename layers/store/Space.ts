/** The room that a store takes, which each database tells and clears in its own way. */
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { StoreError } from "./StoreError.ts"

export class Space extends Context.Service<
  Space,
  {
    readonly bytes: Effect.Effect<number, StoreError>
    /** Fails if the files are damaged. */
    readonly verify: Effect.Effect<void, StoreError>
    /** Frees the room that was set aside for a full disk, until the scope closes. */
    readonly borrow: Effect.Effect<void, never, Scope.Scope>
    /** The quick way, for a few rows: it empties the log. */
    readonly sweep: Effect.Effect<void, StoreError>
    /** Rewrites the files, so that no byte of what was deleted stays in them. */
    readonly scrub: Effect.Effect<void, StoreError>
  }
>()("dipecs/store/Space") {}
