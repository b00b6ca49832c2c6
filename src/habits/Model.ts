/**
 * A softmax over a device's apps, trained online by AdaGrad. An app's score is a weighted sum of
 * signals, plus weights of its own for its age, its rank and the hour.
 *
 * A model owns only scratch space. `evaluate` fills it for one device, and the rest reads it.
 */
import { exp, log } from "./Arithmetic.ts"
import { type App, type HabitState, maxApps } from "./HabitState.ts"
import * as Signals from "./Signals.ts"
import * as Tallies from "./Tallies.ts"
import { nudge, ofApp, read, shared } from "./Weights.ts"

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
const priors = Float64Array.from(Signals.all, ({ prior }) => prior)

const rankValues = Float64Array.from({ length: maxApps }, (_, rank) => Signals.rankValue(rank))
const rankSteps = Uint8Array.from({ length: maxApps }, (_, rank) =>
  rank < 3 ? rank : Math.min(33 - Math.clz32(rank - 1), 6)
)

// The loops are plain and over typed arrays, because this runs for every firing.
export class Model {
  /** By slot, for each app in `others`. Together they sum to 1. */
  readonly probabilities = new Float64Array(maxApps)
  readonly #shares = new Float64Array(maxApps)
  readonly #ageSteps = new Uint8Array(maxApps)
  readonly #weights = new Float64Array(signalCount)
  /** By signal, then by slot. */
  readonly #values = new Float32Array(signalCount * maxApps)
  /** Where `#add` has put values. Most signals say something of only a few apps. */
  readonly #added = new Uint16Array(signalCount * maxApps)
  #addedCount = 0
  /** What a cue's value is for an app that is no likelier in its situation than overall. */
  readonly #neutral = new Float64Array(signalCount)
  readonly #errors = new Float64Array(maxApps)
  readonly #gradients = new Float64Array(signalCount)
  readonly #notice = new Float64Array(Signals.notices.length)
  #evaluated: HabitState | undefined
  #revision = 0

  evaluate(habits: HabitState): void {
    if (this.#evaluated === habits && this.#revision === habits.revision) return
    this.#evaluated = habits
    this.#revision = habits.revision
    while (this.#addedCount > 0) this.#values[this.#added[--this.#addedCount] ?? 0] = 0
    const ofMode = (habits.mode + 1) * shared.signals
    for (let signal = 0; signal < signalCount; signal++)
      this.#weights[signal] =
        (priors[signal] ?? 0) + read(habits.weights, signal) + read(habits.weights, ofMode + signal)
    this.#scoreApps(habits)
    this.#scoreCues(habits)
    this.#normalize(habits.others)
  }

  /** Learns that the switch went to this slot. */
  train(habits: HabitState, chosen: number): void {
    this.evaluate(habits)
    const { app_weights, current, mode, others } = habits
    const errors = this.#errors
    const gradients = this.#gradients
    const values = this.#values
    let ofOverall = 0
    let ofAge = 0
    let ofRank = 0
    const byHour = ofApp.byHour + (Signals.hourOf(habits) >> 1)
    const byNextRank = current * ofApp.size + ofApp.byNextRank + mode * 7
    for (let rank = 0; rank < others.length; rank++) {
      const slot = others[rank] ?? 0
      const error = (errors[slot] = (slot === chosen ? 1 : 0) - (this.probabilities[slot] ?? 0))
      ofOverall += error * (values[overall * maxApps + slot] ?? 0)
      ofAge += error * (values[byAge * maxApps + slot] ?? 0)
      ofRank += error * (values[byRank * maxApps + slot] ?? 0)
      if (Math.abs(error) < negligibleError) continue
      const own = slot * ofApp.size
      nudge(app_weights, own + ofApp.byAge + (this.#ageSteps[slot] ?? 0), error, rates.ofApp, damping.ofApp)
      nudge(app_weights, own + byHour, error, rates.ofApp, damping.ofApp)
      nudge(app_weights, own + ofApp.byRank + Math.min(rank, 2), error, rates.ofApp, damping.ofApp)
      if (current !== Tallies.none)
        nudge(app_weights, byNextRank + (rankSteps[rank] ?? 0), error, rates.ofApp, damping.ofApp)
    }
    gradients[overall] = ofOverall
    gradients[byAge] = ofAge
    gradients[byRank] = ofRank
    for (let index = 0; index < this.#addedCount; index++) {
      const at = this.#added[index] ?? 0
      const signal = (at / maxApps) | 0
      gradients[signal] = (gradients[signal] ?? 0) + (errors[at % maxApps] ?? 0) * (values[at] ?? 0)
    }
    for (let signal = 0; signal < signalCount; signal++) {
      const gradient = gradients[signal] ?? 0
      gradients[signal] = 0
      nudge(habits.weights, signal, gradient, rates.shared, damping.shared)
      nudge(habits.weights, (mode + 1) * shared.signals + signal, gradient, rates.ofMode, damping.shared)
    }
  }

  /** How much a signal speaks for the app in a slot. */
  evidence(slot: number, signal: number): number {
    return (this.#weights[signal] ?? 0) * ((this.#values[signal * maxApps + slot] ?? 0) - (this.#neutral[signal] ?? 0))
  }

  #add(slot: number, signal: number, value: number): void {
    this.#values[(this.#added[this.#addedCount++] = signal * maxApps + slot)] = value
    this.probabilities[slot] = (this.probabilities[slot] ?? 0) + (this.#weights[signal] ?? 0) * value
  }

  #scoreApps(habits: HabitState): void {
    const { app_weights, apps, current, mode, now_ms, others, tallies } = habits
    const shares = this.#shares
    const values = this.#values
    const ageSteps = this.#ageSteps
    const scores = this.probabilities
    const ofOverall = this.#weights[overall] ?? 0
    const ofAge = this.#weights[byAge] ?? 0
    const ofRank = this.#weights[byRank] ?? 0
    const count = others.length
    const perCount =
      1 / (Tallies.spread(tallies, Signals.overall.situation(habits), shares, current) + unseenCount * count)
    const byHour = ofApp.byHour + (Signals.hourOf(habits) >> 1)
    const byNextRank = current * ofApp.size + ofApp.byNextRank + mode * 7
    for (let rank = 0; rank < count; rank++) {
      const slot = others[rank] ?? 0
      const app = apps[slot]
      if (!app) continue
      const own = slot * ofApp.size
      const awayMs = now_ms - app.left_ms
      const share = (shares[slot] = ((shares[slot] ?? 0) + unseenCount) * perCount)
      scores[slot] =
        ofOverall * (values[overall * maxApps + slot] = log(share * count)) +
        ofAge * (values[byAge * maxApps + slot] = Signals.ageValue(awayMs)) +
        ofRank * (values[byRank * maxApps + slot] = rankValues[rank] ?? 0) +
        read(app_weights, own + ofApp.byAge + (ageSteps[slot] = Signals.ageStep(awayMs))) +
        read(app_weights, own + byHour) +
        read(app_weights, own + ofApp.byRank + Math.min(rank, 2)) +
        (current === Tallies.none ? 0 : read(app_weights, byNextRank + (rankSteps[rank] ?? 0)))
      if (app.notified_ms !== null) this.#scoreNotice(habits, slot, app, now_ms - app.notified_ms)
    }
    if (others[0] !== undefined) this.#add(others[0], wasPrevious, 1)
  }

  #scoreNotice(habits: HabitState, slot: number, app: App, ageMs: number): void {
    const notice = this.#notice
    Signals.readNotice(app, ageMs, this.#shares[slot] ?? 1, habits, notice)
    for (let index = 0; index < notice.length; index++) this.#add(slot, firstNotice + index, notice[index] ?? 0)
  }

  #scoreCues(habits: HabitState): void {
    const { current, tallies } = habits
    let signal = firstCue
    for (const cue of Signals.cues) {
      const tally = Tallies.entriesOf(tallies, cue.situation(habits))
      let seen = 0
      for (let entry = 0; entry < tally.length; entry += 2) {
        const slot = tally[entry] ?? current
        const count = tally[entry + 1] ?? 0
        if (slot === current) continue
        seen += count
        this.#add(slot, signal, log(1 + count / (smoothing * (this.#shares[slot] ?? 1))))
      }
      this.#neutral[signal++] = log(1 + seen / smoothing)
    }
  }

  #normalize(slots: ReadonlyArray<number>): void {
    const scores = this.probabilities
    let best = -Infinity
    let total = 0
    for (const slot of slots) if ((scores[slot] ?? 0) > best) best = scores[slot] ?? 0
    for (const slot of slots) total += scores[slot] = exp((scores[slot] ?? 0) - best)
    const scale = 1 / total
    for (const slot of slots) scores[slot] = (scores[slot] ?? 0) * scale
  }
}
