/** What is learned of one device. It has room for a fixed number of apps, each in a slot, and the one unused for longest gives way. */
import * as Schema from "effect/Schema"
import { AppId, Count } from "../../schema/Primitives.ts"
import * as Mutable from "../device/Mutable.ts"
import * as Tallies from "./Tallies.ts"
import * as Weights from "./Weights.ts"

export const maxApps = 64

/** Where the user is. Each has weights of its own, because the way back to an app differs from the way in. */
export const modes = { inApp: 0, onShell: 1, justWoken: 2, screenOff: 3 } as const

const App = Mutable.struct({
  id: AppId,
  /** When it last left the screen, or first sent a notification. History can put this before the elapsed time's zero. */
  left_ms: Schema.Int,
  was_opened: Schema.Boolean,
  /** Its newest notification since it was last opened. */
  notified_ms: Schema.NullOr(Schema.Int),
  /** Switches made while it had a notification, weighted by its freshness, and how many of them went to it. */
  prompts: Schema.Finite,
  responses: Schema.Finite
})
export type App = typeof App.Type

export const HabitState = Mutable.struct({
  /** Counts changes, so that a forecast can be reused until the next. */
  revision: Count,
  /** The device's elapsed time and its local time, at the last change. */
  now_ms: Count,
  local_ms: Schema.Int,
  /** By slot. A forgotten app leaves its slot null. */
  apps: Mutable.array(Schema.NullOr(App)),
  /** The slot of the app last opened. */
  current: Schema.Int,
  is_on_screen: Schema.Boolean,
  /** The other slots, most recently used first. */
  others: Mutable.array(Count),
  mode: Count,
  switched_ms: Count,
  screen_off_ms: Count,
  /** How long the screen was off before it last woke. */
  slept_ms: Count,
  /** The share of recent switches that went to an app with no slot. */
  novelty: Schema.Finite,
  /** Pre-warms made beyond the budget, or under it if negative, and how many had been made when that was worked out. */
  prewarm_excess: Schema.Finite,
  prewarms: Count,
  tallies: Tallies.Tallies,
  /** Each slot's own, one after another. */
  app_weights: Weights.Weights,
  weights: Weights.Weights
})
export type HabitState = typeof HabitState.Type

export const initial = (): HabitState => ({
  revision: 0,
  now_ms: 0,
  local_ms: 0,
  apps: [],
  current: Tallies.none,
  is_on_screen: false,
  others: [],
  mode: modes.inApp,
  switched_ms: 0,
  screen_off_ms: 0,
  slept_ms: 0,
  novelty: 0.5,
  prewarm_excess: 0,
  prewarms: 0,
  tallies: new Map(),
  app_weights: Weights.make(0),
  weights: Weights.make(Weights.shared.size)
})

export const slotOf = ({ apps }: HabitState, id: AppId): number => apps.findIndex((app) => app?.id === id)

export const vacate = (habits: HabitState, slot: number): void => {
  habits.apps[slot] = null
  Weights.clear(habits.app_weights, slot * Weights.ofApp.size, Weights.ofApp.size)
  habits.others = habits.others.filter((other) => other !== slot)
  if (habits.current === slot) habits.current = Tallies.none
  Tallies.forget(habits.tallies, slot)
}

export const forget = (habits: HabitState, id: AppId): void => {
  if (slotOf(habits, id) !== Tallies.none) vacate(habits, slotOf(habits, id))
  habits.revision++
}

/** Gives a new app a slot, as the last of `others`. */
export const admit = (habits: HabitState, id: AppId): number => {
  if (habits.apps.length === maxApps && !habits.apps.includes(null)) vacate(habits, habits.others.at(-1) ?? 0)
  const slot = habits.apps.includes(null) ? habits.apps.indexOf(null) : habits.apps.length
  habits.apps[slot] = {
    id,
    left_ms: habits.now_ms,
    was_opened: false,
    notified_ms: null,
    prompts: 0,
    responses: 0
  }
  habits.app_weights = Weights.withRoom(habits.app_weights, habits.apps.length * Weights.ofApp.size)
  habits.others.push(slot)
  return slot
}
