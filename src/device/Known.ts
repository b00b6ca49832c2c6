/** The times whose use of apps a device has learned, live or as history. History has no row ids, so this is how its repeats are told. */
import * as Schema from "effect/Schema"
import { Count } from "../../schema/Primitives.ts"
import { dayMs, minuteMs } from "../../schema/Time.ts"
import * as Mutable from "./Mutable.ts"

const capacity = 64

/** A longer silence may be a time in which nothing was watching. */
const maxSilenceMs = 30 * minuteMs

/** Habits follow what they learned last. So once they rest on this many events, those from this long before would only set them back. */
const outdated = { events: 200, byMs: 30 * dayMs }

export const State = Mutable.struct({
  /** In order, and apart. */
  spans: Mutable.array(Mutable.struct({ from_ms: Count, to_ms: Count, events: Count })),
  /** The newest time that came as history, which no stored record shows. */
  taught_ms: Schema.NullOr(Count)
})
export type State = typeof State.Type

export const initial = (): State => ({ spans: [], taught_ms: null })

export const isNews = ({ spans }: State, atMs: number): boolean =>
  !spans.some(({ from_ms, to_ms }) => from_ms <= atMs && atMs <= to_ms) &&
  spans.reduce((sum, { events, to_ms }) => (to_ms > atMs + outdated.byMs ? sum + events : sum), 0) < outdated.events

/** The gap after the `growing` span stays, because the next part of a history may fall into it. */
const closeNarrowestGap = ({ spans }: State, growing: number): void => {
  let [at, narrowest] = [0, Infinity]
  spans.forEach(({ to_ms }, index) => {
    const gap = (spans[index + 1]?.from_ms ?? Infinity) - to_ms
    if (gap < narrowest && index !== growing) [at, narrowest] = [index, gap]
  })
  const [first, [second]] = [spans[at], spans.splice(at + 1, 1)]
  if (first && second) [first.to_ms, first.events] = [second.to_ms, first.events + second.events]
}

export const add = (known: State, atMs: number): void => {
  const { spans } = known
  const at = spans.findLastIndex(({ from_ms }) => from_ms <= atMs)
  const span = spans[at]
  if (span && atMs <= span.to_ms + maxSilenceMs) {
    span.to_ms = Math.max(span.to_ms, atMs)
    span.events++
  } else spans.splice(at + 1, 0, { from_ms: atMs, to_ms: atMs, events: 1 })
  if (spans.length > capacity) closeNarrowestGap(known, at + 1)
}
