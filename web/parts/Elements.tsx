/** The small pieces that every view is made of. */
import type { ComponentChildren, VNode } from "preact"
import { inWords, isUnreachable } from "../Client.ts"
import type { Deed, Query } from "../Hooks.ts"

export type Tone = "good" | "warn" | "bad" | "accent" | "plain"

type With<Props = object> = Readonly<Props & { children?: ComponentChildren }>

export const Icon = ({ path }: { readonly path: string }): VNode => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={path} />
  </svg>
)

export const Badge = ({ children, tone }: With<{ tone: Tone }>): VNode => (
  <span class={`badge ${tone}`}>{children}</span>
)

export const Notice = ({ children, tone }: With<{ tone: Tone }>): VNode => (
  <p class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    {children}
  </p>
)

export const Said = ({ deed: { said } }: { readonly deed: Deed }): VNode | null =>
  said ? <Notice tone={said.isFailure ? "bad" : "good"}>{said.text}</Notice> : null

export const Card = ({ aside, children, title }: With<{ title: string; aside?: ComponentChildren }>): VNode => (
  <section class="card">
    <header>
      <h2>{title}</h2>
      {aside}
    </header>
    {children}
  </section>
)

export const Empty = ({ children, title }: With<{ title: string }>): VNode => (
  <div class="empty">
    <b>{title}</b>
    <p>{children}</p>
  </div>
)

export const NothingYet = (): VNode => (
  <Empty title="Nothing has been seen yet">
    Switch between a few apps. If nothing comes, <code>dipecs doctor</code> says what is missing.
  </Empty>
)

export const Facts = ({ lines }: { readonly lines: ReadonlyArray<readonly [string, ComponentChildren]> }): VNode => (
  <dl class="facts">
    {lines.map(([label, value]) => (
      <>
        <dt>{label}</dt>
        <dd>{value}</dd>
      </>
    ))}
  </dl>
)

export const Stat = ({ children, label, value }: With<{ label: string; value: string }>): VNode => (
  <section class="card stat">
    <h2>{label}</h2>
    <b>{value}</b>
    <p>{children}</p>
  </section>
)

/** Text that another program wrote, such as JSON. */
export const Verbatim = ({ text }: { readonly text: string }): VNode => <pre tabIndex={0}>{text}</pre>

export const Choice = <A,>(props: {
  readonly label: string
  readonly options: ReadonlyArray<readonly [string, A]>
  readonly value: A
  readonly onChoose: (value: A) => void
}): VNode => (
  <div class="choice" role="group" aria-label={props.label}>
    {props.options.map(([text, value]) => (
      <button aria-pressed={value === props.value} onClick={() => props.onChoose(value)}>
        {text}
      </button>
    ))}
  </div>
)

/** That the daemon is gone is said once, by the frame. */
export const Loaded = <A,>(props: {
  readonly query: Query<A>
  readonly children: (data: A) => ComponentChildren
}): VNode => {
  const { data, failure, isLoading } = props.query
  if (failure && !isUnreachable(failure)) return <Notice tone="bad">{inWords(failure)}</Notice>
  return (
    <div class="loaded" aria-busy={isLoading}>
      {data === undefined ? (
        <p class="loading">{failure ? "Waiting for the daemon…" : "Loading…"}</p>
      ) : (
        props.children(data)
      )}
    </div>
  )
}
