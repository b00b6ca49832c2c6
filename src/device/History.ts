/** Teaches a device from its past. Only its habits take the events in: a stand-in has the screen, the battery and the policy's memory. */
import * as Arr from "effect/Array"
import { appOf, type Arrival } from "../../schema/SanitizedEvent.ts"
import { minuteMs } from "../../schema/Time.ts"
import * as Rewind from "../habits/Rewind.ts"
import * as PolicyMemory from "../policy/PolicyMemory.ts"
import type { DeviceState } from "./DeviceState.ts"
import * as Known from "./Known.ts"
import type { Turn } from "./Turn.ts"

/** History from the future would run the cooldowns out. */
const maxAheadMs = minuteMs

const timeOf = ({ event }: Arrival): number => event.timestamp_ms

const inOrder = (arrivals: ReadonlyArray<Arrival>): Array<Arrival> => arrivals.toSorted((a, b) => timeOf(a) - timeOf(b))

/** Oldest first. Events of one instant stay together, because a device takes an instant once. */
export function* parts(arrivals: ReadonlyArray<Arrival>, size: number): Generator<Array<Arrival>> {
  const sorted = inOrder(arrivals)
  for (let from = 0; from < sorted.length;) {
    const part = sorted.slice(from, from + size)
    const next = sorted[from + size]
    const whole = next ? Arr.takeWhile(part, (each) => timeOf(each) < timeOf(next)) : part
    from += whole.length || part.length
    yield whole.length > 0 ? whole : part
  }
}

/** Returns the events that were news. */
export const teach = (
  turn: Turn,
  arrivals: ReadonlyArray<Arrival>,
  learn: (turn: Turn, arrival: Arrival) => unknown
): ReadonlyArray<Arrival> => {
  const { device } = turn
  const { conditions, habits, known, policy } = device
  const { prewarm_excess, prewarms } = habits
  const latestMs = (turn.nowMs ?? Infinity) + device.clock_offset_ms + maxAheadMs
  const news = inOrder(arrivals.filter((each) => timeOf(each) <= latestMs && Known.isNews(known, timeOf(each))))
  const [older, newer] = Arr.span(news, (each) => timeOf(each) < (conditions.event_ms ?? 0))

  const standIn = (clock: Partial<DeviceState["conditions"]>): Turn => ({
    ...turn,
    device: { ...device, conditions: { ...conditions, ...clock }, policy: PolicyMemory.initial() }
  })

  if (older[0]) {
    const event_ms = timeOf(older[0])
    const elapsed_ms = conditions.elapsed_ms - ((conditions.event_ms ?? 0) - event_ms)
    const then = standIn({ event_ms, elapsed_ms, left: null })
    const { makeRoom, restore } = Rewind.to(habits, elapsed_ms)
    for (const arrival of older) if (makeRoom(appOf(arrival.event))) learn(then, arrival)
    restore()
  }

  const since = standIn({})
  for (const arrival of newer) learn(since, arrival)
  const { elapsed_ms, event_ms, left } = since.device.conditions
  Object.assign(conditions, { elapsed_ms, event_ms, left })
  // No pre-warm could have been made then, so none was saved.
  Object.assign(habits, { prewarm_excess, prewarms })

  for (const { event } of news) {
    const [app, atMs] = [appOf(event), event.timestamp_ms]
    if (app !== null && !policy.shown.has(app)) PolicyMemory.notice(policy, event, 0)
    Known.add(known, atMs)
    known.taught_ms = Math.max(known.taught_ms ?? 0, atMs)
    conditions.first_ms = Math.min(conditions.first_ms ?? Infinity, atMs)
  }
  return news
}
