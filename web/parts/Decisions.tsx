/** Decisions as a list of links. */
import * as Arr from "effect/Array"
import type { VNode } from "preact"
import type { Decision } from "../../schema/Trace.ts"
import * as Story from "../../src/explain/Story.ts"
import { clock, moment, number, some } from "../../src/explain/Text.ts"
import * as Words from "../../src/explain/Words.ts"
import * as Address from "../Address.ts"
import { nameOf } from "./Apps.tsx"
import { Badge } from "./Elements.tsx"

const tones = { effective: "good", no_effective_action: "plain", awaiting_approval: "warn" } as const

export const Outcome = ({ outcome }: Pick<Decision, "outcome">): VNode => (
  <Badge tone={tones[outcome]}>{Words.outcomes[outcome]}</Badge>
)

export const linkTo = ({ device_id, window_id }: Decision): string =>
  Address.to(`decision/${window_id}`, { device: device_id })

const causeOf = (decision: Decision): string => {
  if (decision.firing === "final") return `a window of ${some(decision.events.length, "event")} closed`
  const { foreground, trigger } = decision
  return trigger === "foreground" && foreground ? `switched to ${nameOf(foreground)}` : Words.triggers[trigger]
}

/** What ran comes before what was denied. */
const effectOf = ({ actions, route }: Decision): string => {
  const action = actions.find(({ state }) => state === "Completed") ?? actions[0]
  if (action === undefined) return `${route} proposed nothing`
  return `${Story.deedOf(action)}. ${Story.fateOf(action)}${actions.length > 1 ? ` (and ${actions.length - 1} more)` : ""}`
}

/** Why nothing was done, if all that was proposed was denied. */
const refusalOf = ({ actions }: Decision): string | null =>
  actions.every(({ denial_reason }) => denial_reason) ? (actions[0]?.denial_reason ?? null) : null

const Row = ({ decision }: { readonly decision: Decision }): VNode => (
  <li>
    <a href={linkTo(decision)}>
      <time title={moment(decision.decided_at_ms)}>{clock(decision.decided_at_ms)}</time>
      <div class="spring">
        <p class="sentence">{causeOf(decision)}</p>
        <small>{effectOf(decision)}</small>
      </div>
      <Outcome outcome={decision.outcome} />
    </a>
  </li>
)

const keyOf = ({ position, window_id }: Decision): string => `${window_id}.${position}`

/** A run of decisions that were denied for one reason shows its first, and folds the rest away. */
export const Decisions = ({ decisions }: { readonly decisions: ReadonlyArray<Decision> }): VNode => {
  const runs = Arr.isReadonlyArrayNonEmpty(decisions)
    ? Arr.groupWith(decisions, (a, b) => refusalOf(a) !== null && refusalOf(a) === refusalOf(b))
    : []
  return (
    <ol class="list decisions">
      {runs.flatMap(([first, ...alike]) => [
        <Row key={keyOf(first)} decision={first} />,
        alike.length > 0 && (
          <li key={`like ${keyOf(first)}`}>
            <details>
              <summary>{number(alike.length)} more denied for the same reason</summary>
              <ol class="list decisions">
                {alike.map((decision) => (
                  <Row key={keyOf(decision)} decision={decision} />
                ))}
              </ol>
            </details>
          </li>
        )
      ])}
    </ol>
  )
}
