/** The part of ActivityWatch's REST API that both its servers, in Python and in Rust, answer alike. */
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { hostname } from "node:os"
import { isLoopback } from "../../../schema/Loopback.ts"
import { maybe } from "../../../schema/Primitives.ts"
import * as Timeline from "./Timeline.ts"

export interface Server {
  /** Without a slash at its end, or credentials. */
  readonly url: string
  readonly isLoopback: boolean
}

export interface Bucket {
  readonly id: string
  readonly kind: Timeline.Kind
}

/** Its message never quotes an answer. */
class ServerError extends Schema.TaggedError<ServerError>()("ServerError", {
  message: Schema.String,
  remedy: Schema.String,
  isAbsent: Schema.Boolean
}) {}

type Answer<A> = Effect.Effect<A, ServerError, HttpClient.HttpClient>

const maxMebibytes = 32
const timeoutMs = 20_000

export const at = (address: string): Server | undefined => {
  const url = URL.parse(address.includes("://") ? address : `http://${address}`)
  if (url === null || !/^https?:$/.test(url.protocol)) return undefined
  return {
    url: url.origin + url.pathname.replace(/(?:\/api(?:\/0)?)?\/*$/, ""),
    isLoopback: isLoopback(url)
  }
}

export const absent = ({ url }: Server): ServerError =>
  new ServerError({
    message: `no ActivityWatch answers at ${url}`,
    remedy: "Install ActivityWatch (activitywatch.net) and start it, or name its address: --source activitywatch:URL.",
    isAbsent: true
  })

const remedies: Readonly<Record<number, string>> = {
  400: "Name it as 127.0.0.1 or localhost: it checks the Host header.",
  401: "Set ACTIVITYWATCH_API_KEY to the api_key in its config.toml."
}

const getter = <A>(schema: Schema.Codec<A, unknown>): ((server: Server, path: string) => Answer<A>) => {
  const decode = Schema.decodeEffect(Schema.fromJsonString(schema))
  return (server, path) => {
    const wrong = (what: string, remedy: string = "Check that this is ActivityWatch's address."): ServerError =>
      new ServerError({ message: `${server.url} answers ${what}`, remedy, isAbsent: false })
    return Effect.gen(function* () {
      const key = process.env.ACTIVITYWATCH_API_KEY
      const { status, stream } = yield* HttpClient.withScope(yield* HttpClient.HttpClient).get(
        `${server.url}/api/0/${path}`,
        { headers: key ? { authorization: `Bearer ${key}` } : {} }
      )
      if (status !== 200) return yield* wrong(`with status ${status}`, remedies[status])
      let room = maxMebibytes * 2 ** 20
      const chunks = yield* Stream.runCollect(Stream.takeWhile(stream, (chunk) => (room -= chunk.length) >= 0))
      if (room < 0) return yield* wrong(`with over ${maxMebibytes} MiB`)
      return yield* Effect.mapError(decode(Buffer.concat(chunks).toString()), () => wrong("unlike ActivityWatch"))
    }).pipe(
      Effect.scoped,
      Effect.timeout(timeoutMs),
      Effect.mapError((error) => (error._tag === "ServerError" ? error : absent(server))),
      Effect.withTracerEnabled(false),
      Effect.provideService(HttpClient.TracerPropagationEnabled, false)
    )
  }
}

const getInfo = getter(Schema.Struct({ hostname: Schema.String }))
const getBuckets = getter(
  Schema.Record(Schema.String, Schema.Struct({ type: maybe(Schema.String), hostname: maybe(Schema.String) }))
)
const getEvents = getter(Schema.Array(Schema.Unknown))

/** macOS changes a host name's domain with the network. */
const machineOf = (host: string): string => host.toLowerCase().replace(/\..*/, "")

/** Those of this machine on loopback, and otherwise of the server's own. Android's name no host. */
export const buckets: (server: Server) => Answer<Array<Bucket>> = Effect.fnUntraced(function* (server) {
  const all = Object.entries(yield* getBuckets(server, "buckets/")).flatMap(([id, bucket]) => {
    const kind = Timeline.kinds.find((each) => each === bucket.type)
    return kind && !Timeline.originOf(id) ? [{ id, kind, machine: machineOf(bucket.hostname ?? "") }] : []
  })
  const own = server.isLoopback ? hostname() : (yield* getInfo(server, "info")).hostname
  const machines = server.isLoopback ? [machineOf(own)] : [machineOf(own), "unknown"]
  const chosen = machines.find((each) => all.some(({ machine }) => machine === each))
  return all.filter(({ machine }) => machine === chosen)
})

/** A range gives the events that overlap it, cut to fit. A `limit` keeps the newest. Half a character in an id cannot be sent. */
export const spans = (server: Server, { id, kind }: Bucket, query: string): Answer<Array<Timeline.Span>> =>
  Effect.map(getEvents(server, `buckets/${encodeURIComponent(Buffer.from(id).toString())}/events?${query}`), (events) =>
    events.flatMap((event) => Timeline.spanOf(kind, event) ?? [])
  )
