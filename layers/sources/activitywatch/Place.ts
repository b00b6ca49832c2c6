/**
 * How far a server has been read. It goes by when events start, which heartbeats leave alone, and
 * for each kind apart, because an `afk` is written minutes after its start.
 */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { minuteMs } from "../../../schema/Time.ts"
import * as Timeline from "./Timeline.ts"

const historyMs = 30 * 24 * 60 * minuteMs

/** A server pages from the newest event only, so a backlog is read in slices of time. */
const sliceMs = 6 * 60 * minuteMs

/** Nothing is written later than this after its start. */
const settledMs = 60 * minuteMs

/** It holds no app, so `forget` has nothing to take out of it. Up to `history`, events are taught. */
const Cursor = Schema.fromJsonString(
  Schema.Struct({ currentwindow: Schema.Int, afkstatus: Schema.Int, history: Schema.Int })
)

interface Slice {
  readonly endMs: number
  readonly isHistory: boolean
  /** Whether it reaches the present. */
  readonly isLast: boolean
}

export class Place {
  readonly #ms: Record<Timeline.Kind | "history", number>
  #values: Partial<Record<Timeline.Kind, string>> = {}
  /** Nothing is dated before this, so that a late event does not set the device's clock back. */
  #floorMs = 0

  constructor(cursor: string | null, nowMs: number) {
    this.#ms = Option.getOrElse(Schema.decodeUnknownOption(Cursor)(cursor), () => ({
      currentwindow: nowMs - historyMs,
      afkstatus: nowMs - historyMs,
      history: nowMs
    }))
  }

  get cursor(): string {
    return JSON.stringify(this.#ms)
  }

  get isAway(): boolean {
    return this.#values.afkstatus === "afk"
  }

  next(nowMs: number): Slice {
    // The clock was set back.
    for (const key of [...Timeline.kinds, "history"] as const)
      if (this.#ms[key] > nowMs + minuteMs) [this.#ms[key], this.#floorMs] = [nowMs, 0]
    const { afkstatus, currentwindow, history } = this.#ms
    const fromMs = Math.min(afkstatus, currentwindow)
    if (fromMs < history) return { endMs: Math.min(fromMs + sliceMs, history), isHistory: true, isLast: false }
    const isLast = fromMs + sliceMs > nowMs - settledMs
    return { endMs: isLast ? nowMs + minuteMs : fromMs + sliceMs, isHistory: false, isLast }
  }

  /** It begins early, so that an event which the server cuts to fit is not taken for a new one. */
  query(kind: Timeline.Kind, { endMs }: Slice): string {
    const startMs = Math.min(this.#ms[kind], endMs) - 1000
    return `start=${new Date(startMs).toISOString()}&end=${new Date(endMs).toISOString()}`
  }

  /** Moves past a slice, and returns what changed in it. */
  take(slice: Slice, spans: ReadonlyArray<Timeline.Span>): Array<Timeline.Span> {
    const within = spans.filter(({ ms }) => ms <= slice.endMs)
    const changes = Timeline.kinds.flatMap((kind) => this.#takeKind(kind, slice, within)).sort(Timeline.byTime)
    const dated = changes.map((span) => ({ ...span, ms: Math.max(span.ms, this.#floorMs) }))
    this.#floorMs = dated.at(-1)?.ms ?? this.#floorMs
    // History does not tell a device how it stands, so the next slice says that again.
    if (slice.isHistory && slice.endMs === this.#ms.history)
      [this.#values, this.#floorMs] = [{ currentwindow: "", afkstatus: "not-afk" }, slice.endMs]
    return dated
  }

  #takeKind(kind: Timeline.Kind, { endMs, isLast }: Slice, spans: ReadonlyArray<Timeline.Span>): Array<Timeline.Span> {
    const doneMs = this.#ms[kind]
    const told = Timeline.told(spans, kind)
    const standing = told.findLastIndex(({ ms }) => ms <= doneMs)
    const fresh = told.slice(standing + 1)
    const before = this.#values[kind] ?? told[standing]?.value
    // The standing one is a change too if it was written after its time was read.
    const changes = Timeline.changes([...told.slice(standing, standing + 1), ...fresh], before)
    this.#values[kind] = changes.at(-1)?.value ?? before
    this.#ms[kind] = spans.reduce(
      (ms, span) => (span.kind === kind ? Math.max(ms, span.ms) : ms),
      isLast ? doneMs : Math.max(doneMs, endMs)
    )
    return changes
  }
}
