import type * as Clock from "effect/Clock"

/** Starts timing, and returns the function that reads the whole microseconds since. */
export const start = (clock: Clock.Clock): (() => number) => {
  const started = clock.monotonicTimeNanosUnsafe()
  return () => Math.round(Number(clock.monotonicTimeNanosUnsafe() - started) / 1000)
}
