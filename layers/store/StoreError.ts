import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"

export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", { message: Schema.String }) {}

const rootOf = (error: unknown): unknown =>
  Predicate.hasProperty(error, "cause") && error.cause ? rootOf(error.cause) : error

/** A driver's error, in the database's own words. Those name no stored value. */
export const from = (error: unknown): StoreError => {
  const root = rootOf(error)
  const words = root instanceof Error ? root.message : String(root)
  // This is all that SQLite says of a quota, or of a disk that fills at the wrong moment.
  return new StoreError({ message: words === "disk I/O error" ? `${words}, as when the disk is full` : words })
}

export const plainly = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, StoreError, R> =>
  Effect.mapError(effect, from)
