/** Learns which app a device's user opens next, from how often each was opened, overall and after the current one. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { AppId, Count } from "../../schema/Primitives.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import type { DeviceState, DeviceView } from "../device/DeviceState.ts"
import * as Conditions from "../device/Conditions.ts"
import * as Mutable from "../device/Mutable.ts"
import { Settings } from "../Settings.ts"
import * as Shells from "./Shells.ts"

const maxApps = 64

const Habit = Mutable.struct({ app: AppId, opened: Count, left_ms: Count, followed_by: Mutable.map(AppId, Count) })

/** Most recently used first. */
export const State = Mutable.array(Habit)

export const initial = (): typeof State.Type => []

export interface Candidate {
  readonly app: AppId
  readonly probability: number
  /** How long ago it left the screen. */
  readonly awayMs: number
}

export class Habits extends Context.Service<
  Habits,
  {
    readonly learn: (device: DeviceState, event: SanitizedEvent) => void
    /** Every app that the user may switch to, likeliest first. */
    readonly forecast: (device: DeviceView, context: StructuredContext) => ReadonlyArray<Candidate>
  }
>()("dipecs/Habits") {}

export const make: Effect.Effect<Habits["Service"]> = Effect.gen(function* () {
  const isShell = Shells.matcher(yield* Settings)
  return {
    learn: ({ conditions, habits }, event) => {
      if (event.kind !== "AppTransition" || event.transition !== "Foreground" || isShell(event.app)) return
      const { app } = event
      const current = habits[0]
      if (current?.app === app) return
      current?.followed_by.set(app, (current.followed_by.get(app) ?? 0) + 1)
      if (current) current.left_ms = conditions.elapsed_ms
      const rank = habits.findIndex((habit) => habit.app === app)
      const [habit = { app, opened: 0, left_ms: 0, followed_by: new Map() }] = rank < 0 ? [] : habits.splice(rank, 1)
      habit.opened++
      habits.unshift(habit)
      for (const gone of habits.splice(maxApps)) for (const other of habits) other.followed_by.delete(gone.app)
    },

    forecast: ({ conditions, habits: [current, ...others] }, context) => {
      const now = Conditions.elapsedAt(conditions, context.at_ms)
      const opened = others.reduce((sum, habit) => sum + habit.opened, 0)
      const weights = others.map((habit) => (current?.followed_by.get(habit.app) ?? 0) + habit.opened / opened)
      const total = weights.reduce((sum, weight) => sum + weight, 1)
      return others
        .map((habit, rank) => ({
          app: habit.app,
          probability: (weights[rank] ?? 0) / total,
          awayMs: now - habit.left_ms
        }))
        .sort((a, b) => b.probability - a.probability)
    }
  }
})

export const layer: Layer.Layer<Habits> = Layer.effect(Habits, make)
