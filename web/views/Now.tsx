/** What is in front, what comes next, and how the daemon stands. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import type { VNode } from "preact"
import { PipelineState, type Status } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { DecisionRoute } from "../../schema/Route.ts"
import type { Decision } from "../../schema/Trace.ts"
import * as Standing from "../../src/explain/Standing.ts"
import { moment, number } from "../../src/explain/Text.ts"
import * as Words from "../../src/explain/Words.ts"
import * as Address from "../Address.ts"
import { api } from "../Client.ts"
import { refresh, useDeed, useFiber, useQuery } from "../Hooks.ts"
import { Avatar, nameOf, Prospects } from "../parts/Apps.tsx"
import { Decisions } from "../parts/Decisions.tsx"
import { Badge, Card, Empty, Loaded, NothingYet, Notice, Said } from "../parts/Elements.tsx"
import type { Shown } from "../Shown.ts"

type Daemon = NonNullable<Status["daemon"]>

const restMs = 250
const listed = 6

const breakers = {
  closed: ["good", "Ready"],
  open: ["bad", "Breaker open"],
  probing: ["warn", "Probing"],
  not_configured: ["plain", "Not configured"]
} as const

const sourceTones = { running: "good", waiting: "warn", failing: "bad", ended: "plain" } as const

/** The stream only says when to ask again, so what is shown is always what is stored. */
const following = (device: DeviceId | null, reload: () => void): Effect.Effect<unknown> =>
  api.decisions({ query: device ? { device } : {} }).pipe(
    Effect.tap(() => Effect.sync(reload)),
    Effect.flatMap(Stream.runForEachArray(() => Effect.andThen(Effect.sync(reload), Effect.sleep(restMs)))),
    Effect.ignore,
    Effect.repeat(Schedule.spaced(1000))
  )

const Present = ({ recent }: { readonly recent: ReadonlyArray<Decision> }): VNode => {
  const [last] = recent
  if (last === undefined) return <NothingYet />
  const { decided_at_ms, foreground } = recent.find((decision) => decision.foreground) ?? last
  const forecast = recent.find((decision) => decision.forecast)?.forecast
  return (
    <div class="columns">
      <div class="stack">
        <Card title={last.foreground ? "In front" : "Last in front"} aside={<small>{moment(decided_at_ms)}</small>}>
          <div class="front">
            {foreground && <Avatar app={foreground} />}
            <div>
              <b>{foreground ? nameOf(foreground) : "No app"}</b>
              <small>{foreground ?? "The screen is off, or no app has been seen."}</small>
            </div>
          </div>
        </Card>
        <Card title="Likely next">
          {forecast ? (
            <Prospects forecast={forecast} />
          ) : (
            <Empty title="Still learning">A forecast comes after a few switches of app.</Empty>
          )}
        </Card>
      </div>
      <Card title="Latest decisions" aside={<a href={Address.to("timeline")}>See all</a>}>
        <Decisions decisions={recent.slice(0, listed)} />
      </Card>
    </div>
  )
}

const Pipeline = ({ daemon, paused }: { readonly daemon: Daemon; readonly paused: boolean }): VNode => {
  const deed = useDeed()
  const flip = (
    <button onClick={() => deed.run(paused ? api.resume() : api.pause())}>{paused ? "Resume" : "Pause"}</button>
  )
  return (
    <Card title="Pipeline" aside={flip}>
      <Said deed={deed} />
      <ol class="pipeline">
        {PipelineState.literals.map((state) => (
          <li aria-current={state === daemon.state ? "step" : undefined}>
            <b>{state === "Idle" ? "·" : number(daemon.queues[state])}</b>
            {state}
          </li>
        ))}
      </ol>
    </Card>
  )
}

const Parts = ({ daemon }: { readonly daemon: Daemon }): VNode => (
  <div class="columns">
    <Card title="Backends" aside={<small>Each falls back to the next</small>}>
      <ol class="list">
        {DecisionRoute.literals.map((backend) => {
          const [tone, state] = breakers[daemon.breakers.find((each) => each.backend === backend)?.state ?? "closed"]
          return (
            <li class="row">
              <div class="spring">
                <b>{backend}</b>
                <small class="sentence">{Words.backends[backend]}</small>
              </div>
              <Badge tone={tone}>{state}</Badge>
            </li>
          )
        })}
      </ol>
      {daemon.cloud_problem && <Notice tone="warn">{daemon.cloud_problem}</Notice>}
    </Card>
    <Card title="Sources">
      <ul class="list">
        {daemon.sources.map((source) => (
          <li class="row">
            <div class="spring">
              <b>{source.name}</b>
              <small class="sentence">{Standing.ofSource(source)}</small>
            </div>
            <Badge tone={sourceTones[source.state]}>{source.state}</Badge>
          </li>
        ))}
      </ul>
    </Card>
  </div>
)

export const Now = ({ device, isRecording, status: { daemon, paused } }: Shown): VNode => {
  const recent = useQuery(() => (device ? api.dashboard.recent({ query: { device } }) : Effect.succeed([])), [])
  useFiber(following(device, device ? recent.reload : refresh), [daemon?.started_ms])
  return (
    <>
      <Loaded query={recent}>{(decisions) => <Present recent={decisions} />}</Loaded>
      {daemon && !isRecording && (
        <>
          <Pipeline daemon={daemon} paused={paused} />
          <Parts daemon={daemon} />
        </>
      )}
    </>
  )
}
