/** The frame around the views: navigation, the device, and how the connection stands. */
import * as Schema from "effect/Schema"
import type { VNode } from "preact"
import { useEffect, useRef } from "preact/hooks"
import { DeviceId } from "../schema/Primitives.ts"
import * as Standing from "../src/explain/Standing.ts"
import * as Address from "./Address.ts"
import { api, isUnreachable, token } from "./Client.ts"
import { refresh, useChange, useEvents, useQuery } from "./Hooks.ts"
import { DevicePicker } from "./parts/DevicePicker.tsx"
import { Badge, Icon, Loaded, Notice } from "./parts/Elements.tsx"
import { signOut } from "./Session.ts"
import { Benefit } from "./views/Benefit.tsx"
import { Capabilities } from "./views/Capabilities.tsx"
import { DecisionView } from "./views/Decision.tsx"
import { Now } from "./views/Now.tsx"
import { Privacy } from "./views/Privacy.tsx"
import { SignIn } from "./views/SignIn.tsx"
import { TimelineView } from "./views/Timeline.tsx"

// oxfmt-ignore
const views = [
  { name: "now", title: "Now", View: Now, icon: "M3 12h4l3-8 4 16 3-8h4" },
  { name: "timeline", title: "Timeline", View: TimelineView, icon: "M4 6h9M9 12h11M6 18h8" },
  { name: "decision", title: "Decision", View: DecisionView, icon: "M12 21v-8L5 5m7 8 7-8M5 10V5h5m4 0h5v5" },
  { name: "benefit", title: "Benefit", View: Benefit, icon: "m3 17 6-6 4 4 8-8m-6 0h6v6" },
  { name: "privacy", title: "Privacy", View: Privacy, icon: "M12 3 5 6v6c0 4 3 7.5 7 9 4-1.5 7-5 7-9V6z" },
  { name: "capabilities", title: "Capabilities", View: Capabilities, icon: "M9 3v5m6-5v5M6 8h12v4a6 6 0 0 1-12 0zm6 10v3" }
] as const

const statusMs = 2000
const overviewMs = 10_000

const Frame = ({ address }: { readonly address: Address.Address }): VNode => {
  const status = useQuery(() => api.status(), [], statusMs)
  const overview = useQuery(() => api.dashboard.overview({ query: {} }), [], overviewMs)
  const { name, title, View } = views.find((view) => view.name === address.view) ?? views[0]
  const named = Schema.is(DeviceId)(address.params.device) ? address.params.device : undefined
  const device = named ?? overview.data?.device ?? null
  const recording = overview.data?.recording
  const isCutOff = status.failure !== undefined && isUnreachable(status.failure)
  const { daemon, paused } = status.data ?? {}
  const waiting = daemon?.queues.Evaluating ?? 0
  const heading = useRef<HTMLHeadingElement>(null)

  useChange(isCutOff ? undefined : daemon?.started_ms, refresh)
  useChange(status.data?.store.newest_ms === null, overview.reload)
  useChange(`${name}/${address.id}`, () => (scrollTo(0, 0), heading.current?.focus({ preventScroll: true })))
  useEffect(() => void (document.title = `${title} · dipecs`), [title])
  // Among many devices, the last to decide changes all the time.
  useEffect(() => void (device && !named && Address.amend({ device })), [overview.data])

  return (
    <div class="frame">
      <nav aria-label="Views">
        <span class="brand">
          <img src="icon.svg" alt="" width={26} height={26} /> dipecs
        </span>
        {views.map((view) => (
          <a href={Address.to(view.name)} aria-current={view.name === name ? "page" : undefined}>
            <Icon path={view.icon} />
            {view.title}
            {view.name === "capabilities" && waiting > 0 && <b class="count">{waiting}</b>}
          </a>
        ))}
      </nav>
      <main>
        <header>
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {isCutOff ? (
            <Badge tone="bad">Disconnected</Badge>
          ) : recording ? (
            <Badge tone="accent">Recording</Badge>
          ) : (
            daemon && <Badge tone={paused ? "warn" : "good"}>{paused ? "Paused" : "Live"}</Badge>
          )}
          <span class="spring" />
          {device && overview.data && <DevicePicker device={device} first={overview.data.devices} />}
          <button class="quiet" onClick={() => signOut()}>
            Sign out
          </button>
        </header>
        {isCutOff ? (
          <Notice tone="bad">
            The daemon does not answer. Start it with <code>dipecs {recording ? "replay FILE --serve" : "run"}</code>
            {recording ? ", which gives a new link." : ", and this page carries on by itself."}
          </Notice>
        ) : recording ? (
          <Notice tone="accent">
            This is the recording <b>{recording}</b>. Every action was simulated, and nothing is kept.
          </Notice>
        ) : (
          paused && <Notice tone="warn">While it is paused, {Standing.paused}. It still learns.</Notice>
        )}
        {daemon?.store_failure && (
          <Notice tone="bad">The store is failing: {Standing.ofStoreFailure(daemon.store_failure)}</Notice>
        )}
        <Loaded query={overview}>
          {() => (
            <Loaded query={status}>
              {(now) => (
                <View
                  key={View === Privacy ? name : device}
                  address={address}
                  status={now}
                  device={device}
                  isRecording={Boolean(recording)}
                />
              )}
            </Loaded>
          )}
        </Loaded>
      </main>
    </div>
  )
}

export const App = (): VNode => {
  useEvents("hashchange", "storage")
  return token() === null ? <SignIn /> : <Frame address={Address.current()} />
}
