/** One window, from its events to each action's states, in the words of `dipecs explain`. */
import * as Effect from "effect/Effect"
import type { VNode } from "preact"
import type { ActionRecord } from "../../schema/Action.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { type CallRecord, type Decision, type TraceRecord, windowNumber } from "../../schema/Trace.ts"
import * as Story from "../../src/explain/Story.ts"
import { clock, moment } from "../../src/explain/Text.ts"
import * as Address from "../Address.ts"
import { api, type Failure } from "../Client.ts"
import { useDeed, useQuery } from "../Hooks.ts"
import { Prospects } from "../parts/Apps.tsx"
import { Request } from "../parts/CloudLog.tsx"
import { Outcome } from "../parts/Decisions.tsx"
import { Badge, Card, Empty, Facts, Loaded, NothingYet, Said, type Tone } from "../parts/Elements.tsx"
import type { Shown } from "../Shown.ts"

const openMs = 2000

const toneOf = ({ denial_reason, state }: ActionRecord): Tone =>
  state === "Completed" ? "good" : state === "AwaitingApproval" ? "warn" : denial_reason ? "plain" : "bad"

const Action = ({ action }: { readonly action: ActionRecord }): VNode => (
  <div class="action">
    <p>
      <b>{Story.deedOf(action)}</b> <small>{action.risk} risk</small>
    </p>
    <p>{Story.fateOf(action)}.</p>
    <ol class="states" aria-label="States">
      {action.states.map((state, index) => (
        <li>{index === action.states.length - 1 ? <Badge tone={toneOf(action)}>{state}</Badge> : state}</li>
      ))}
    </ol>
  </div>
)

const Firing = ({ decision }: { readonly decision: Decision }): VNode => {
  const { actions, attempts, forecast, intents, outcome } = decision
  const asked = attempts.map((attempt) => (
    <div>
      {Story.ofAttempt(attempt)}
      {attempt.call && <Request call={attempt.call} />}
    </div>
  ))
  const wanted = intents.map((intent) => (
    <p>
      {intent.intent_type} {intent.app} <small>{Story.groundsOf(intent)}</small>
    </p>
  ))
  return (
    <Card title={Story.titleOf(decision, clock)} aside={<Outcome outcome={outcome} />}>
      <Facts
        lines={[
          ["Route", Story.ofRoute(decision)],
          ["Asked", asked],
          ...(forecast ? [["Next app", <Prospects forecast={forecast} />] as const] : []),
          ...(intents.length > 0 ? [["Intents", wanted] as const] : []),
          [
            "Actions",
            actions.length > 0 ? actions.map((action) => <Action action={action} />) : Story.ofInaction(decision)
          ]
        ]}
      />
    </Card>
  )
}

const Call = ({ call }: { readonly call: CallRecord }): VNode => (
  <>
    {Story.ofCall(call).map(({ lines, title }) => (
      <Card title={title} aside={<Outcome outcome={call.outcome} />}>
        <Facts lines={lines} />
      </Card>
    ))}
  </>
)

const Window = ({ records }: { readonly records: ReadonlyArray<TraceRecord> }): VNode => {
  const firings = records.filter((record) => record.type === "decision").sort((a, b) => a.position - b.position)
  const [call] = records.filter((record) => record.type === "call")
  const final = firings.find((decision) => decision.firing === "final")
  const first = call ?? firings[0]
  const copying = useDeed()
  if (first === undefined) {
    return (
      <Empty title="This window is not stored">
        It has not begun, or it was forgotten or aged out. The <a href={Address.to("timeline")}>timeline</a> has those
        that are.
      </Empty>
    )
  }
  const id = first.type === "call" ? first.call_id : first.window_id
  const beside = (offset: number): string => Address.to(`decision/${first.device_id}-${windowNumber(id) + offset}`)
  const link = new URL(Address.to(`decision/${id}`), location.href).href
  const copy = Effect.tryPromise({
    try: () => navigator.clipboard.writeText(link).then(() => "Copied. The link holds no token."),
    catch: () => ({ _tag: "Refused", message: `The browser would not copy it. It is ${link}` })
  })
  return (
    <>
      <div class="row wrap">
        <p class="subject">
          <b>{Story.subjectOf(first)}</b>, {moment(final?.window_start_ms ?? first.decided_at_ms)}
        </p>
        <div class="row">
          {!call && windowNumber(id) > 1 && (
            <a class="button" href={beside(-1)}>
              Previous
            </a>
          )}
          {!call && (
            <a class="button" href={beside(1)}>
              Next
            </a>
          )}
          <button onClick={() => copying.run(copy)}>Copy link</button>
        </div>
      </div>
      <Said deed={copying} />
      {call ? (
        <Call call={call} />
      ) : (
        <div class="stack story">
          <Card title="Seen">
            {final ? (
              <Facts lines={final.events.map((event) => [clock(event.timestamp_ms), Story.ofEvent(event)])} />
            ) : (
              <p>{Story.stillOpen}</p>
            )}
          </Card>
          {firings.map((decision) => (
            <Firing key={decision.position} decision={decision} />
          ))}
        </div>
      )}
    </>
  )
}

/** The last that acted tells the most. */
const lastWindow = (device: DeviceId | null): Effect.Effect<string | undefined, Failure> =>
  Effect.map(
    device ? api.dashboard.recent({ query: { device } }) : Effect.succeed([]),
    (recent) => (recent.find(({ outcome }) => outcome === "effective") ?? recent[0])?.window_id
  )

const recordsOf = (window: string, after: number = 0): Effect.Effect<ReadonlyArray<TraceRecord>, Failure> =>
  Effect.flatMap(api.traces({ query: { window, after } }), ({ has_more, next, records }) =>
    has_more ? Effect.map(recordsOf(window, next), (rest) => [...records, ...rest]) : Effect.succeed(records)
  )

const Stored = ({ id }: { readonly id: string }): VNode => (
  <Loaded query={useQuery(() => recordsOf(id), [id], openMs)}>
    {(records) => <Window key={id} records={records} />}
  </Loaded>
)

export const DecisionView = ({ address, device }: Shown): VNode => {
  const last = useQuery(() => lastWindow(address.id ? null : device), [Boolean(address.id)])
  const id = address.id ?? last.data
  return id ? (
    <Stored id={id} />
  ) : (
    <Loaded query={{ ...last, data: last.isLoading ? undefined : null }}>{NothingYet}</Loaded>
  )
}
