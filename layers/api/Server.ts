/** Serves the API on loopback. */
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as OpenApi from "effect/http-api/OpenApi"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServer from "effect/http/HttpServer"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Layer from "effect/Layer"
import * as PrometheusMetrics from "effect/observability/PrometheusMetrics"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import { createServer } from "node:http"
import { Api, Caller } from "../../schema/Api.ts"
import { defaultPort } from "../../schema/Config.ts"
import { prometheusName } from "../../src/telemetry/Metrics.ts"
import { Daemon } from "../daemon/Daemon.ts"
import * as Records from "../store/Records.ts"
import { from } from "../store/StoreError.ts"
import type { Tokens } from "../store/Tokens.ts"
import * as Bodies from "./Bodies.ts"
import * as Dashboard from "./Dashboard.ts"
import * as Guard from "./Guard.ts"
import * as Operations from "./Operations.ts"
import * as Uploads from "./Uploads.ts"

class ListenError extends Schema.TaggedError<ListenError>()("ListenError", { message: Schema.String }) {}

const host = "127.0.0.1"
const maxConnections = 1024
const keepAliveMs = 15_000

// Records are sent as the JSON that they are stored as: encoding them again would only cost time.
const guarded = HttpApiBuilder.group(
  Api,
  "daemon",
  Effect.fnUntraced(function* (handlers) {
    const daemon = yield* Daemon
    const store = Context.pick(SqlClient)(yield* Effect.context<SqlClient>())
    const upload = yield* Uploads.make
    const unreadable = Operations.unavailable("The store could not be read")
    return handlers
      .handleRaw("upload", ({ query, request }) => upload(request, query.device))
      .handleAll({
        ...(yield* Operations.make),
        call: ({ payload: { action, params } }) => Caller.use(({ name }) => daemon.reach.gateway(name, action, params)),
        status: () => unreadable(daemon.status),
        metrics: () => Effect.andThen(daemon.measure, PrometheusMetrics.format({ metricNameMapper: prometheusName })),
        openApi: () => Effect.sync(() => OpenApi.fromApi(Api)),
        traces: ({ query }) =>
          Effect.flatMap(Guard.deviceFor(query.device), (device) =>
            unreadable(Records.page({ ...query, device }, query.after, query.limit))
          ).pipe(
            Effect.map(
              ({ bodies, hasMore, next }) => `{"records":[${bodies.join()}],"next":${next},"has_more":${hasMore}}`
            ),
            Effect.map((json) => HttpServerResponse.text(json, { contentType: "application/json" })),
            Effect.provideContext(store)
          ),
        decisions: Effect.fnUntraced(function* ({ query }) {
          const [caller, device] = [yield* Caller, yield* Guard.deviceFor(query.device)]
          const events = (yield* unreadable(daemon.reach.decisions)).pipe(
            Stream.filter(({ device_id }) => device === undefined || device_id === device),
            Stream.mapArray(
              (decisions) => [decisions.map((decision) => `data: ${JSON.stringify(decision)}\n\n`).join("")] as const
            ),
            Stream.merge(Stream.as(Stream.tick(keepAliveMs), ":\n\n"), { haltStrategy: "left" }),
            Stream.takeWhileEffect(() => caller.isValid),
            Stream.encodeText
          )
          return HttpServerResponse.stream(events, { contentType: "text/event-stream" })
        })
      })
  })
)

const open = HttpApiBuilder.group(Api, "open", (handlers) =>
  Effect.map(Daemon, ({ unready }) =>
    handlers.handleAll({
      health: () => Effect.succeed({ status: "ok" as const }),
      readiness: () =>
        Effect.flatMap(unready, (why) =>
          why === null
            ? Effect.succeed({ status: "ok" as const })
            : Operations.unavailable("Not ready")(Effect.fail({ message: why }))
        )
    })
  )
)

const listen = (port: number): Effect.Effect<HttpServer.HttpServer["Service"], ListenError, Scope.Scope> =>
  Effect.gen(function* () {
    // A body has a time limit of its own, which answers with the cause.
    const server = createServer({
      headersTimeout: 10_000,
      requestTimeout: 3_700_000,
      connectionsCheckingInterval: 10_000,
      // Longer than clients and proxies keep an idle connection, so that none is closed just as it is used again.
      keepAliveTimeout: 75_000
    })
    server.maxConnections = maxConnections
    const listening = yield* NodeHttpServer.make(() => server, { host, port, gracefulShutdownTimeout: 200 })
    yield* Effect.addFinalizer(() => Effect.sync(() => server.closeAllConnections()))
    return listening
  }).pipe(
    Effect.mapError(
      (error) =>
        new ListenError({ message: `Cannot serve on port ${port}: ${from(error).message}. Name another --port.` })
    )
  )

/** Returns its URL. A second daemon, on another folder, takes any free port in place of the default one. */
export const serve: (
  port: number,
  apiToken: string
) => Effect.Effect<string, ListenError, Daemon | Tokens | SqlClient | Scope.Scope> = Effect.fnUntraced(
  function* (port, apiToken) {
    const server = yield* Effect.catch(listen(port), (error) => (port === defaultPort ? listen(0) : Effect.fail(error)))
    const routes = HttpApiBuilder.layer(Api).pipe(
      Layer.provide([guarded, open, Dashboard.layer]),
      Layer.provide([Guard.layer(apiToken), Bodies.wellformed])
    )
    yield* HttpRouter.serve(routes, { disableLogger: true, disableListenLog: true }).pipe(
      Layer.provide([Layer.succeed(HttpServer.HttpServer, server), NodeHttpServer.layerHttpServices]),
      Layer.build
    )
    return HttpServer.formatAddress(server.address)
  }
)
