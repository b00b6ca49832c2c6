/** What the model looks at. Each signal gives a candidate app a value that is zero when it says nothing. */
import { log } from "./Arithmetic.ts"
import { type App, type HabitState, modes } from "./HabitState.ts"
import { key, none } from "./Tallies.ts"

const minuteMs = 60_000
const hourMs = 60 * minuteMs
const dayMs = 24 * hourMs

/** Why an app is forecast. `docs/forecast.md` has each in words. */
export const reasons = [
  "often_used",
  "much_used_lately",
  "follows_this_app",
  "follows_these_two_apps",
  "usual_at_this_hour",
  "usual_from_here",
  "recently_used",
  "has_notification"
] as const
export type Reason = (typeof reasons)[number]

export interface Signal {
  readonly reason: Reason
  /** Its weight before anything is learned. */
  readonly prior: number
}

/** A situation whose openings are tallied. Its signal is how much likelier an app is then than it is overall. */
export interface Cue extends Signal {
  readonly situation: (habits: HabitState) => number
  /** What is left of a count after each further opening in the situation. */
  readonly keep: number
  readonly maxApps: number
}

export const hourOf = ({ local_ms }: HabitState): number => Math.floor((((local_ms % dayMs) + dayMs) % dayMs) / hourMs)

// Day 0 was a Thursday.
const isWeekend = ({ local_ms }: HabitState): boolean => (Math.floor(local_ms / dayMs) + 5) % 7 < 2

/** Eight steps, each about six times the last, from under five seconds to over two days. */
export const ageStep = (ms: number): number => Math.min(Math.floor(log(ms / 1000 + 1) * 0.58), 7)

export const overall: Cue = { reason: "often_used", prior: 0.7, situation: () => key(0), keep: 0.998, maxApps: 64 }

export const cues: ReadonlyArray<Cue> = [
  { reason: "much_used_lately", prior: 0.15, situation: () => key(1), keep: 0.9, maxApps: 12 },
  {
    reason: "follows_this_app",
    prior: 0.3,
    situation: ({ current, mode }) => key(2 + mode, current),
    keep: 0.98,
    maxApps: 12
  },
  {
    reason: "follows_these_two_apps",
    prior: 0.15,
    situation: ({ current, others }) => key(6, current, others[0] ?? none),
    keep: 0.98,
    maxApps: 8
  },
  {
    reason: "usual_from_here",
    prior: 0.15,
    situation: ({ mode, slept_ms }) => key(mode === modes.justWoken ? 12 + ageStep(slept_ms) : 8 + mode),
    keep: 0.995,
    maxApps: 24
  },
  {
    reason: "usual_at_this_hour",
    prior: 0.2,
    situation: (habits) => key(20 + Math.floor(hourOf(habits) / 3) + (isWeekend(habits) ? 8 : 0)),
    keep: 0.995,
    maxApps: 24
  }
]

export const tallied: ReadonlyArray<Cue> = [overall, ...cues]

/** Openings of apps that had gone cold. It is no signal for the next app, but says which are worth pre-warming. */
export const coldOpenings: Omit<Cue, keyof Signal> = { situation: () => key(36), keep: 0.995, maxApps: 64 }

/** 1 at once, and a half after `halfMs`. */
const freshness = (ageMs: number, halfMs: number): number => halfMs / (halfMs + ageMs)

export const promptWeight = (notificationAgeMs: number): number => freshness(notificationAgeMs, 30 * minuteMs)

export const byAge: Signal = { reason: "recently_used", prior: 0.3 }
export const ageValue = (awayMs: number): number => -log(awayMs / hourMs + 0.003) / 3

export const byRank: Signal = { reason: "recently_used", prior: 0.2 }
export const rankValue = (rank: number): number => log(8 / (rank + 1))

export const wasPrevious: Signal = { reason: "recently_used", prior: 0.3 }

/** Signals for an app that has a notification. `share` is its share of all openings. */
export const notices: ReadonlyArray<
  Signal & { readonly value: (ageMs: number, app: App, share: number, habits: HabitState) => number }
> = [
  { reason: "has_notification", prior: 0.3, value: (ageMs) => freshness(ageMs, 10 * minuteMs) },
  { reason: "has_notification", prior: 0.3, value: (ageMs) => freshness(ageMs, 20_000) },
  {
    reason: "has_notification",
    prior: 0.2,
    value: (ageMs, _app, _share, { now_ms, switched_ms }) => (now_ms - ageMs > switched_ms ? 1 : 0)
  },
  {
    reason: "has_notification",
    prior: 0.5,
    value: (ageMs, { prompts, responses }, share) =>
      (log((responses + 0.3) / (prompts + 1.5) / share) * promptWeight(ageMs)) / 2
  }
]

/** A signal's place here is the index of its weight. */
export const all: ReadonlyArray<Signal> = [overall, byAge, byRank, wasPrevious, ...cues, ...notices]
