/** Every request that went to a cloud model, and the windows that were held back from one. */
import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { CloudFate } from "../../schema/Dashboard.ts"
import type { Call } from "../../schema/Route.ts"
import type { Decision } from "../../schema/Trace.ts"
import * as Story from "../../src/explain/Story.ts"
import { moment, number } from "../../src/explain/Text.ts"
import * as Words from "../../src/explain/Words.ts"
import { api } from "../Client.ts"
import { useQuery } from "../Hooks.ts"
import { linkTo } from "./Decisions.tsx"
import { Card, Empty, Loaded, Verbatim } from "./Elements.tsx"

export const Request = ({ call: { model, request, server } }: { readonly call: Call }): VNode => (
  <details>
    <summary>
      Sent to {model} at {server}
    </summary>
    {request ? (
      <Verbatim text={request} />
    ) : (
      <small>It was the same as the try before, or some of it was forgotten.</small>
    )}
  </details>
)

const Entry = ({ decision }: { readonly decision: Decision }): VNode => {
  const events = decision.firing === "final" ? decision.events : []
  const telling = events.find(({ kind }) => kind === "Notification") ?? events[0]
  return (
    <li>
      <p class="row">
        <a href={linkTo(decision)}>{decision.window_id}</a>
        <small>{moment(decision.decided_at_ms)}</small>
      </p>
      <small>{telling && Story.ofEvent(telling)}</small>
      {decision.attempts.map(({ call }) => call && <Request call={call} />)}
    </li>
  )
}

export const CloudLog = (): VNode => {
  const [query, setQuery] = useState<{ fate: CloudFate; before?: number }>({ fate: "sent" })
  const log = useQuery(() => api.dashboard.cloud({ query }), [query], 15_000)
  return (
    <Card title="Sent to the cloud, and held back" aside={<small>All devices</small>}>
      <Loaded query={log}>
        {({ counts, decisions, next }) => (
          <>
            <div class="fates" role="group" aria-label="Which windows to list">
              {[...new Set(["sent" as const, ...counts.map(({ fate }) => fate)])].map((fate) => (
                <button key={fate} aria-pressed={fate === query.fate} onClick={() => setQuery({ fate })}>
                  <span class="sentence">{fate === "sent" ? "sent to a model" : Words.routeReasons[fate]}</span>
                  <b>{number(counts.find((each) => each.fate === fate)?.windows ?? 0)}</b>
                </button>
              ))}
            </div>
            {decisions.length === 0 && (
              <Empty title="No request is on record">
                Each one that goes to a model is listed here, byte for byte.
              </Empty>
            )}
            <ol class="list">
              {decisions.map((decision) => (
                <Entry key={decision.window_id} decision={decision} />
              ))}
            </ol>
            {(next !== null || query.before) && (
              <div class="row">
                {query.before && <button onClick={() => setQuery({ fate: query.fate })}>Newest</button>}
                {next !== null && <button onClick={() => setQuery({ ...query, before: next })}>Older</button>}
              </div>
            )}
          </>
        )}
      </Loaded>
    </Card>
  )
}
