/** The `activitywatch` format: an export, with one device for each host. It is one JSON value with the newest event first, so it is read whole. */
import * as Effect from "effect/Effect"
import * as Iterable from "effect/Iterable"
import * as Predicate from "effect/Predicate"
import * as Stream from "effect/Stream"
import { localDevice } from "../../../schema/Primitives.ts"
import { append } from "../../../src/live/Round.ts"
import { idOf } from "../../AppNames.ts"
import { deviceOf, envelope, screen } from "../Envelope.ts"
import { type Format, FormatError, type Options } from "../formats/Format.ts"
import * as Whole from "../formats/Whole.ts"
import * as Timeline from "./Timeline.ts"

const maxMebibytes = 400

/** What a byte of an export without its titles takes of the heap, as text, as JSON and as events. */
const swelling = 3

const refuse = (message: string): FormatError => new FormatError({ message })

const tooLarge = refuse(
  `an export can have ${maxMebibytes} MiB. Export the window bucket alone, or use --source activitywatch, which reads the last 30 days from the server.`
)

/** Ingress rejects it, so that it is counted as in any recording. */
const faulty = envelope(screen(NaN, "Interactive"))

const titles = /("(?:title|url)":) ?"[^"\\]*(?:\\.[^"\\]*)*"/g

/** They are most of an export's memory. One that a chunk's end cuts stays until its event is read. */
const withoutTitles = (chunk: Uint8Array): Uint8Array =>
  Buffer.from(Buffer.from(chunk).toString("latin1").replace(titles, '$1""'), "latin1")

/** The API's bare list of events does not say what bucket it is from. */
const typeOf = (events: ReadonlyArray<unknown>): Timeline.Kind | undefined =>
  Timeline.kinds.find((kind) => events.some((event) => Timeline.spanOf(kind, event)))

/** From `{buckets}`, the buckets alone, one bucket, or its events alone. */
const bucketsOf = (json: unknown): Array<readonly [id: string, bucket: unknown]> => {
  if (Predicate.hasProperty(json, "events")) return [["", json]]
  if (Array.isArray(json) && !json.some(Predicate.hasProperty("events")))
    return [["", { type: typeOf(json), events: json }]]
  const buckets = Predicate.hasProperty(json, "buckets") ? json.buckets : json
  return Predicate.isObjectOrArray(buckets) ? Object.entries(buckets) : []
}

const rowsOf = (json: unknown, { appId = idOf, onNote, onUser }: Options): Stream.Stream<object, FormatError> => {
  const hosts = new Map<string, Array<Timeline.Span>>()
  let faults = 0
  for (const [key, bucket] of bucketsOf(json)) {
    if (!Predicate.isObject(bucket) || !Array.isArray(bucket.events)) continue
    const kind = Timeline.kinds.find((each) => each === bucket.type)
    if (kind === undefined) continue
    const [id = key, host] = [bucket.id, bucket.hostname].map((each) => (Predicate.isString(each) ? each : undefined))
    const spans = bucket.events.flatMap((event) => Timeline.spanOf(kind, event) ?? [])
    faults += bucket.events.length - spans.length
    append(hosts, (host !== "unknown" && host) || (Timeline.originOf(id) ?? localDevice), spans)
  }
  const changes = [...hosts].flatMap(([host, spans]) => {
    const device = deviceOf(host)
    onUser?.(device, host)
    return Timeline.kinds
      .flatMap((kind) => Timeline.changes(Timeline.told(spans, kind)))
      .sort(Timeline.byTime)
      .map((span) => ({ span, device }))
  })
  if (changes.length === 0)
    return Stream.fail(
      refuse("it has no window or afk event that says anything. Export all of ActivityWatch's buckets.")
    )
  onNote?.(`Hosts: ${[...hosts.keys()].map(deviceOf).join(", ")}`)
  return Stream.fromIteratorSucceed(changes.values(), 512).pipe(
    Stream.map(({ device, span }) => envelope(Timeline.eventOf(span, appId), { device })),
    Stream.concat(Stream.fromIterable(Iterable.take(Iterable.forever([faulty]), faults), { chunkSize: 512 }))
  )
}

export const read: Format = (bytes, options) =>
  Stream.unwrap(
    Effect.gen(function* () {
      let size = 0
      const whole = yield* Whole.read(
        Stream.map(bytes, (chunk) => ((size += chunk.length), withoutTitles(chunk))),
        (kept) =>
          size > maxMebibytes * 2 ** 20 ? tooLarge : kept * swelling > Whole.heapBytes ? Whole.pastHeap : undefined
      )
      const json = yield* Effect.try({
        try: (): unknown => JSON.parse(new TextDecoder().decode(whole)),
        // The parser's message may quote a title.
        catch: () => refuse("it is not one whole JSON value in UTF-8. If it was cut short, export it again.")
      })
      return rowsOf(json, options)
    })
  )
