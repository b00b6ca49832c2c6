/** One window's story in plain words: what was seen, and for each firing its route, attempts, forecast and actions. */
import type { ActionRecord, Shape } from "../../schema/Action.ts"
import type { Attempt } from "../../schema/Route.ts"
import type { SanitizedEvent, TextHint } from "../../schema/SanitizedEvent.ts"
import type { CallRecord, Decision, IntentRecord } from "../../schema/Trace.ts"
import * as Words from "./Words.ts"

export interface Chapter {
  readonly title: string
  readonly lines: ReadonlyArray<readonly [label: string, text: string]>
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`

const duration = (us: number): string =>
  us < 1000 ? `${us} µs` : us < 1e6 ? `${Math.round(us / 1000)} ms` : `${(us / 1e6).toFixed(1)} s`

const listed = (...parts: ReadonlyArray<string | false | null | undefined>): string => parts.filter(Boolean).join(", ")

const hint = (text: TextHint | null): string | null => text && `${text.length_chars} characters of ${text.script} text`

const screens = {
  Interactive: "woke",
  NonInteractive: "went off",
  KeyguardShown: "was locked",
  KeyguardHidden: "was unlocked"
}

export const ofEvent = (event: SanitizedEvent): string => {
  switch (event.kind) {
    case "AppTransition":
      return `${event.app} ${event.transition === "Foreground" ? "came to the front" : "went to the background"}`
    case "Notification":
      return listed(
        `${event.app} posted a notification`,
        event.text_unread ? "which nobody could read" : hint(event.text_hint ?? event.title_hint),
        event.semantic_hints.length > 0 && `labelled ${event.semantic_hints.join(" and ")}`
      )
    case "NotificationInteraction":
      return `A notification of ${event.app} was ${event.action === "Unknown" ? "handled" : event.action.toLowerCase()}`
    case "Screen":
      return `The screen ${screens[event.state]}`
    case "SystemStatus":
      return listed(
        `Network ${event.network}`,
        event.battery_pct !== null && `battery ${event.battery_pct}%`,
        event.is_charging && "charging"
      )
    case "ProcessResource":
      return `${event.app ?? "A process"} was ${event.state.toLowerCase()} with ${Math.round(event.vm_rss_kb / 1024)} MB`
    case "FileActivity":
      return `A file was used (${event.category}, ${event.access_type})`
    case "InterAppInteraction":
      return `One app called another (${event.interaction})`
    case "Memory":
      return event.level === "Pressure" ? "Memory was short" : "Memory was not short"
  }
}

export const ofAttempt = ({ backend, error, latency_us, outcome }: Attempt): string =>
  ({
    answered: `${backend} answered in ${duration(latency_us)}`,
    escalated: `${backend} was unsure, and passed it to the cloud`,
    failed: `${backend} failed after ${duration(latency_us)}: ${Words.backendFailures[error ?? "defect"]}`,
    breaker_open: `${backend} was skipped: it has been failing, so its breaker was open`,
    busy: `${backend} was skipped: it had too many calls in flight`
  })[outcome]

export const fateOf = (action: ActionRecord): string => {
  const { compensated, dead_letter, denial_reason, detail, error, latency_us, retries, simulated, state } = action
  const retried = retries ? ` after ${retries + 1} tries` : ""
  if (denial_reason !== null) return `Denied: ${detail ?? Words.denials[denial_reason]}`
  if (state === "AwaitingApproval") return `Waiting for approval, because it is ${action.risk} risk`
  if (simulated) return "Allowed, and simulated"
  if (state === "Completed") return `Allowed, and done${retried || ` in ${duration(latency_us ?? 0)}`}`
  const aftermath = compensated
    ? "Whatever it left was undone"
    : compensated === false
      ? "It could not be undone"
      : "Nothing was undone"
  return `Allowed, but failed${retried}: ${Words.actionFailures[error ?? "failed"]}. ${aftermath}${dead_letter ? ", and it is a dead letter" : ""}`
}

export const deedOf = ({ action_type, target }: ActionRecord): string => {
  const name =
    target === "self" ? "the collector itself" : target?.replace(/^(?:pkg|cap):/, "").replace("set:", "the file set ")
  return [Words.actionTypes[action_type], name].filter(Boolean).join(" ")
}

export const groundsOf = ({ backend, confidence, reasons }: IntentRecord): string =>
  `${backend}: ${listed(...reasons.map(Words.reason), `${percent(confidence)} sure`)}`

const ofAction = (action: ActionRecord, intent: IntentRecord | undefined): string =>
  `${deedOf(action)}${intent ? ` (${groundsOf(intent)})` : ""}. ${fateOf(action)}.`

export const ofReasons = (reasons: ReadonlyArray<string>): string => reasons.map(Words.reason).join(", and ")

export const titleOf = (decision: Decision, clock: (ms: number) => string): string =>
  decision.firing === "early"
    ? `Decided early at ${clock(decision.decided_at_ms)}, because ${Words.triggers[decision.trigger]}`
    : "Decided when the window closed"

export const ofRoute = ({ attempts, route, route_reason }: Decision): string =>
  `${attempts[0]?.backend ?? route}: ${Words.routeReasons[route_reason]}`

export const ofInaction = ({ held }: Decision): string =>
  held ? `None, because ${Words.denials[held]}` : "Nothing was worth doing"

export const stillOpen = "The window is not closed yet. Its events are stored when it is."

const ofFiring = (decision: Decision, clock: (ms: number) => string): Chapter => {
  const { actions, attempts, forecast = [], intents } = decision
  const prospects = forecast.map(
    ({ app, probability, reasons = [] }) =>
      `${percent(probability)} ${app}${reasons.length > 0 ? `: ${ofReasons(reasons)}` : ""}`
  )
  const deeds = actions.map((action) => ofAction(action, intents[action.intent]))
  return {
    title: titleOf(decision, clock),
    lines: [
      ["Route", ofRoute(decision)],
      ...Words.under("Asked", attempts.map(ofAttempt)),
      ...attempts.flatMap(({ call }) =>
        call?.request ? [["Sent", `to ${call.server}: ${call.request}`] as const] : []
      ),
      ...Words.under("Next app", prospects),
      ...Words.under("Actions", deeds.length > 0 ? deeds : [ofInaction(decision)])
    ]
  }
}

const ofShape = ({ bytes, entries, kind }: Shape): string =>
  `${bytes} bytes${kind === "object" || kind === "array" ? `, an ${kind} of ${entries}` : ""}. The content is not kept.`

export const ofCall = ({ actions }: CallRecord): ReadonlyArray<Chapter> =>
  actions.map((action) => ({
    title: ofAction(action, undefined),
    lines: [
      ["Risk", action.risk],
      ["States", action.states.join(", ")],
      ...Words.under("Parameters", action.params ? [ofShape(action.params)] : []),
      ...Words.under("Result", action.result ? [ofShape(action.result)] : [])
    ]
  }))

export const subjectOf = (record: Decision | CallRecord): string =>
  record.type === "call"
    ? `Call ${record.call_id} by ${record.caller}`
    : `Window ${record.window_id} of device ${record.device_id}`

const maxEventsTold = 40

/** `firings` are one window's, and `clock` says a time of day. */
export const of = (firings: ReadonlyArray<Decision>, clock: (ms: number) => string): ReadonlyArray<Chapter> => {
  const events = firings.find((decision) => decision.firing === "final")?.events
  const seen: Array<readonly [string, string]> = (events ?? [])
    .slice(0, maxEventsTold)
    .map((event) => [clock(event.timestamp_ms), ofEvent(event)])
  if (events === undefined) seen.push(["", stillOpen])
  else if (events.length > maxEventsTold) seen.push(["", `… and ${events.length - maxEventsTold} more`])
  return [
    { title: "Seen", lines: seen },
    ...firings.toSorted((a, b) => a.position - b.position).map((each) => ofFiring(each, clock))
  ]
}
