/** The focus and the user's presence, from an ActivityWatch server. It cannot push, so it is polled. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hostname } from "node:os"
import { hostDevice, localDevice } from "../../../schema/Primitives.ts"
import { minuteMs } from "../../../schema/Time.ts"
import * as Live from "../../../src/live/Live.ts"
import { idOf } from "../../AppNames.ts"
import * as Finding from "../../Finding.ts"
import { Desktop } from "../../host/Desktop.ts"
import { envelope, localZone } from "../Envelope.ts"
import { Inlet, type Source, SourceError } from "../Source.ts"
import { Place } from "./Place.ts"
import * as Server from "./Server.ts"
import * as Timeline from "./Timeline.ts"

const defaultUrl = "http://127.0.0.1:5600"
const pollMs = { present: 2000, away: 6000, mostWhileWaiting: 30_000, buckets: minuteMs }
const checkMs = 1800
const recentMs = minuteMs

const isWindows = ({ kind }: { readonly kind: Timeline.Kind }): boolean => kind === "currentwindow"

const watch = Effect.fnUntraced(function* (server: Server.Server) {
  const inlet = yield* Inlet
  const desktop = yield* Desktop
  const read = yield* inlet.reader()
  const place = new Place(inlet.cursor(), yield* Clock.currentTimeMillis)
  let listed = { buckets: new Array<Server.Bucket>(), atMs: -Infinity }
  let polls = 0

  const rowsOf = (changes: ReadonlyArray<Timeline.Span>, sinceMs: number): Array<object> => {
    if (!server.isLoopback) return changes.map((span) => envelope(Timeline.eventOf(span, idOf)))
    const apps = changes.length > 0 ? desktop.apps() : undefined
    return changes.map((span) =>
      envelope(
        Timeline.eventOf(span, (name) => (apps && span.endMs < sinceMs ? apps.named(name) : desktop.focused({ name }))),
        { timezone: localZone(span.ms) }
      )
    )
  }

  /** Returns what it waits for, if anything. */
  const catchUp = Effect.gen(function* () {
    const nowMs = yield* Clock.currentTimeMillis
    if (Math.abs(nowMs - listed.atMs) > pollMs.buckets) listed = { buckets: yield* Server.buckets(server), atMs: nowMs }
    if (!listed.buckets.some(isWindows)) return `a window watcher to report to ActivityWatch at ${server.url}`
    for (;;) {
      const slice = place.next(nowMs)
      // Leaving is reported minutes late anyway, so only the return is worth asking for each time.
      const asksAll = !slice.isLast || place.isAway || polls++ % 5 === 0
      const spans = yield* Effect.forEach(asksAll ? listed.buckets : listed.buckets.filter(isWindows), (bucket) =>
        Server.spans(server, bucket, place.query(bucket.kind, slice))
      )
      const rows = rowsOf(place.take(slice, spans.flat()), slice.isLast ? nowMs - recentMs : Infinity)
      if (rows.length > 0 || slice.isHistory) {
        const batch = read(rows, server.isLoopback ? hostDevice : localDevice)
        yield* Live.insist(inlet.offer(batch, { cursor: place.cursor, isHistory: slice.isHistory }))
      }
      if (slice.isLast) return null
    }
  })

  for (let waitMs = 0; ;) {
    const awaited = yield* Effect.catch(catchUp, ({ isAbsent, message, remedy }) =>
      isAbsent
        ? Effect.succeed(`ActivityWatch at ${server.url}`)
        : Effect.fail(new SourceError({ message: `${message}. ${remedy}` }))
    )
    yield* inlet.waitFor(awaited)
    if (awaited) listed.atMs = -Infinity
    waitMs = awaited ? Math.min(2 * waitMs || pollMs.present, pollMs.mostWhileWaiting) : 0
    yield* Effect.sleep(waitMs || (place.isAway ? pollMs.away : pollMs.present))
  }
})

const look = Effect.fnUntraced(function* (server: Server.Server) {
  const buckets = (yield* Server.buckets(server)).filter(isWindows)
  const spans = (yield* Effect.forEach(buckets, (bucket) => Server.spans(server, bucket, "limit=10"))).flat()
  const newestMs = spans.reduce((ms, { endMs }) => Math.max(ms, endMs), 0)
  const namedMs = spans.reduce((ms, { endMs, value }) => (value ? Math.max(ms, endMs) : ms), 0)
  const name = `ActivityWatch at ${server.url}`
  if (namedMs > (yield* Clock.currentTimeMillis) - 10 * recentMs) return Finding.works("focus", `from ${name}`)
  const { WAYLAND_DISPLAY, XDG_SESSION_TYPE } = process.env
  return Finding.broken(
    "focus",
    newestMs > namedMs
      ? `${name} sees only "unknown" windows`
      : `${name} has no recent window of ${server.isLoopback ? hostname() : "its own machine"}`,
    server.isLoopback && (WAYLAND_DISPLAY || XDG_SESSION_TYPE === "wayland")
      ? "On Wayland it needs a Wayland watcher, such as awatcher, in place of aw-watcher-window."
      : "Start its window watcher, aw-watcher-window."
  )
})

const check = (server: Server.Server): Effect.Effect<Finding.Finding> =>
  look(server).pipe(
    Effect.timeoutOrElse({ duration: checkMs, orElse: () => Effect.fail(Server.absent(server)) }),
    Effect.catch(({ isAbsent, message, remedy }) =>
      Effect.succeed((isAbsent ? Finding.missing : Finding.broken)("focus", message, remedy))
    ),
    Effect.provide(NodeHttpClient.layerNodeHttp)
  )

const noUrl = {
  detail: "ActivityWatch's address is no http or https URL",
  remedy: `Write it as activitywatch:${defaultUrl}.`
}

export const source = (url?: string): Source => {
  const server = Server.at(url || defaultUrl)
  return {
    name: server === undefined || server.url === defaultUrl ? "activitywatch" : `activitywatch:${server.url}`,
    speaksFor: server?.isLoopback ? "host" : undefined,
    run: server
      ? Effect.provide(watch(server), NodeHttpClient.layerNodeHttp)
      : Effect.fail(new SourceError({ message: `${noUrl.detail}. ${noUrl.remedy}` })),
    check: Effect.all([server ? check(server) : Effect.succeed(Finding.broken("focus", noUrl.detail, noUrl.remedy))])
  }
}
