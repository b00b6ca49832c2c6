/**
 * Keeps one device's score from its decisions alone: how well each switch of app was foreseen.
 * Shells are no app, and coming back to the same app is no switch.
 *
 * Events appear only in a window's final decision, so what was decided waits until then, and a
 * switch is judged by what was decided strictly before it.
 */
import * as Schema from "effect/Schema"
import { AppId, Count } from "../../schema/Primitives.ts"
import type { Settings } from "../../schema/Settings.ts"
import { dayMs, minuteMs } from "../../schema/Time.ts"
import type { Decision } from "../../schema/Trace.ts"
import * as Mutable from "../device/Mutable.ts"
import * as Shells from "./Shells.ts"

/** A pre-warm that comes later than this before a launch saves nothing. */
const leadMs = 500
/** Fixed, so that scores under different settings compare. */
const coldMs = 30 * minuteMs
const maxApps = 256
const maxWarmed = 1024
/** Two full windows of early firings. */
const maxPending = 8192

export const State = Mutable.struct({
  pending: Mutable.array(
    Schema.Struct({ at_ms: Count, forecast: Schema.Array(AppId), warmed: Schema.Array(Schema.String) })
  ),
  forecast: Schema.Array(AppId),
  warmed: Mutable.array(Schema.Struct({ at_ms: Count, target: Schema.String })),
  prewarms: Count,
  /** The current app first, then by recency. */
  apps: Mutable.array(Mutable.struct({ id: AppId, openings: Count, left_ms: Count })),
  is_on_screen: Schema.Boolean,
  days_of_use: Count,
  local_day: Schema.NullOr(Schema.Int)
})
export type State = typeof State.Type

export const initial = (): State => ({
  pending: [],
  forecast: [],
  warmed: [],
  prewarms: 0,
  apps: [],
  is_on_screen: false,
  days_of_use: 0,
  local_day: null
})

/** One switch. A rank counts from 0, and is `Infinity` for an app that was not listed. */
export interface Outcome {
  readonly at_ms: number
  /** Counts the local days that had a switch, from 1. */
  readonly day_of_use: number
  readonly forecast_rank: number
  /** Among the other apps, latest first: 0 is "go back to the previous app". */
  readonly recency_rank: number
  /** Among the other apps, most opened first. */
  readonly usage_rank: number
  readonly is_cold: boolean
  /** Cold, and pre-warmed in time. */
  readonly is_covered: boolean
  /** Since the switch before. */
  readonly prewarms: number
}

/** To one decimal. */
export const percent = (part: number, whole: number): number => Math.round((1000 * part) / whole) / 10

const hold = ({ pending }: State, { actions, decided_at_ms, forecast = [] }: Decision): void => {
  const warmed: Array<string> = []
  for (const { action_type, state, target } of actions)
    if (action_type === "PreWarmProcess" && state === "Completed" && target !== null) warmed.push(target)
  if (forecast.length === 0 && warmed.length === 0) return
  const place = pending.findLastIndex(({ at_ms }) => at_ms <= decided_at_ms) + 1
  pending.splice(place, 0, { at_ms: decided_at_ms, forecast: forecast.map(({ app }) => app), warmed })
  if (pending.length > maxPending) pending.shift()
}

const applyBefore = (score: State, nowMs: number): void => {
  for (let next = score.pending[0]; next && next.at_ms < nowMs; next = score.pending[0]) {
    const { at_ms, forecast, warmed } = next
    score.pending.shift()
    if (forecast.length > 0) score.forecast = forecast
    for (const target of warmed) score.warmed.push({ at_ms, target })
    score.prewarms += warmed.length
  }
  while (score.warmed.length > maxWarmed || nowMs - (score.warmed[0]?.at_ms ?? nowMs) > coldMs) score.warmed.shift()
}

/** A tie goes to the app that was used later. */
const usageRank = (apps: State["apps"], place: number, own: number): number =>
  apps.reduce((rank, { openings }, at) => rank + Number(at > 0 && (at < place ? openings >= own : openings > own)), 0)

const judge = (score: State, id: AppId, at_ms: number): Outcome => {
  const place = score.apps.findIndex((app) => app.id === id)
  const app = score.apps[place]
  const is_cold = app !== undefined && at_ms - app.left_ms > coldMs
  const isInTime = (warm: State["warmed"][number]): boolean =>
    warm.target === `pkg:${id}` && at_ms - warm.at_ms >= leadMs && at_ms - warm.at_ms <= coldMs
  return {
    at_ms,
    day_of_use: score.days_of_use,
    forecast_rank: score.forecast.includes(id) ? score.forecast.indexOf(id) : Infinity,
    recency_rank: app ? place - 1 : Infinity,
    usage_rank: app ? usageRank(score.apps, place, app.openings) : Infinity,
    is_cold,
    is_covered: is_cold && score.warmed.some(isInTime),
    prewarms: score.prewarms
  }
}

const open = ({ apps }: State, id: AppId, atMs: number): void => {
  const place = apps.findIndex((app) => app.id === id)
  const [known] = place === -1 ? [] : apps.splice(place, 1)
  apps.unshift({ id, openings: (known?.openings ?? 0) + 1, left_ms: atMs })
  if (apps.length > maxApps) apps.pop()
}

export const forget = (score: State, app: AppId): void => {
  const isOther = (named: string): boolean => named !== app && named !== `pkg:${app}`
  if (score.apps[0]?.id === app) score.is_on_screen = false
  score.apps = score.apps.filter(({ id }) => isOther(id))
  score.forecast = score.forecast.filter(isOther)
  score.warmed = score.warmed.filter(({ target }) => isOther(target))
  score.pending = score.pending.map((each) => ({
    ...each,
    forecast: each.forecast.filter(isOther),
    warmed: each.warmed.filter(isOther)
  }))
}

/** A decision is recorded again when one of its requests for approval is settled. */
const isRecordedAgain = ({ actions }: Decision): boolean =>
  actions.some(({ state, states }) => state !== "AwaitingApproval" && states.includes("AwaitingApproval"))

/** Makes the function that takes in a device's next decision, and returns the switches that it settles. */
export const observer = (settings: Settings): ((score: State, decision: Decision) => Array<Outcome>) => {
  const isShell = Shells.matcher(settings)
  return (score, decision) => {
    const outcomes: Array<Outcome> = []
    if (isRecordedAgain(decision)) return outcomes
    hold(score, decision)
    if (decision.firing === "early") return outcomes
    // What lies far ahead was decided before the clock was set back, and must not wait for its time.
    while ((score.pending.at(-1)?.at_ms ?? 0) > decision.decided_at_ms + coldMs) score.pending.pop()
    for (const event of decision.events.toSorted((a, b) => a.timestamp_ms - b.timestamp_ms)) {
      const atMs = event.timestamp_ms
      applyBefore(score, atMs)
      if (event.kind !== "AppTransition" || event.transition !== "Foreground") continue
      const [current] = score.apps
      if (current && score.is_on_screen) current.left_ms = atMs
      score.is_on_screen = !isShell(event.app)
      if (!score.is_on_screen || event.app === current?.id) continue
      if (current) {
        const day = Math.floor((atMs + decision.utc_offset_min * minuteMs) / dayMs)
        if (day !== score.local_day) score.days_of_use++
        score.local_day = day
        outcomes.push(judge(score, event.app, atMs))
      }
      score.prewarms = 0
      open(score, event.app, atMs)
    }
    return outcomes
  }
}
