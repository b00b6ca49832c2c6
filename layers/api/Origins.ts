/**
 * Keeps other sites in the user's browser out. One whose name was pointed at loopback shows in
 * `Host`, and any other in `Origin`. A program behind a proxy has a foreign `Host` too, but it has a token.
 */
import * as Effect from "effect/Effect"
import type { Headers } from "effect/http/Headers"
import * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import type * as Layer from "effect/Layer"
import { Daemon } from "../daemon/Daemon.ts"

/** Any port, since a tunnel may have its own. */
const loopback = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i

/** They tell nothing, and a load balancer asks them under any name. */
const probes = new Set(["/healthz", "/readyz"])

const isWelcome = ({ authorization, host = "", origin }: Headers, origins: ReadonlyArray<string>): boolean =>
  origin === undefined
    ? loopback.test(host) || authorization !== undefined || origins.some((each) => each.endsWith(`//${host}`))
    : (loopback.test(host) && origin === `http://${host}`) || origins.includes(origin)

const refusal = HttpServerResponse.jsonUnsafe(
  {
    _tag: "Forbidden",
    message: "This Host or Origin is not the daemon's own. Behind a proxy, send a token, or add it to http.origins."
  },
  { status: 403 }
)

const headers = {
  "cache-control": "no-store",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff"
}

const challenge = { ...headers, "www-authenticate": "Bearer" }

export const layer: Layer.Layer<never, never, HttpRouter.HttpRouter | Daemon> = HttpRouter.middleware(
  Effect.map(
    Daemon,
    ({ config }) =>
      (respond) =>
        HttpServerRequest.use((request) =>
          probes.has(request.url) || isWelcome(request.headers, config().http.origins)
            ? Effect.map(respond, (response) =>
                HttpServerResponse.setHeaders(response, response.status === 401 ? challenge : headers)
              )
            : Effect.succeed(refusal)
        )
  ),
  { global: true }
)
