/** Exports spans, metrics and logs over OTLP/HTTP, as the standard `OTEL_*` variables say. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpClient from "effect/http/HttpClient"
import * as HttpClientError from "effect/http/HttpClientError"
import type * as HttpClientResponse from "effect/http/HttpClientResponse"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as OtlpLogger from "effect/observability/OtlpLogger"
import * as OtlpMetrics from "effect/observability/OtlpMetrics"
import * as OtlpSerialization from "effect/observability/OtlpSerialization"
import * as OtlpTracer from "effect/observability/OtlpTracer"
import * as References from "effect/References"
import * as Tracer from "effect/Tracer"
import { SettingsError } from "../../src/Settings.ts"
import { Exported } from "../../src/telemetry/Metrics.ts"
import { Tracing } from "../../src/telemetry/Spans.ts"
import * as Finding from "../Finding.ts"
import * as Variables from "./Variables.ts"

const signals = { TRACES: OtlpTracer, METRICS: OtlpMetrics, LOGS: OtlpLogger }

/** With no sampler named, a person's every firing is traced, and a backlog or a crowd costs little. */
const firingsPerSec = 20
const flushMs = 600
const checkMs = 3000

const defaultEndpoint = "http://localhost:4318"

const invalid = (why: string): Effect.Effect<never, SettingsError> =>
  Effect.fail(new SettingsError({ message: `Invalid OTEL_* variable: ${why}` }))

/** Hears of each export. */
type Listener = (url: string, isReached: boolean, why: string) => void

/** OTLP lets a 503 say how long to wait, which the exporters heed only in a 429. */
const throttling = (response: HttpClientResponse.HttpClientResponse): HttpClientResponse.HttpClientResponse =>
  response.status === 503 && response.headers["retry-after"]
    ? Object.create(response, { status: { value: 429 } })
    : response

/** The exporters retry and drop for themselves. This bounds each request, and says once that the collector is gone. */
const client = (timeoutMs: number, hear?: Listener): Layer.Layer<HttpClient.HttpClient> =>
  Effect.gen(function* () {
    // The exporters are built with their logging off, which must not silence this.
    const logging = Context.add(yield* Effect.context<never>(), References.MinimumLogLevel, "Info")
    let wasReached = true
    const tell = (url: string, isReached: boolean, why: string): Effect.Effect<void> =>
      Effect.suspend(() => {
        hear?.(url, isReached, why)
        if (isReached === wasReached) return Effect.void
        wasReached = isReached
        const path = new URL(url).pathname
        return isReached
          ? Effect.logInfo(`Telemetry for ${path} is exported again`)
          : Effect.logWarning(`Telemetry for ${path} is being dropped: the collector ${why}`)
      }).pipe(Effect.provideContext(logging))
    return HttpClient.transform(yield* HttpClient.HttpClient, (response, request) =>
      response.pipe(
        Effect.timeoutOrElse({
          duration: timeoutMs,
          orElse: () =>
            Effect.fail(
              new HttpClientError.HttpClientError({ reason: new HttpClientError.TransportError({ request }) })
            )
        }),
        Effect.tap(({ status }) => tell(request.url, status < 300, `answers HTTP ${status}`)),
        Effect.map(throttling),
        Effect.tapError(() => tell(request.url, false, "does not answer"))
      )
    )
  }).pipe(Layer.effect(HttpClient.HttpClient), Layer.provide(NodeHttpClient.layerNodeHttp))

/** Only firings are traced: the tracer is not made the program's, whose every query and request would be a span. */
export const layer = (
  given: Variables.Variables,
  version: string,
  hear?: Listener
): Layer.Layer<never, SettingsError> =>
  Effect.gen(function* () {
    const env = yield* Variables.sound(given, version)
    const exporters = yield* Effect.forEach(Object.entries(signals), ([signal, exporter]) => {
      const own = (name: string): string => `OTEL_EXPORTER_OTLP_${signal}_${name}`
      const option = (name: string): string | undefined => env[own(name)] ?? env[`OTEL_EXPORTER_OTLP_${name}`]
      const named = env[`OTEL_${signal}_EXPORTER`]
      const endpoint = option("ENDPOINT") ?? (named && defaultEndpoint)
      if (!endpoint || !(named ?? "otlp").includes("otlp")) return Effect.succeed(Layer.empty)
      if (option("PROTOCOL") === "grpc")
        return invalid("the protocol grpc is not supported; use http/protobuf or http/json")
      if (!/^https?:$/.test(URL.parse(endpoint)?.protocol ?? ""))
        return invalid(`the endpoint must be a URL such as ${defaultEndpoint}`)
      // Effect's exporters take the timeout as the time to flush in.
      const variables = {
        [`OTEL_${signal}_EXPORTER`]: "otlp",
        OTEL_EXPORTER_OTLP_ENDPOINT: defaultEndpoint,
        ...env,
        [own("TIMEOUT")]: `${hear ? checkMs : flushMs}`
      }
      return Effect.succeed(
        Layer.provide(exporter.layerFromConfig(), [
          option("PROTOCOL") === "http/json" ? OtlpSerialization.layerJson : OtlpSerialization.layerProtobuf,
          ConfigProvider.layer(ConfigProvider.fromEnv({ env: variables })),
          client(Number(option("TIMEOUT")) || Infinity, hear)
        ])
      )
    })
    const built = yield* Layer.build(Layer.mergeAll(Layer.empty, ...exporters)).pipe(
      Effect.provideService(References.MinimumLogLevel, "None")
    )
    const tracer = Context.getOrUndefined(built, Tracer.Tracer)
    const tracing =
      tracer && tracer !== Tracer.nativeTracer
        ? { tracer, firingsPerSec: env.OTEL_TRACES_SAMPLER ? Infinity : firingsPerSec }
        : null
    return Context.pick(Logger.CurrentLoggers)(built).pipe(Context.add(Tracing, tracing), Context.add(Exported, true))
  }).pipe(Layer.effectContext)

/** Exports one span and one line of log, and says how the collector took them. */
export const check = (env: Variables.Variables, version: string): Effect.Effect<Finding.Finding> => {
  const answers = new Map<string, string | null>()
  const remedy = "Check OTEL_EXPORTER_OTLP_ENDPOINT: it must be a collector's OTLP/HTTP port, usually 4318."
  return Effect.gen(function* () {
    const tracer = (yield* Tracing)?.tracer ?? Tracer.nativeTracer
    yield* Effect.logInfo("dipecs doctor").pipe(Effect.withSpan("doctor"), Effect.withTracer(tracer))
  }).pipe(
    Effect.provideService(References.MinimumLogLevel, "Info"),
    Effect.provide(
      layer({ ...env, OTEL_TRACES_SAMPLER: "always_on" }, version, (url, isReached, why) =>
        answers.set(url, isReached ? null : why)
      )
    ),
    Effect.provide(Logger.layer([])),
    Effect.match({
      onFailure: ({ message }) => Finding.broken("telemetry", message),
      onSuccess: () => {
        const [url, why] = [...answers].find(([, fault]) => fault !== null) ?? []
        if (!url && answers.size > 0) return Finding.works("telemetry", "the collector took a test export")
        const at = url ? ` at ${new URL(url).host}${new URL(url).pathname}` : ""
        return Finding.broken("telemetry", `the collector ${why ?? "does not answer"}${at}`, remedy)
      }
    })
  )
}
