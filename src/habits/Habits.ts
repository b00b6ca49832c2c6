/** Learns a device's habits online, from every sanitized event and from the first one on. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { AppId } from "../../schema/Primitives.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import { minuteMs } from "../../schema/Time.ts"
import type { DeviceState, DeviceView } from "../device/DeviceState.ts"
import { Settings } from "../Settings.ts"
import { admit, type HabitState, modes, slotOf } from "./HabitState.ts"
import { Model } from "./Model.ts"
import * as Outlook from "./Outlook.ts"
import * as Shells from "./Shells.ts"
import * as Signals from "./Signals.ts"
import * as Tallies from "./Tallies.ts"

export class Habits extends Context.Service<
  Habits,
  {
    readonly learn: (device: DeviceState, event: SanitizedEvent) => void
    /** As of the last event that changed anything. */
    readonly outlook: (device: DeviceView) => Outlook.Outlook
  }
>()("dipecs/Habits") {}

const noveltyRate = 0.02

/** What is left of an app's record of answered notifications after each further switch made while it has one. */
const promptKeep = 0.99

/** Moves the habits to the time of an event that changes them. */
const touch = ({ conditions, habits }: DeviceState, { timestamp_ms }: SanitizedEvent): void => {
  habits.revision++
  habits.now_ms = conditions.elapsed_ms
  habits.local_ms = timestamp_ms + conditions.utc_offset_min * minuteMs
}

const leaveScreen = (habits: HabitState): void => {
  const app = habits.apps[habits.current]
  if (app && habits.is_on_screen) app.left_ms = habits.now_ms
  habits.is_on_screen = false
}

const enterScreen = (habits: HabitState): void => {
  const app = habits.apps[habits.current]
  if (app) {
    app.notified_ms = null
    app.was_opened = true
  }
  habits.is_on_screen = true
  habits.mode = modes.inApp
}

const countResponses = ({ apps }: HabitState, chosen: number, nowMs: number): void =>
  apps.forEach((app, slot) => {
    if (app?.notified_ms == null) return
    const weight = Signals.promptWeight(nowMs - app.notified_ms)
    const keep = 1 - (1 - promptKeep) * weight
    app.prompts = app.prompts * keep + weight
    app.responses = app.responses * keep + (slot === chosen ? weight : 0)
  })

export const make: Effect.Effect<Habits["Service"]> = Effect.gen(function* () {
  const settings = yield* Settings
  const isShell = Shells.matcher(settings)
  const coldMs = settings.forecast.cold_after_mins * minuteMs
  const model = new Model()

  const openCold = ({ habits, policy }: DeviceState, slot: number): void => {
    Tallies.count(habits, Signals.coldOpenings.situation(habits), slot, Signals.coldOpenings)
    const excess =
      habits.prewarm_excess + policy.prewarms - habits.prewarms - settings.forecast.prewarms_per_cold_launch
    habits.prewarm_excess = Math.min(Math.max(excess, -Outlook.bar.maxExcess), 2 * Outlook.bar.maxExcess)
    habits.prewarms = policy.prewarms
  }

  /** Learns from a switch. The habits still stand as they did at the last forecast, which is what is trained. */
  const learnSwitch = (device: DeviceState, id: AppId, known: number): number => {
    const { conditions, habits } = device
    if (known !== Tallies.none) model.train(habits, known)
    habits.novelty += noveltyRate * ((known === Tallies.none ? 1 : 0) - habits.novelty)
    const slot = known === Tallies.none ? admit(habits, id) : known
    for (const cue of Signals.tallied) Tallies.count(habits, cue.situation(habits), slot, cue)
    countResponses(habits, slot, conditions.elapsed_ms)
    const app = habits.apps[slot]
    if (app?.was_opened && conditions.elapsed_ms - app.left_ms > coldMs) openCold(device, slot)
    return slot
  }

  const foreground = (device: DeviceState, event: SanitizedEvent, id: AppId): void => {
    const { habits } = device
    if (isShell(id)) {
      if (habits.mode === modes.onShell) return
      touch(device, event)
      leaveScreen(habits)
      habits.mode = modes.onShell
    } else if (habits.apps[habits.current]?.id === id) {
      if (habits.is_on_screen) return
      touch(device, event)
      enterScreen(habits)
    } else {
      const slot = learnSwitch(device, id, slotOf(habits, id))
      touch(device, event)
      leaveScreen(habits)
      habits.others.splice(habits.others.indexOf(slot), 1)
      if (habits.current !== Tallies.none) habits.others.unshift(habits.current)
      habits.current = slot
      habits.switched_ms = habits.now_ms
      enterScreen(habits)
    }
  }

  const notify = (device: DeviceState, event: SanitizedEvent, id: AppId): void => {
    const { habits } = device
    touch(device, event)
    if (isShell(id)) return
    const known = slotOf(habits, id)
    const slot = known === Tallies.none ? admit(habits, id) : known
    const app = habits.apps[slot]
    if (app && slot !== habits.current) app.notified_ms = habits.now_ms
  }

  const learn = (device: DeviceState, event: SanitizedEvent): void => {
    const { habits } = device
    if (event.kind === "AppTransition" && event.transition === "Foreground") foreground(device, event, event.app)
    else if (event.kind === "Notification" && !event.is_ongoing) notify(device, event, event.app)
    else if (
      event.kind === "NotificationInteraction" &&
      (event.action === "Dismissed" || event.action === "Cancelled")
    ) {
      const app = habits.apps[slotOf(habits, event.app)]
      if (app?.notified_ms == null) return
      touch(device, event)
      app.notified_ms = null
    } else if (event.kind === "Screen" && event.state === "NonInteractive" && habits.mode !== modes.screenOff) {
      touch(device, event)
      habits.screen_off_ms = habits.now_ms
      habits.mode = modes.screenOff
    } else if (event.kind === "Screen" && event.state === "Interactive") {
      touch(device, event)
      habits.slept_ms = habits.mode === modes.screenOff ? habits.now_ms - habits.screen_off_ms : 0
      habits.mode = modes.justWoken
    }
  }

  const read = Outlook.reader(model, coldMs)
  return { learn, outlook: ({ habits }) => read(habits) }
})

export const layer: Layer.Layer<Habits> = Layer.effect(Habits, make)
