/** Room that is set aside beside the store, because deleting needs some too. With it, a forget can run on a full disk. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { rmSync, statfsSync, statSync, writeFileSync } from "node:fs"

/** Twice the log between two checkpoints. */
const bytes = 8 * 2 ** 20

const fileOf = (store: string): string => `${store}-reserve`

const drop = (file: string): Effect.Effect<void> => Effect.ignore(Effect.try(() => rmSync(file)))

/** A disk that has no room for all of it keeps what room it has. */
export const setAside = (store: string): Effect.Effect<void> =>
  Effect.try(() => {
    if (statSync(fileOf(store), { throwIfNoEntry: false })?.size !== bytes)
      writeFileSync(fileOf(store), Buffer.alloc(bytes), { mode: 0o600 })
  }).pipe(Effect.catch(() => drop(fileOf(store))))

/** If the disk is full, frees it until the scope closes. */
export const lend = (store: string): Effect.Effect<void, never, Scope.Scope> =>
  Effect.acquireRelease(drop(fileOf(store)), () => setAside(store)).pipe(
    Effect.when(
      Effect.map(
        Effect.try(() => statfsSync(store)),
        ({ bavail, bsize }) => bavail * bsize < bytes
      )
    ),
    Effect.ignore
  )
