/** Use of apps over time, with the decisions and actions on it. */
import * as Schema from "effect/Schema"
import type { VNode } from "preact"
import { maxSpanMs, type Timeline } from "../../schema/Dashboard.ts"
import { AppId, type DeviceId, Timestamp } from "../../schema/Primitives.ts"
import { DecisionRoute } from "../../schema/Route.ts"
import { hourMs } from "../../schema/Time.ts"
import { Outcome } from "../../schema/Trace.ts"
import { moment, number, some } from "../../src/explain/Text.ts"
import * as Words from "../../src/explain/Words.ts"
import * as Address from "../Address.ts"
import { api } from "../Client.ts"
import { useQuery } from "../Hooks.ts"
import { Legend } from "../parts/Chart.tsx"
import { Decisions } from "../parts/Decisions.tsx"
import { Card, Choice, Empty, Icon, Loaded, NothingYet, Notice } from "../parts/Elements.tsx"
import { Lanes } from "../parts/Lanes.tsx"
import type { Shown } from "../Shown.ts"

const minSpanMs = 10_000
const followMs = 10_000

const spans = [
  ["Hour", hourMs],
  ["6 hours", 6 * hourMs],
  ["Day", 24 * hourMs],
  ["Week", 168 * hourMs],
  ["Month", 720 * hourMs]
] as const

/** An address may have been typed or cut short, so what is invalid in it is left out. */
const valid = <A,>(schema: Schema.Codec<A, unknown>, value: unknown): A | undefined =>
  Schema.is(schema)(value) ? value : undefined

const clamped = (spanMs: number): number => Math.round(Math.min(Math.max(spanMs, minSpanMs), maxSpanMs))

const show = (sinceMs: number, untilMs: number): void =>
  Address.change({ span: clamped(untilMs - sinceMs), until: Math.round(Math.max(untilMs, 1)) })

/** Where each puts the two ends, in shares of the span. */
const moves = [
  ["Earlier", "m14 6-6 6 6 6", -0.5, 0.5],
  ["Zoom out", "M6 12h12", -0.5, 1.5],
  ["Zoom in", "M6 12h12M12 6v12", 0.25, 0.75],
  ["Later", "m10 6 6 6-6 6", 0.5, 1.5]
] as const

const Filter = (props: {
  readonly name: string
  readonly value: string | undefined
  readonly options: ReadonlyArray<readonly [value: string, text: string]>
}): VNode => (
  <select
    aria-label={`Filter by ${props.name}`}
    value={props.value ?? ""}
    onChange={({ currentTarget }) => Address.change({ [props.name]: currentTarget.value })}
  >
    <option value="">Any {props.name}</option>
    {props.options.map(([value, text]) => (
      <option value={value}>{text}</option>
    ))}
  </select>
)

const Picture = ({ app, timeline }: { readonly app: string | undefined; readonly timeline: Timeline }): VNode => {
  const { cut_ms, decided, decisions, effective, since_ms, until_ms } = timeline
  const [all = 0, acted = 0] = [decided, effective].map((counts) => counts.reduce((sum, count) => sum + count, 0))
  const at = (share: number): number => since_ms + share * (until_ms - since_ms)
  // The oldest is listed again, with any others of its millisecond.
  const olderMs = Math.min((decisions.at(-1)?.decided_at_ms ?? 0) + 1, until_ms - 1)
  const buttons = (
    <div class="choice">
      {moves.map(([label, icon, from, to]) => (
        <button aria-label={label} title={label} onClick={() => show(at(from), at(to))}>
          <Icon path={icon} />
        </button>
      ))}
    </div>
  )
  return (
    <>
      <Card title={`${moment(since_ms).slice(0, -3)} to ${moment(until_ms).slice(0, -3)}`} aside={buttons}>
        {cut_ms !== null && (
          <Notice tone="accent">
            This span has too many decisions to count. Those before {moment(cut_ms)} are left out.
          </Notice>
        )}
        <Lanes timeline={timeline} app={app} onApp={(chosen) => Address.change({ app: chosen })} onZoom={show} />
        <div class="row wrap">
          <Legend
            keys={[
              ["In front", "hues"],
              ["Acted on", "green dot"],
              ["Notified", "amber dot"],
              ["Decisions", "faint"],
              ["Those that acted", "green"]
            ]}
          />
          <span class="spring" />
          <small class="wide">Drag to zoom. Pick an app to see only its decisions.</small>
        </div>
      </Card>
      <Card title={some(all, "decision")} aside={<small>{number(acted)} of them acted</small>}>
        {all === 0 && <Empty title="No decision matches">Choose a longer span, or take a filter off.</Empty>}
        <Decisions decisions={decisions} />
        {all > decisions.length && <button onClick={() => Address.change({ until: olderMs })}>Older</button>}
      </Card>
    </>
  )
}

const OfDevice = ({ device, params }: { readonly device: DeviceId } & Pick<Address.Address, "params">): VNode => {
  const query = {
    device,
    span_ms: clamped(Number(params.span) || 6 * hourMs),
    until_ms: valid(Timestamp, Number(params.until)),
    app: valid(AppId, params.app),
    route: valid(DecisionRoute, params.route),
    outcome: valid(Outcome, params.outcome)
  }
  const timeline = useQuery(() => api.dashboard.timeline({ query }), [query], query.until_ms ? Infinity : followMs)
  const apps = useQuery(() => api.dashboard.apps({ query: { device } }), [])
  const named = [...new Set([...(apps.data ?? []).map(({ app }) => app), ...(query.app ? [query.app] : [])])].sort()
  return (
    <>
      <div class="row wrap">
        <Choice label="Span" options={spans} value={query.span_ms} onChoose={(span) => Address.change({ span })} />
        {query.until_ms && <button onClick={() => Address.change({ until: undefined })}>Latest</button>}
        <span class="spring wide" />
        <div class="filters">
          <Filter name="app" value={query.app} options={named.map((app) => [app, app])} />
          <Filter name="route" value={query.route} options={DecisionRoute.literals.map((route) => [route, route])} />
          <Filter name="outcome" value={query.outcome} options={Object.entries(Words.outcomes)} />
        </div>
      </div>
      <Loaded query={timeline}>
        {(data) => (data.until_ms === 1 ? <NothingYet /> : <Picture app={query.app} timeline={data} />)}
      </Loaded>
    </>
  )
}

export const TimelineView = ({ address, device }: Shown): VNode =>
  device ? <OfDevice device={device} params={address.params} /> : <NothingYet />
