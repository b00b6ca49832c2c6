/** What the policy remembers of a device: the apps that it has shown, and what ran on it lately. All times are its elapsed time. */
import * as Schema from "effect/Schema"
import type { SuggestedAction } from "../../schema/Intent.ts"
import { AppId, Count } from "../../schema/Primitives.ts"
import type { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import type { Settings } from "../../schema/Settings.ts"
import { minuteMs } from "../../schema/Time.ts"
import * as Mutable from "../device/Mutable.ts"
import * as Memo from "../Memo.ts"

const maxApps = 512
const maxCooldowns = 1024

export const State = Mutable.struct({
  shown: Mutable.map(AppId, Count),
  /** When each action was last let through, by type and target. */
  allowed: Mutable.map(Schema.String, Count),
  /** When the executor last could not do each, and for how long it is then not proposed. */
  unsupported: Mutable.map(Schema.String, Schema.Tuple([Count, Count])),
  /** When the last minute's actions started. */
  started: Mutable.array(Count),
  /** How many pre-warms have ever started. */
  prewarms: Count,
  /** When a caller will have paid for its calls. A list of their times would be too long. */
  calls_paid_ms: Schema.Finite
})
export type State = typeof State.Type

export const initial = (): State => ({
  shown: new Map(),
  allowed: new Map(),
  unsupported: new Map(),
  started: [],
  prewarms: 0,
  calls_paid_ms: 0
})

type Aim = Pick<SuggestedAction, "action_type" | "target">

const keysOf = Memo.of((type) => Memo.of((target) => `${type} ${target}`))
const keyOf = ({ action_type, target }: Aim): string => keysOf(action_type)(target ?? "")

/** Process events are left out: a desktop has so many that they would push out the apps that its user knows. */
export const notice = (memory: State, event: SanitizedEvent, now: number): void => {
  if ("app" in event && event.kind !== "ProcessResource") Mutable.stamp(memory.shown, event.app, now, maxApps)
}

export const forget = ({ allowed, shown, unsupported }: State, app: AppId): void => {
  shown.delete(app)
  for (const aims of [allowed, unsupported])
    for (const key of aims.keys()) if (key.endsWith(` pkg:${app}`)) aims.delete(key)
}

/** Keeps the rate and the cooldowns of a device that was learned again. `shifted` gives a time on its new clock. */
export const carryOver = (
  old: State,
  memory: State,
  shifted: (ms: number) => number,
  isGone: (app: string) => boolean
): void => {
  memory.started = old.started.map(shifted)
  for (const [key, ms] of old.allowed) {
    const app = key.split(" pkg:")[1]
    if (app === undefined || !isGone(app)) memory.allowed.set(key, shifted(ms))
  }
}

export const isCooling = (memory: Readonly<State>, action: Aim, now: number, settings: Settings): boolean =>
  now - (memory.allowed.get(keyOf(action)) ?? -Infinity) < settings.policy.cooldown_mins * minuteMs

const holdMs = { first: minuteMs, most: 30 * minuteMs }

/** The hold doubles while the denials go on, so a passing reason costs a minute, and a lasting one floods no trace. */
export const noteUnsupported = ({ unsupported }: State, action: Aim, now: number): void => {
  const [atMs = -Infinity, heldMs = 0] = unsupported.get(keyOf(action)) ?? []
  if (now < atMs + heldMs) return
  unsupported.delete(keyOf(action))
  unsupported.set(keyOf(action), [now, now - atMs > 4 * holdMs.most ? holdMs.first : Math.min(2 * heldMs, holdMs.most)])
  if (unsupported.size > maxCooldowns) unsupported.delete(unsupported.keys().next().value ?? "")
}

/** Whether it is worth proposing. */
export const isDue = (memory: Readonly<State>, action: Aim, now: number, settings: Settings): boolean => {
  const held = memory.unsupported.size > 0 ? memory.unsupported.get(keyOf(action)) : undefined
  return !isCooling(memory, action, now, settings) && (held === undefined || now >= held[0] + held[1])
}

export const startCooldown = (memory: State, action: Aim, now: number): void =>
  Mutable.stamp(memory.allowed, keyOf(action), now, maxCooldowns)

export const startedInLastMinute = ({ started }: Readonly<State>, now: number): number =>
  started.reduce((count, time) => (now - time < minuteMs ? count + 1 : count), 0)

export const countStart = (memory: State, action: Aim, now: number): void => {
  if (memory.unsupported.size > 0) memory.unsupported.delete(keyOf(action))
  if (action.action_type === "PreWarmProcess") memory.prewarms++
  memory.started = [...memory.started.filter((time) => now - time < minuteMs), now]
}

const paidAfterCall = ({ calls_paid_ms }: Readonly<State>, now: number, perMinute: number): number =>
  Math.max(calls_paid_ms, now) + minuteMs / perMinute

/** A minute's calls may come at once. */
export const mayCall = (memory: Readonly<State>, now: number, perMinute: number): boolean =>
  paidAfterCall(memory, now, perMinute) - now <= minuteMs + 1e-6

export const countCall = (memory: State, now: number, perMinute: number): void => {
  memory.calls_paid_ms = paidAfterCall(memory, now, Math.max(perMinute, 1))
}
