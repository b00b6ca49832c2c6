/** What is stored and what left the device, and the means to keep an app private or to forget. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Selection } from "../../schema/Daemon.ts"
import type { StoredApp } from "../../schema/Dashboard.ts"
import { AppId } from "../../schema/Primitives.ts"
import { hourMs } from "../../schema/Time.ts"
import * as Requests from "../../src/explain/Requests.ts"
import * as Standing from "../../src/explain/Standing.ts"
import { moment, some } from "../../src/explain/Text.ts"
import * as Address from "../Address.ts"
import { api } from "../Client.ts"
import { useDeed, useQuery } from "../Hooks.ts"
import { Avatar } from "../parts/Apps.tsx"
import { CloudLog } from "../parts/CloudLog.tsx"
import { Confirm } from "../parts/Confirm.tsx"
import { Badge, Card, Empty, Facts, Loaded, Said } from "../parts/Elements.tsx"
import type { Shown } from "../Shown.ts"

const firstFew = 8
const appsMs = 5000

type Props = Shown & { readonly onForget: (selection: Selection) => void }

const Apps = ({
  isRecording,
  onForget,
  status,
  stored
}: Props & { readonly stored: ReadonlyArray<StoredApp> }): VNode => {
  const { marked, set } = status.private_apps
  const [search, setSearch] = useState("")
  const [isWhole, setWhole] = useState(false)
  const deed = useDeed()
  const seen = new Map(stored.map((each) => [each.app, each]))
  const found = [...new Set([...seen.keys(), ...marked, ...set])].filter((app) =>
    app.toLowerCase().includes(search.toLowerCase())
  )
  // An app can be made private before it is ever seen.
  const apps = Schema.is(AppId)(search) && found.length === 0 ? [search] : found
  const row = (app: AppId): VNode => {
    const [use, isMarked] = [seen.get(app), marked.includes(app)]
    return (
      <li class="row" key={app}>
        <Avatar app={app} />
        <div class="spring">
          <b>{app}</b>
          <small>
            {use
              ? `${some(use.decisions, "decision")}, last on ${moment(use.last_ms).slice(0, 10)}`
              : found.includes(app)
                ? "Not seen lately"
                : "Not seen lately. It must be the exact id, with its letter case."}
          </small>
        </div>
        {set.includes(app) ? (
          <Badge tone="accent">Private by setting</Badge>
        ) : (
          !isRecording && (
            <button
              class="switch"
              role="switch"
              aria-checked={isMarked}
              aria-label={`Private: ${app}`}
              onClick={() => deed.run(api.dashboard.markPrivate({ payload: { app, is_private: !isMarked } }))}
            >
              Private
            </button>
          )
        )}
        {!isRecording && (
          <button class="quiet" aria-label={`Forget ${app}`} onClick={() => onForget({ app })}>
            Forget
          </button>
        )}
      </li>
    )
  }
  return (
    <>
      <small>A window with a private app never goes to the cloud.</small>
      <input
        type="search"
        aria-label="Find an app"
        placeholder="Find an app, or type its id"
        value={search}
        onInput={({ currentTarget }) => setSearch(currentTarget.value.trim())}
      />
      <Said deed={deed} />
      {apps.length === 0 && <Empty title="No app is stored">Type an app's id to keep it private from the start.</Empty>}
      <ul class="list apps">{(isWhole ? apps : apps.slice(0, firstFew)).map(row)}</ul>
      {!isWhole && apps.length > firstFew && <button onClick={() => setWhole(true)}>Show all {apps.length}</button>}
    </>
  )
}

export const Privacy = (shown: Shown): VNode => {
  const { device, isRecording, status } = shown
  const apps = useQuery(
    () => (device ? api.dashboard.apps({ query: { device } }) : Effect.succeed([])),
    [device],
    appsMs
  )
  const [asked, ask] = useState<Selection>()
  const deed = useDeed()
  const forget = (payload: Selection): void =>
    deed.run(
      Effect.map(api.forget({ payload }), (forgotten) => {
        if (payload.all || payload.device) Address.amend({ device: undefined })
        return Requests.ofForgotten(payload, forgotten)
      })
    )
  const last = (hours: number) => (): void => ask({ since_ms: Date.now() - hours * hourMs })
  return (
    <>
      <Card title="What is stored">
        <Facts
          lines={[
            [
              "Kept",
              "Which app was used and when, the length, script and labels of each notification, the state of battery, network and screen, and what was decided."
            ],
            ["Never kept", "Any text, title, contact or file path. Those stop at the air gap."],
            ...(isRecording
              ? []
              : ([
                  ["Size", Standing.ofStore(status.store)],
                  [
                    "Cloud",
                    status.cloud ? Standing.ofCloud(status.cloud) : "No model is configured, so nothing goes to one."
                  ]
                ] as const))
          ]}
        />
        {!isRecording && (
          <div class="row wrap">
            <button onClick={last(1)}>Forget the last hour</button>
            <button onClick={last(24)}>Forget the last day</button>
            {device && <button onClick={() => ask({ device })}>Forget this device</button>}
            <button class="warning" onClick={() => ask({ all: true })}>
              Forget everything
            </button>
          </div>
        )}
      </Card>
      <div class="toast">
        {deed.isBusy && (
          <p class="notice accent" role="status">
            Forgetting, and rewriting the store…
          </p>
        )}
        <Said deed={deed} />
      </div>
      <div class="columns top">
        <Card title="Apps">
          <Loaded query={apps}>{(stored) => <Apps {...shown} stored={stored} onForget={ask} />}</Loaded>
        </Card>
        <CloudLog />
      </div>
      {asked && (
        <Confirm
          question={`Forget ${Requests.ofSelection(asked)}${asked.device ? "" : ", on every device"}?`}
          warning={Requests.warningOf(asked)}
          deed="Forget"
          onAnswer={(isConfirmed) => (ask(undefined), isConfirmed && forget(asked))}
        />
      )}
    </>
  )
}
