/** What the model looks at. Each signal gives a candidate app a value that is zero when it says nothing. */
import { dayMs, hourMs, minuteMs } from "../../schema/Time.ts"
import { log } from "./Arithmetic.ts"
import { type App, type HabitState, modes } from "./HabitState.ts"
import { type Fading, key, none } from "./Tallies.ts"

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
export interface Cue extends Signal, Fading {
  readonly situation: (habits: HabitState) => number
}

export const hourOf = ({ local_ms }: HabitState): number =>
  Math.floor(local_ms / hourMs) - 24 * Math.floor(local_ms / dayMs)

// Day 0 was a Thursday.
const isWeekend = ({ local_ms }: HabitState): boolean => (Math.floor(local_ms / dayMs) + 5) % 7 < 2

/** By how many bits a number of seconds has. */
const ageSteps = Uint8Array.from({ length: 33 }, (_, bits) => Math.min(0.4 * bits - 0.1, 7))

/** Eight steps, each four or eight times the last, from under four seconds to over a day and a half. */
export const ageStep = (ms: number): number => ageSteps[32 - Math.clz32(ms / 1024)] ?? 7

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
export const ageValue = (awayMs: number): number => log(awayMs * (1 / hourMs) + 0.003) * (-1 / 3)

export const byRank: Signal = { reason: "recently_used", prior: 0.2 }
export const rankValue = (rank: number): number => log(8 / (rank + 1))

export const wasPrevious: Signal = { reason: "recently_used", prior: 0.3 }

/** Signals for an app that has a notification: it is recent, very recent, newer than the last switch, and of a kind that is answered. */
export const notices: ReadonlyArray<Signal> = [0.3, 0.3, 0.2, 0.5].map((prior) => ({
  reason: "has_notification",
  prior
}))

/** Writes their values. `share` is the app's share of all openings. */
export const readNotice = (app: App, ageMs: number, share: number, habits: HabitState, values: Float64Array): void => {
  values[0] = freshness(ageMs, 10 * minuteMs)
  values[1] = freshness(ageMs, 20_000)
  values[2] = habits.now_ms - ageMs > habits.switched_ms ? 1 : 0
  values[3] = (log((app.responses + 0.3) / ((app.prompts + 1.5) * share)) * promptWeight(ageMs)) / 2
}

/** A signal's place here is the index of its weight. */
export const all: ReadonlyArray<Signal> = [overall, byAge, byRank, wasPrevious, ...cues, ...notices]
