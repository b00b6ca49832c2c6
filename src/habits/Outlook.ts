/** What a device's habits say of the near future, read off an evaluated model. */
import type { Forecast } from "../../schema/Intent.ts"
import type { AppId } from "../../schema/Primitives.ts"
import { exp } from "./Arithmetic.ts"
import { type HabitState, maxApps } from "./HabitState.ts"
import type { Model } from "./Model.ts"
import * as Signals from "./Signals.ts"
import * as Tallies from "./Tallies.ts"

export interface Prospect {
  readonly app: AppId
  readonly chance: number
}

/** Read it before the next is asked for. */
export interface Outlook {
  readonly forecast: Forecast
  /** The cold apps that are worth pre-warming, best first, with the chance that one of the next three switches goes to each. */
  readonly cold: () => ReadonlyArray<Prospect>
  /** The apps that are probably still in memory, with the chance that each is next, if that is at least `least`. */
  readonly warm: (least: number) => ReadonlyArray<Prospect>
}

/** The bar for a pre-warm starts here, and each one made beyond the budget raises it by `step`. */
export const bar = { start: 0.045, step: 0.01, maxExcess: 150 }

/** A reason is given when it makes the app a quarter likelier. */
const notableEvidence = 0.22

const reasonOfSignal = Signals.all.map(({ reason }) => Signals.reasons.indexOf(reason))

const rounded = (probability: number): number => Math.round(probability * 1000) / 1000

export const reader = (model: Model, coldMs: number): ((habits: HabitState) => Outlook) => {
  const evidence = new Float64Array(Signals.reasons.length)
  const coldCounts = new Float64Array(maxApps)

  /** The two strongest. */
  const reasonsFor = (slot: number): Array<Signals.Reason> => {
    for (let reason = 0; reason < evidence.length; reason++) evidence[reason] = 0
    for (let signal = 0; signal < reasonOfSignal.length; signal++) {
      const reason = reasonOfSignal[signal] ?? 0
      evidence[reason] = (evidence[reason] ?? 0) + model.evidence(slot, signal)
    }
    const found: Array<Signals.Reason> = []
    while (found.length < 2) {
      let strongest = 0
      for (let reason = 1; reason < evidence.length; reason++)
        if ((evidence[reason] ?? 0) > (evidence[strongest] ?? 0)) strongest = reason
      const reason = Signals.reasons[strongest]
      if (reason === undefined || (evidence[strongest] ?? 0) < notableEvidence) break
      found.push(reason)
      evidence[strongest] = 0
    }
    return found
  }

  const likeliest = (slots: ReadonlyArray<number>): Array<number> => {
    const { probabilities } = model
    const best: Array<number> = []
    for (const slot of slots) {
      let at = best.length
      for (; at > 0 && (probabilities[slot] ?? 0) > (probabilities[best[at - 1] ?? 0] ?? 0); at--)
        if (at < 5) best[at] = best[at - 1] ?? 0
      if (at < 5) best[at] = slot
    }
    return best
  }

  const chanceOf = ({ novelty }: HabitState, slot: number): number => (1 - novelty) * (model.probabilities[slot] ?? 0)

  const coldOf = (habits: HabitState): Array<Prospect> => {
    const { apps, current, now_ms, others, prewarm_excess, tallies } = habits
    const total =
      Tallies.spread(tallies, Signals.coldOpenings.situation(habits), coldCounts, current) + 3 * Tallies.unit
    const worthwhile = bar.start * exp(bar.step * prewarm_excess)
    const cold: Array<Prospect> = []
    for (const slot of others) {
      // A pre-warm lasts for several switches, so an app's share of cold openings counts as much as its chance to be next.
      const product = chanceOf(habits, slot) * ((coldCounts[slot] ?? 0) + 0.1 * Tallies.unit)
      if (product < worthwhile * worthwhile * total) continue
      const app = apps[slot]
      const miss = 1 - Math.sqrt(product / total)
      if (app?.was_opened && now_ms - app.left_ms > coldMs)
        cold.push({ app: app.id, chance: rounded(1 - miss * miss * miss) })
    }
    return cold.sort((a, b) => b.chance - a.chance)
  }

  const warmOf = (habits: HabitState, least: number): Array<Prospect> => {
    const warm: Array<Prospect> = []
    for (const slot of habits.others) {
      const chance = chanceOf(habits, slot)
      const app = chance >= least && habits.apps[slot]
      if (app && app.was_opened && habits.now_ms - app.left_ms <= coldMs)
        warm.push({ app: app.id, chance: rounded(chance) })
    }
    return warm
  }

  return (habits) => {
    model.evaluate(habits)
    const forecast: Array<Forecast[number]> = []
    for (const slot of likeliest(habits.others)) {
      const app = habits.apps[slot]
      if (app) forecast.push({ app: app.id, probability: rounded(chanceOf(habits, slot)), reasons: reasonsFor(slot) })
    }
    return { forecast, cold: () => coldOf(habits), warm: (least) => warmOf(habits, least) }
  }
}
