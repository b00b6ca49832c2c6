/**
 * Which apps were opened in which situation, as counts that fade. A tally lists only the apps that
 * it has seen, as `[slot, count, slot, count, …]`, and counts in whole numbers, so that it is small
 * in memory and as JSON, and an app that has faded to nothing drops out.
 */
import * as Schema from "effect/Schema"
import * as Mutable from "../device/Mutable.ts"

/** What one opening counts. */
export const unit = 1024

const maxTallies = 640

export const Tallies = Mutable.map(Schema.Int, Mutable.array(Schema.Int))
export type Tallies = typeof Tallies.Type

export const none = -1

/** Names a situation: a small number, and the slots of up to two apps that it is about. */
export const key = (variant: number, first: number = none, second: number = none): number =>
  (variant << 16) | ((first + 1) << 8) | (second + 1)

const isAbout = (situation: number, slot: number): boolean =>
  ((situation >> 8) & 0xff) === slot + 1 || (situation & 0xff) === slot + 1

/** Fades a tally by `keep` and counts one opening. With `maxApps` listed, the weakest makes room. */
export const count = (tallies: Tallies, situation: number, slot: number, keep: number, maxApps: number): void => {
  const tally = tallies.get(situation) ?? []
  let own = none
  let weakest = 0
  for (let at = 0; at < tally.length; at += 2) {
    const faded = ((tally[at + 1] ?? 0) * keep) | 0
    tally[at + 1] = faded
    if (tally[at] === slot) own = at
    if (faded < (tally[weakest + 1] ?? 0)) weakest = at
  }
  if (own !== none) tally[own + 1] = (tally[own + 1] ?? 0) + unit
  else if (tally.length === 2 * maxApps || tally[weakest + 1] === 0) tally.splice(weakest, 2, slot, unit)
  else tally.push(slot, unit)
  // A map keeps its order, so moving each used tally to the end leaves the stalest first. That matters only once it fills.
  if (tallies.size > maxTallies / 2) tallies.delete(situation)
  tallies.set(situation, tally)
  if (tallies.size > maxTallies) tallies.delete(tallies.keys().next().value ?? situation)
}

/** Removes every trace of the app in a slot. */
export const forget = (tallies: Tallies, slot: number): void => {
  for (const [situation, tally] of tallies) {
    const at = tally.findIndex((value, index) => value === slot && index % 2 === 0)
    if (at !== -1) tally.splice(at, 2)
    if (tally.length === 0 || isAbout(situation, slot)) tallies.delete(situation)
  }
}

/** Writes a tally's counts into an array by slot, and returns their sum. One slot is left out. */
export const spread = (tallies: Tallies, situation: number, counts: Float64Array, without: number): number => {
  const tally = tallies.get(situation) ?? []
  let total = 0
  counts.fill(0)
  for (let at = 0; at < tally.length; at += 2) {
    const slot = tally[at] ?? without
    if (slot !== without) total += counts[slot] = tally[at + 1] ?? 0
  }
  return total
}
