import type * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"

/** The value of an effect that has already succeeded, as `Effect.succeed` has. Undefined for one that needs running. */
export const value = <A, E>(effect: Effect.Effect<A, E>): A | undefined =>
  // An effect that is an exit has that exit's type, which `isExit` does not carry over.
  Exit.isExit(effect) && Exit.isSuccess(effect) ? (effect.value as A) : undefined
