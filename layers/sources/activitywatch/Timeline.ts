/** ActivityWatch's events, and the changes that they show. Of an event's data, only the app or the status gets past this module. */
import * as Predicate from "effect/Predicate"
import { idOf } from "../../AppNames.ts"
import { foreground, screen, type WireEvent } from "../Envelope.ts"

export const kinds = ["currentwindow", "afkstatus"] as const
export type Kind = (typeof kinds)[number]

export interface Span {
  readonly kind: Kind
  readonly ms: number
  readonly endMs: number
  /** The app or the status. It is empty where the watcher could not tell. */
  readonly value: string
  /** Android's watcher gives the package beside the app's label. */
  readonly isPackage: boolean
}

/** What is replaced this soon was only passed through. A duration cannot tell: it is 0 for any title that lasts one poll. */
const flickerMs = 500

const instant = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?$/i

const msOf = (timestamp: string): number => {
  const [, day, time, zone = "Z"] = instant.exec(timestamp) ?? []
  return day ? Date.parse(`${day}T${time}${zone}`) : NaN
}

/** Undefined for an event that is not valid. */
export const spanOf = (kind: Kind, event: unknown): Span | undefined => {
  if (!Predicate.isObject(event) || !Predicate.isObject(event.data)) return undefined
  const { app, package: id, status } = event.data
  const ms = Predicate.isString(event.timestamp) ? msOf(event.timestamp) : NaN
  const name = kind === "afkstatus" ? status : id || app
  if (!(ms >= 0) || !Predicate.isString(name)) return undefined
  const isTold = kind === "afkstatus" ? /^(?:not-)?afk$/.test(name) : name.toLowerCase() !== "unknown"
  const seconds = Predicate.isNumber(event.duration) ? Math.max(event.duration, 0) : 0
  return { kind, ms, endMs: ms + seconds * 1000, value: isTold ? name.trim() : "", isPackage: name === id }
}

export const byTime = (a: Span, b: Span): number => a.ms - b.ms || a.endMs - b.endMs

/** Those of one kind that say something, in order. A watcher that restarts can leave an `afk` inside a `not-afk`, which wins. */
export const told = (spans: ReadonlyArray<Span>, kind: Kind): Array<Span> => {
  let activeMs = -Infinity
  return spans
    .filter((span) => span.kind === kind && span.value !== "")
    .sort(byTime)
    .filter(({ endMs, value }) => {
      if (kind === "afkstatus" && value === "afk") return endMs > activeMs
      activeMs = Math.max(activeMs, endMs)
      return true
    })
}

const distinct = (spans: ReadonlyArray<Span>, before?: string): Array<Span> =>
  spans.filter(({ value }, at) => value !== (spans[at - 1]?.value ?? before))

/** Takes what `told` gave, and the value before it. */
export const changes = (spans: ReadonlyArray<Span>, before?: string): Array<Span> =>
  distinct(
    distinct(spans).filter(({ ms }, at, all) => (all[at + 1]?.ms ?? Infinity) - ms >= flickerMs),
    before
  )

export const eventOf = ({ isPackage, kind, ms, value }: Span, appId: (name: string) => string): WireEvent =>
  kind === "afkstatus"
    ? screen(ms, value === "afk" ? "NonInteractive" : "Interactive")
    : foreground(ms, (isPackage ? idOf : appId)(value))

/** A bucket that `aw-sync` copied names its origin in its id, and may have any host name. */
export const originOf = (id: string): string | undefined => /-synced-from-(.+)$/.exec(id)?.[1]
