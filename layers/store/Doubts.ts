/**
 * A commit whose answer was lost may have been made. Writing a state or a decision again replaces it,
 * but an error record or a score would count twice. So before the next try, this finds out.
 */
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Commit } from "../../src/Keeper.ts"
import * as Dialect from "./Dialect.ts"
import * as Heads from "./Heads.ts"

type Additions = Pick<Commit, "outcomes" | "records">

export interface Doubts {
  /** Takes note of a try that failed. */
  readonly note: (additions: Additions, claims: ReadonlyArray<Heads.Claim>, stamp: string) => void
  /** Leaves out what an earlier try did store. */
  readonly unstored: (additions: Additions) => Effect.Effect<Additions, unknown>
}

export const make = (sql: SqlClient): Doubts => {
  let stored: WeakSet<object> | undefined
  let doubt: { items: Array<object>; claims: ReadonlyArray<Heads.Claim>; stamp: string } | undefined

  const settle = Effect.gen(function* () {
    if (doubt === undefined) return
    yield* Dialect.settled(sql)
    const heads = yield* Heads.current(sql, doubt.claims)
    if (heads.values().some(({ stamp }) => stamp === doubt?.stamp))
      for (const item of doubt.items) (stored ??= new WeakSet()).add(item)
    doubt = undefined
  })

  const isNew = (item: object): boolean => !stored?.has(item)

  return {
    note: ({ outcomes, records }, claims, stamp) => {
      doubt = { items: [records.filter(({ type }) => type === "error"), ...outcomes.values()].flat(), claims, stamp }
    },
    unstored: ({ outcomes, records }) =>
      Effect.map(settle, () => ({
        records: records.filter(isNew),
        outcomes: new Map([...outcomes].map(([id, own]) => [id, own.filter(isNew)]))
      }))
  }
}
