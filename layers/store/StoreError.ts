import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"

export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", { message: Schema.String }) {}

const rootOf = (error: unknown): unknown =>
  Predicate.hasProperty(error, "cause") && error.cause ? rootOf(error.cause) : error

const hints = new Map([
  // This is all that SQLite says of a quota, or of a disk that fills at the wrong moment.
  ["disk I/O error", ", as when the disk is full"],
  ["database disk image is malformed", ". To remove all and start afresh, stop dipecs and delete its data folder"],
  ["file is not a database", ". If it holds nothing that you need, delete it"]
])

/** A driver's error, in the database's own words. Those name no stored value. */
export const from = (error: unknown): StoreError => {
  const root = rootOf(error)
  const words = root instanceof Error ? root.message : String(root)
  return new StoreError({ message: words + (hints.get(words) ?? "") })
}

export const plainly = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, StoreError, R> =>
  Effect.mapError(effect, from)
