/** Decisions as a list of links. */
import type { VNode } from "preact"
import type { Decision } from "../../schema/Trace.ts"
import * as Story from "../../src/explain/Story.ts"
import { clock, moment, some } from "../../src/explain/Text.ts"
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
  return trigger === "foreground" && foreground ? `${nameOf(foreground)} came to the front` : Words.triggers[trigger]
}

/** What ran comes before what was denied. */
const effectOf = ({ actions, route }: Decision): string => {
  const action = actions.find(({ state }) => state === "Completed") ?? actions[0]
  if (action === undefined) return `${route} proposed nothing`
  return `${Story.deedOf(action)}. ${Story.fateOf(action)}${actions.length > 1 ? ` (and ${actions.length - 1} more)` : ""}`
}

export const Decisions = ({ decisions }: { readonly decisions: ReadonlyArray<Decision> }): VNode => (
  <ol class="list decisions">
    {decisions.map((decision) => (
      <li key={`${decision.window_id}.${decision.position}`}>
        <a href={linkTo(decision)}>
          <time title={moment(decision.decided_at_ms)}>{clock(decision.decided_at_ms)}</time>
          <div class="spring">
            <p class="sentence">{causeOf(decision)}</p>
            <small>{effectOf(decision)}</small>
          </div>
          <Outcome outcome={decision.outcome} />
        </a>
      </li>
    ))}
  </ol>
)
