/**
 * The one step: it applies an input to a device's state by calling the stages. It is synchronous
 * and does no I/O. A replay and a live run differ only in how they drive it.
 */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Hold } from "../../schema/Action.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { Trigger } from "../../schema/StructuredContext.ts"
import * as Actions from "../actions/Actions.ts"
import type { Executor } from "../actions/Executor.ts"
import { Habits } from "../habits/Habits.ts"
import * as Score from "../habits/Score.ts"
import { Pause } from "../Pause.ts"
import type { Policy } from "../policy/Policy.ts"
import * as PolicyMemory from "../policy/PolicyMemory.ts"
import type { Chain } from "../router/Chain.ts"
import type { Router } from "../router/Router.ts"
import { Settings } from "../Settings.ts"
import { Windows } from "../Windows.ts"
import * as Call from "./Call.ts"
import * as Conditions from "./Conditions.ts"
import type { DeviceState } from "./DeviceState.ts"
import * as Firing from "./Firing.ts"
import * as History from "./History.ts"
import type { Input } from "./Input.ts"
import * as Known from "./Known.ts"
import * as RecentUploads from "./RecentUploads.ts"
import type { Outbox, Turn } from "./Turn.ts"

export class Step extends Context.Service<
  Step,
  {
    /** Returns those of the input's events that were no repeats. */
    readonly apply: (turn: Turn, input: Input) => ReadonlyArray<Arrival>
    /** Whether this event would close the open window. */
    readonly closes: (device: DeviceState, arrival: Arrival) => boolean
  }
>()("dipecs/Step") {}

/** When on the wall clock a live device next needs a `Timer`, or `Infinity` if it is idle. */
export const dueAt = ({ unsettled, windows }: DeviceState): number =>
  unsettled.reduce((due, { expires_ms }) => Math.min(due, expires_ms ?? Infinity), windows.open?.due_ms ?? Infinity)

type Stages = Windows | Habits | Router | Chain | Policy | Executor

export const make: Effect.Effect<Step["Service"], never, Stages> = Effect.gen(function* () {
  const windows = yield* Windows
  const habits = yield* Habits
  const actions = yield* Actions.make
  const { answered, fire } = yield* Firing.make(actions)
  const { isPaused } = yield* Pause
  const score = Score.observer(yield* Settings)
  const observe = Conditions.observer(yield* Settings)

  const close = (turn: Turn, hold: Hold | null): void => {
    const context = windows.close(turn.device)
    if (context !== null) fire(turn, context, hold)
  }

  const learn = ({ device, outbox }: Turn, arrival: Arrival): Trigger | null => {
    const { event } = arrival
    const trigger = observe(device.conditions, arrival)
    PolicyMemory.notice(device.policy, event, device.conditions.elapsed_ms)
    try {
      habits.learn(device, event)
    } catch {
      const { device_id } = device
      outbox.record({
        type: "error",
        stage: "router",
        kind: "defect",
        timestamp_ms: event.timestamp_ms,
        device_id,
        backend: "LocalEvaluator"
      })
    }
    return trigger
  }

  /** Only a source that sees the focus makes a history of the same time needless. */
  const witness = (turn: Turn, arrival: Arrival): Trigger | null => {
    if (arrival.event.kind === "AppTransition") Known.add(turn.device.known, arrival.event.timestamp_ms)
    return learn(turn, arrival)
  }

  /** `untilNewest` counts the events from this one to the newest trigger of its batch: what fires before that trigger does not act. */
  const take = (turn: Turn, arrival: Arrival, untilNewest: number): void => {
    const { device } = turn
    const { event } = arrival
    const hold = untilNewest > 0 ? "superseded" : null
    if (windows.closesBefore(device, event.timestamp_ms)) close(turn, untilNewest === 0 ? "superseded" : hold)
    const early = windows.add(turn, event, witness(turn, arrival), hold !== null)
    if (early !== null) fire(turn, early, hold)
    if (windows.isFull(device)) close(turn, hold)
  }

  const newestTrigger = ({ device, nowMs }: Turn, arrivals: ReadonlyArray<Arrival>): number => {
    if (nowMs === null) return -1
    const trial = { ...device.conditions }
    return arrivals.map((arrival) => observe(trial, arrival) !== null).lastIndexOf(true)
  }

  const apply = (turn: Turn, input: Input): ReadonlyArray<Arrival> => {
    const { device } = turn
    switch (input._tag) {
      case "Events": {
        if (input.part && !RecentUploads.admit(device.recent_uploads, input.part)) break
        const fresh = input.arrivals.filter(({ row_digest }) => device.recent_rows.admit(row_digest))
        const newest = newestTrigger(turn, fresh)
        device.clock_offset_ms = input.clock_offset_ms
        fresh.forEach((arrival, index) => take(turn, arrival, newest - index))
        return fresh
      }
      case "Learn":
        return History.teach(turn, input.arrivals, learn)
      case "Relearn":
        for (const arrival of input.arrivals) witness(turn, arrival)
        break
      case "Timer":
        if ((device.windows.open?.due_ms ?? Infinity) <= input.due_ms) close(turn, null)
        actions.expire(turn, input.due_ms)
        break
      case "Flush":
        close(turn, null)
        break
      case "Resume":
        actions.cancelRunning(turn)
        for (const { context } of device.unanswered.splice(0)) fire(turn, context, "recovered")
        close(turn, "recovered")
        break
      case "Answered": {
        const index = device.unanswered.findIndex(
          ({ context }) => context.window_id === input.window_id && context.position === input.position
        )
        if (index !== -1) for (const firing of device.unanswered.splice(index, 1)) answered(turn, firing, input.result)
        break
      }
      case "Executed":
        actions.executed(turn, input.result)
        break
      case "Call":
        actions.propose(turn, Call.draft(turn, input, isPaused()), [])
        break
      case "Reviewed":
        actions.expire(turn, turn.nowMs ?? -Infinity)
        actions.reviewed(turn, input.action_id, input.approved)
        break
    }
    return []
  }

  const scoring = (turn: Turn): Turn => {
    const { device, outbox } = turn
    const record: Outbox["record"] = (each) => {
      outbox.record(each)
      const outcomes = each.type === "decision" ? score(device.score, each) : []
      if (outcomes.length > 0) outbox.score?.(outcomes)
    }
    return { ...turn, outbox: { ...outbox, record } }
  }

  return {
    apply: (turn, input) => apply(turn.nowMs === null ? turn : scoring(turn), input),
    closes: (device, { event, row_digest }) =>
      windows.closesBefore(device, event.timestamp_ms) && !device.recent_rows.has(row_digest)
  }
})

export const layer: Layer.Layer<Step, never, Stages> = Layer.effect(Step, make)
