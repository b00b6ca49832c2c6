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

/** `counted` is the habits' revision at a tally's last opening. */
export const Tallies = Mutable.map(
  Schema.Int,
  Mutable.struct({ counted: Schema.Int, entries: Mutable.array(Schema.Int) })
)
export type Tallies = typeof Tallies.Type

export const none = -1

/** Names a situation: a small number, and the slots of up to two apps that it is about. */
export const key = (variant: number, first: number = none, second: number = none): number =>
  (variant << 16) | ((first + 1) << 8) | (second + 1)

const isAbout = (situation: number, slot: number): boolean =>
  ((situation >> 8) & 0xff) === slot + 1 || (situation & 0xff) === slot + 1

export interface Fading {
  /** What is left of a count after each further opening in the situation. */
  readonly keep: number
  /** With this many listed, the weakest makes room. */
  readonly maxApps: number
}

const noEntries: ReadonlyArray<number> = []

export const entriesOf = (tallies: Tallies, situation: number): ReadonlyArray<number> =>
  tallies.get(situation)?.entries ?? noEntries

const dropStalest = (tallies: Tallies): void => {
  const times: Array<number> = []
  tallies.forEach(({ counted }) => times.push(counted))
  const stale = new Float64Array(times).sort()[maxTallies >> 3] ?? 0
  tallies.forEach(({ counted }, situation) => counted <= stale && tallies.delete(situation))
}

/** Fades a tally and counts one opening. */
export const count = (
  { revision, tallies }: { readonly revision: number; readonly tallies: Tallies },
  situation: number,
  slot: number,
  { keep, maxApps }: Fading
): void => {
  const known = tallies.get(situation)
  if (known === undefined) {
    if (tallies.size === maxTallies) dropStalest(tallies)
    return void tallies.set(situation, { counted: revision, entries: [slot, unit] })
  }
  known.counted = revision
  const tally = known.entries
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
}

/** Removes every trace of the app in a slot. */
export const forget = (tallies: Tallies, slot: number): void => {
  tallies.forEach(({ entries }, situation) => {
    for (let at = 0; at < entries.length; at += 2) if (entries[at] === slot) entries.splice(at, 2)
    if (entries.length === 0 || isAbout(situation, slot)) tallies.delete(situation)
  })
}

/** Writes a tally's counts into an array by slot, and returns their sum. One slot is left out. */
export const spread = (tallies: Tallies, situation: number, counts: Float64Array, without: number): number => {
  const tally = entriesOf(tallies, situation)
  let total = 0
  counts.fill(0)
  for (let at = 0; at < tally.length; at += 2) {
    const slot = tally[at] ?? without
    if (slot !== without) total += counts[slot] = tally[at + 1] ?? 0
  }
  return total
}
