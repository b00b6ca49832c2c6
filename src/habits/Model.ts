/**
 * A softmax over a device's apps, trained online by AdaGrad. An app's score is a weighted sum of
 * signals, plus weights of its own for its age, its rank and the hour.
 *
 * A model owns only scratch space. `evaluate` fills it for one device, and the rest reads it.
 */
import { exp, log } from "./Arithmetic.ts"
import { type HabitState, maxApps } from "./HabitState.ts"
import * as Signals from "./Signals.ts"
import * as Tallies from "./Tallies.ts"
import * as Weights from "./Weights.ts"

const rates = { shared: 0.1, ofMode: 0.04, ofApp: 0.1 }
const damping = { shared: 1, ofApp: 0.3 }

/** How many openings' worth of an app's overall share a cue starts from. */
const smoothing = 6 * Tallies.unit
const unseenCount = 0.3 * Tallies.unit

/** An app's own weights are left alone for an error this small. */
const negligibleError = 0.004

const signalCount = Signals.all.length
const [overall, byAge, byRank, wasPrevious, firstCue] = [0, 1, 2, 3, 4]
const firstNotice = firstCue + Signals.cues.length

const rankStep = (rank: number): number => (rank < 3 ? rank : Math.min(33 - Math.clz32(rank - 1), 6))

export class Model {
  /** By slot, for each app in `others`. Together they sum to 1. */
  readonly probabilities = new Float64Array(maxApps)
  readonly #shares = new Float64Array(maxApps)
  readonly #weights = new Float64Array(signalCount)
  /** By slot, then by signal. */
  readonly #values = new Float64Array(maxApps * signalCount)
  /** What a cue's value is for an app that is no likelier in its situation than overall. */
  readonly #neutral = new Float64Array(signalCount)
  readonly #gradients = new Float64Array(signalCount)
  #evaluated: HabitState | undefined
  #revision = 0

  evaluate(habits: HabitState): void {
    if (this.#evaluated === habits && this.#revision === habits.revision) return
    this.#evaluated = habits
    this.#revision = habits.revision
    this.#observe(habits)
    this.#score(habits)
  }

  /** Learns that the switch went to this slot. */
  train(habits: HabitState, chosen: number): void {
    this.evaluate(habits)
    const { apps, current, mode, now_ms, others } = habits
    const gradients = this.#gradients.fill(0)
    const values = this.#values
    const byHour = Weights.ofApp.byHour + (Signals.hourOf(habits) >> 1)
    const before = apps[current]
    others.forEach((slot, rank) => {
      const error = (slot === chosen ? 1 : 0) - (this.probabilities[slot] ?? 0)
      for (let signal = 0, at = slot * signalCount; signal < signalCount; signal++, at++) {
        gradients[signal] = (gradients[signal] ?? 0) + error * (values[at] ?? 0)
      }
      const app = apps[slot]
      if (!app || Math.abs(error) < negligibleError) return
      Weights.nudge(
        app.weights,
        Weights.ofApp.byAge + Signals.ageStep(now_ms - app.left_ms),
        error,
        rates.ofApp,
        damping.ofApp
      )
      Weights.nudge(app.weights, byHour, error, rates.ofApp, damping.ofApp)
      Weights.nudge(app.weights, Weights.ofApp.byRank + Math.min(rank, 2), error, rates.ofApp, damping.ofApp)
      if (before)
        Weights.nudge(
          before.weights,
          Weights.ofApp.byNextRank + mode * 7 + rankStep(rank),
          error,
          rates.ofApp,
          damping.ofApp
        )
    })
    gradients.forEach((gradient, signal) => {
      Weights.nudge(habits.weights, signal, gradient, rates.shared, damping.shared)
      Weights.nudge(
        habits.weights,
        (mode + 1) * Weights.shared.signals + signal,
        gradient,
        rates.ofMode,
        damping.shared
      )
    })
  }

  /** How much a signal speaks for the app in a slot. */
  evidence(slot: number, signal: number): number {
    return (
      (this.#weights[signal] ?? 0) * ((this.#values[slot * signalCount + signal] ?? 0) - (this.#neutral[signal] ?? 0))
    )
  }

  #observe(habits: HabitState): void {
    const { apps, current, now_ms, others, tallies } = habits
    const values = this.#values.fill(0, 0, apps.length * signalCount)
    const shares = this.#shares
    const total =
      Tallies.spread(tallies, Signals.overall.situation(habits), shares, current) + unseenCount * others.length
    others.forEach((slot, rank) => {
      const app = apps[slot]
      if (!app) return
      const at = slot * signalCount
      const share = (shares[slot] = ((shares[slot] ?? 0) + unseenCount) / total)
      values[at + overall] = log(share * others.length)
      values[at + byAge] = Signals.ageValue(now_ms - app.left_ms)
      values[at + byRank] = Signals.rankValue(rank)
      values[at + wasPrevious] = rank === 0 ? 1 : 0
      if (app.notified_ms === null) return
      const ageMs = now_ms - app.notified_ms
      Signals.notices.forEach(
        ({ value }, index) => (values[at + firstNotice + index] = value(ageMs, app, share, habits))
      )
    })
    Signals.cues.forEach((cue, index) => {
      const tally = tallies.get(cue.situation(habits)) ?? []
      let seen = 0
      for (let entry = 0; entry < tally.length; entry += 2) {
        const slot = tally[entry] ?? current
        const count = tally[entry + 1] ?? 0
        if (slot === current) continue
        seen += count
        values[slot * signalCount + firstCue + index] = log(1 + count / (smoothing * (shares[slot] ?? 1)))
      }
      this.#neutral[firstCue + index] = log(1 + seen / smoothing)
    })
  }

  #score(habits: HabitState): void {
    const { apps, current, mode, now_ms, others } = habits
    const { probabilities } = this
    const [weights, values] = [this.#weights, this.#values]
    Signals.all.forEach(({ prior }, signal) => {
      weights[signal] =
        prior +
        Weights.read(habits.weights, signal) +
        Weights.read(habits.weights, (mode + 1) * Weights.shared.signals + signal)
    })
    const byHour = Weights.ofApp.byHour + (Signals.hourOf(habits) >> 1)
    const before = apps[current]
    let best = -Infinity
    for (let rank = 0; rank < others.length; rank++) {
      const slot = others[rank] ?? 0
      const app = apps[slot]
      if (!app) continue
      let score =
        Weights.read(app.weights, Weights.ofApp.byAge + Signals.ageStep(now_ms - app.left_ms)) +
        Weights.read(app.weights, byHour) +
        Weights.read(app.weights, Weights.ofApp.byRank + Math.min(rank, 2)) +
        (before ? Weights.read(before.weights, Weights.ofApp.byNextRank + mode * 7 + rankStep(rank)) : 0)
      for (let signal = 0, at = slot * signalCount; signal < signalCount; signal++, at++)
        score += (weights[signal] ?? 0) * (values[at] ?? 0)
      probabilities[slot] = score
      if (score > best) best = score
    }
    let total = 0
    for (const slot of others) total += probabilities[slot] = exp((probabilities[slot] ?? 0) - best)
    for (const slot of others) probabilities[slot] = (probabilities[slot] ?? 0) / total
  }
}
