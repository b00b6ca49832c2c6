/** What forgetting does to decisions and to a device's state, and how forgotten events are known when they come again. */
import type { Selection } from "../schema/Daemon.ts"
import type { AppId, DeviceId } from "../schema/Primitives.ts"
import { appOf, type Arrival, type SanitizedEvent } from "../schema/SanitizedEvent.ts"
import type { Decision } from "../schema/Trace.ts"
import { outcomeOf } from "./actions/Unsettled.ts"
import { elapsedAt } from "./device/Conditions.ts"
import type { DeviceState } from "./device/DeviceState.ts"
import { digest } from "./device/RecentRows.ts"
import * as HabitState from "./habits/HabitState.ts"
import * as Score from "./habits/Score.ts"
import * as PolicyMemory from "./policy/PolicyMemory.ts"
import { summarize } from "./Windows.ts"

/** A selection with digests in place of its names, which is all that stays of it. */
export interface Tombstone {
  readonly device: number | null
  readonly app: number | null
  readonly since_ms: number
  readonly until_ms: number
}

export const tombstone = ({ app, device, since_ms = 0, until_ms = Number.MAX_SAFE_INTEGER }: Selection): Tombstone => ({
  device: digest(device ?? ""),
  app: digest(app ?? ""),
  since_ms,
  until_ms
})

const spans = ({ since_ms, until_ms }: Tombstone, atMs: number): boolean => atMs >= since_ms && atMs < until_ms

export const covers = (stone: Tombstone, device: DeviceId, event: SanitizedEvent): boolean =>
  spans(stone, event.timestamp_ms) &&
  (stone.app === null || stone.app === digest(appOf(event) ?? "")) &&
  (stone.device === null || stone.device === digest(device))

export const isForgotten = (stones: ReadonlyArray<Tombstone>, { device_id, event }: Arrival): boolean =>
  stones.some((stone) => covers(stone, device_id, event))

/** Of one window's decisions. */
export const eventsIn = (firings: ReadonlyArray<Decision>): ReadonlyArray<SanitizedEvent> =>
  firings.find((each) => each.firing === "final")?.events ?? []

export const withoutMentions = (decision: Decision, isGone: (app: string) => boolean): Decision => {
  const intents = decision.intents.filter(({ app }) => app === null || !isGone(app))
  const actions = decision.actions
    .map((action) => ({ ...action, intent: intents.findIndex((intent) => intent === decision.intents[action.intent]) }))
    .filter(({ intent, target }) => intent !== -1 && !(target?.startsWith("pkg:") && isGone(target.slice(4))))
  const forecast = decision.forecast?.filter(({ app }) => !isGone(app))
  return {
    ...decision,
    foreground: decision.foreground && isGone(decision.foreground) ? undefined : decision.foreground,
    forecast: forecast?.length ? forecast : undefined,
    intents,
    actions,
    outcome: outcomeOf(actions)
  }
}

/** One window's decisions without the stone's events, the firings that those caused, or a word of the apps that are gone. */
export const scrubWindow = (
  firings: ReadonlyArray<Decision>,
  stone: Tombstone,
  isGone: (app: string) => boolean
): Array<Decision> => {
  const final = firings.find((decision) => decision.firing === "final")
  const removed = new Set(final?.events.filter((event) => covers(stone, final.device_id, event)))
  if (removed.size === final?.events.length) return []
  const times = new Set([...removed].map(({ timestamp_ms }) => timestamp_ms))
  return firings.flatMap((firing): Array<Decision> => {
    const { decided_at_ms, foreground = "" } = firing
    // An app that stays must not show as in front at a time that goes.
    const wasCovered =
      (spans(stone, decided_at_ms) && (stone.app === null || stone.app === digest(foreground))) ||
      [...removed].some((event) => appOf(event) === foreground)
    const decision = withoutMentions(wasCovered ? { ...firing, foreground: undefined } : firing, isGone)
    if (decision.firing === "early") return times.has(decision.decided_at_ms) ? [] : [decision]
    if (removed.size === 0) return [decision]
    const events = decision.events.filter((event) => !removed.has(event))
    const openings = events.filter(
      (event) => event.kind === "AppTransition" && event.transition === "Foreground"
    ).length
    const foreground_changes = Math.min(decision.summary.foreground_changes, openings)
    const attempts = decision.attempts.map((each) =>
      each.call ? { ...each, call: { ...each.call, request: undefined } } : each
    )
    return [{ ...decision, attempts, events, summary: summarize(events, foreground_changes) }]
  })
}

/** Takes one app out of a device that is at rest, and leaves its other habits as they are. */
export const scrubDevice = (device: DeviceState, app: AppId): void => {
  HabitState.forget(device.habits, app)
  PolicyMemory.forget(device.policy, app)
  Score.forget(device.score, app)
  device.high_risk.delete(app)
  if (device.conditions.foreground === app) device.conditions.foreground = null
}

/** Gives a device that was learned again what must not start afresh: its ids, how it stands now, and what the policy remembers. */
export const carryOver = (old: DeviceState, device: DeviceState, isGone: (app: string) => boolean): void => {
  const { battery_pct, elapsed_ms, event_ms, has_own_zone, is_charging, memory, network, screen_on, utc_offset_min } =
    old.conditions
  const nowMs = elapsedAt(device.conditions, event_ms ?? 0)
  const shifted = (ms: number): number => Math.max(ms - elapsed_ms + nowMs, 0)
  Object.assign(device.conditions, {
    battery_pct,
    event_ms,
    has_own_zone,
    is_charging,
    memory,
    network,
    screen_on,
    utc_offset_min,
    elapsed_ms: nowMs
  })
  if (device.conditions.foreground !== old.conditions.foreground) device.conditions.foreground = null
  Object.assign(device, { recent_rows: old.recent_rows, recent_uploads: old.recent_uploads })
  device.windows.opened = old.windows.opened
  PolicyMemory.carryOver(old.policy, device.policy, shifted, isGone)
  for (const [app, ms] of old.high_risk) if (!isGone(app)) device.high_risk.set(app, shifted(ms))
}
