/** Follows one phone for as long as its link holds: first what was missed, then how it stands, then its log. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { minuteMs } from "../../../schema/Time.ts"
import * as Lines from "../../../src/ingress/Lines.ts"
import * as Adb from "../../android/Adb.ts"
import { envelope, type WireEvent } from "../Envelope.ts"
import { Changes } from "./Changes.ts"
import { rules, statusBar } from "./EventTags.ts"
import * as Logcat from "./Logcat.ts"
import * as NotificationText from "./NotificationText.ts"
import type { Outlet } from "./Outlets.ts"
import * as Probe from "./Probe.ts"
import { Dump } from "./UsageStats.ts"

/** Asking wakes a phone that sleeps. When it wakes by itself, it is asked at once. */
const pollMs = { awake: 30_000, asleep: 300_000 }

/** `logcat` withholds what is dated before its start, so it is started anew when the clock is set by more than this. */
const clockStepMs = 5000

/** An entry dated this soon after a probe came after it. One dated later is from before the clock was set back. */
const soonMs = minuteMs

/** Microseconds give each entry a prefix of its own. */
export const logcat = (api: number, ...options: ReadonlyArray<string>): Adb.Script => {
  const tags = [...rules.keys()].filter((tag) => tag !== statusBar || api < 30)
  return Adb.sh`logcat -b events -v epoch -v uid -v usec ${[...options, "-s", ...tags]}`
}

const linesOf = (texts: ReadonlyArray<Lines.Line>): Array<Logcat.Line> =>
  texts.flatMap((text) => (text === Lines.tooLong ? [] : (Logcat.parse(text) ?? [])))

const timeOf = ({ stamp }: Logcat.Line): number => Logcat.epochMs(stamp)

const usage = (
  serial: string,
  zone: string,
  afterMs: number,
  beforeMs: number
): Effect.Effect<Array<WireEvent>, Adb.AdbError> =>
  Adb.output(serial, Adb.sh`dumpsys usagestats -c`).pipe(
    Effect.map((text) => {
      const dump = new Dump(zone)
      for (const line of text.split("\n")) dump.add(line)
      return dump.events(afterMs, beforeMs)
    }),
    // A phone that cannot give its past is still followed.
    Effect.catchIf(
      ({ reason }) => reason !== "unreachable",
      () => Effect.succeed([])
    )
  )

/** Where the new lines of a log begin. The last one taken is found by its stamp, whatever the clock has done since. */
const placeIn = (log: ReadonlyArray<Logcat.Line>, cursor: string, nowMs: number): { from: number; hasGap: boolean } => {
  const found = log.findLastIndex(({ stamp }) => stamp === cursor)
  if (found !== -1) return { from: found + 1, hasGap: false }
  const atMs = Logcat.epochMs(cursor)
  const from = atMs > nowMs ? 0 : log.findLastIndex((line) => timeOf(line) <= atMs) + 1
  return { from, hasGap: from === 0 }
}

/** `onFollow` runs once the phone has been caught up with. */
export const run = Effect.fnUntraced(function* (serial: string, outlet: Outlet, onFollow: Effect.Effect<void>) {
  const start = yield* Probe.ask(serial, "all")
  const since = (start.atMs / 1000).toFixed(3)
  const phone = new Changes()
  const read = Logcat.reader(phone)
  const addText = NotificationText.reader(serial, start.api)
  let now = start

  type Found = readonly [event: WireEvent, line?: Logcat.Line]
  const eventsIn = (lines: ReadonlyArray<Logcat.Line>): Array<Found> =>
    lines.flatMap((line) => Arr.fromNullishOr(read(line, timeOf(line))).map((event): Found => [event, line]))
  const stateIn = ({ events }: Probe.Probe): Array<Found> => events(phone).map((event) => [event])
  const offer = (found: ReadonlyArray<Found>, origin: { cursor?: string; isHistory?: boolean }): Effect.Effect<void> =>
    outlet.offer(
      found.map(([event, line]) => envelope(event, { tier: "Daemon", id: line?.text, timezone: now.zone })),
      { ...origin, clockOffsetMs: now.clockOffsetMs }
    )
  const teach = (events: ReadonlyArray<WireEvent>): Effect.Effect<void> =>
    offer(
      events.map((event) => [event]),
      { isHistory: true }
    )

  const log = linesOf((yield* Adb.output(serial, logcat(start.api, "-d"))).split("\n"))
  const last = outlet.cursor()
  const { from, hasGap } = last === undefined ? { from: 0, hasGap: false } : placeIn(log, last, start.atMs)
  const to = Math.max(
    from,
    log.findLastIndex((line) => timeOf(line) < start.atMs || timeOf(line) > start.atMs + soonMs) + 1
  )
  const cursor = log[to - 1]?.stamp ?? since
  // What was taken before is read again, so that its repeats are still no changes.
  eventsIn(log.slice(0, from))
  const missed = eventsIn(log.slice(from, to))
  if (last === undefined) {
    const history = yield* usage(serial, start.zone, 0, start.atMs)
    phone.forget()
    // The state goes first, for history is judged by the clock offset that comes with it.
    yield* offer(stateIn(start), {})
    yield* teach(history.length > 0 ? history : missed.map(([event]) => event))
    yield* offer([], { cursor })
  } else {
    const gapEndMs = Math.min(start.atMs, log[0] ? timeOf(log[0]) : Infinity)
    if (hasGap) yield* teach(yield* usage(serial, start.zone, Logcat.epochMs(last), gapEndMs))
    yield* offer([...missed, ...stateIn(start)], { cursor })
  }
  yield* onFollow

  const taken = new Set(log.slice(0, to).map(({ text }) => text))
  const wakes = yield* Queue.sliding<void>(1)

  const follow = Stream.runForEachArray(
    Lines.split(Adb.stream(["-s", serial, "shell", logcat(start.api, "-T", since).text])),
    Effect.fnUntraced(function* (texts) {
      const lines = linesOf(texts).filter(({ text }) => !taken.has(text))
      const found = eventsIn(lines)
      if (found.length === 0) return
      const events = found.map(([event]) => event)
      yield* addText(events)
      yield* offer(found, { cursor: lines.at(-1)?.stamp })
      if (events.some((event) => "ScreenState" in event && event.ScreenState.state === "Interactive"))
        yield* Queue.offer(wakes, undefined)
    })
  )

  const poll = Effect.gen(function* () {
    for (;;) {
      yield* Effect.timeoutOption(Queue.take(wakes), phone.isAsleep ? pollMs.asleep : pollMs.awake)
      const asked = yield* Effect.result(Probe.ask(serial, "status"))
      // A phone that is slow to answer still has its log followed, and one that is gone ends that.
      if (asked._tag === "Failure") continue
      now = asked.success
      if (Math.abs(now.clockOffsetMs - start.clockOffsetMs) > clockStepMs || now.atMs < start.atMs) return
      yield* offer(stateIn(now), {})
    }
  })

  yield* Effect.raceFirst(follow, poll)
})
