/** Lets habits learn from an earlier time, and then puts the user back where they are. */
import type { AppId } from "../../schema/Primitives.ts"
import { dayMs } from "../../schema/Time.ts"
import { type HabitState, maxApps, modes, slotOf, vacate } from "./HabitState.ts"
import { none } from "./Tallies.ts"

const longAgoMs = dayMs

export interface Rewound {
  /** Whether an app has a slot or can get one. It never takes that of an app that was seen later. */
  readonly makeRoom: (app: AppId | null) => boolean
  readonly restore: () => void
}

/** `thenMs` is in the device's elapsed time. */
export const to = (habits: HabitState, thenMs: number): Rewound => {
  const { apps, current, is_on_screen, local_ms, mode, now_ms, others, screen_off_ms, slept_ms, switched_ms } = habits
  const later = new Map(
    [current, ...others].flatMap((slot) => {
      const app = apps[slot]
      if (!app || (slot !== current && Math.max(app.left_ms, app.notified_ms ?? thenMs) <= thenMs)) return []
      const { left_ms, notified_ms } = app
      Object.assign(app, { left_ms: Math.min(left_ms, thenMs - longAgoMs), notified_ms: null })
      return [[slot, { app, left_ms, notified_ms }] as const]
    })
  )
  const earlier = (): Array<number> =>
    [habits.current, ...habits.others].filter((slot) => slot !== none && !later.has(slot))

  habits.others = [...earlier(), ...later.keys()]
  Object.assign(habits, { current: none, is_on_screen: false, mode: modes.inApp, now_ms: thenMs, switched_ms: thenMs })
  habits.revision++

  return {
    makeRoom: (app) => {
      if (app === null || apps.length < maxApps || apps.includes(null) || slotOf(habits, app) !== none) return true
      const stalest = earlier().at(-1)
      if (stalest !== undefined) vacate(habits, stalest)
      return stalest !== undefined
    },
    restore: () => {
      const last = apps[habits.current]
      if (last && habits.is_on_screen) last.left_ms = habits.now_ms
      for (const { app, left_ms, notified_ms } of later.values()) Object.assign(app, { left_ms, notified_ms })
      // The habits' own time is that of their last change, which may be before this history's end.
      const nowMs = Math.max(now_ms, habits.now_ms)
      habits.others = [...later.keys(), ...earlier()].filter((slot) => slot !== current)
      Object.assign(habits, { current, is_on_screen, local_ms, mode, screen_off_ms, slept_ms, switched_ms })
      habits.now_ms = nowMs
      habits.revision++
    }
  }
}
