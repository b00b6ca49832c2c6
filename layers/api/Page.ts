/** The dashboard's files, which the build puts beside the command. They hold no data, and need no token. */
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import type * as Layer from "effect/Layer"
import { readFile } from "node:fs/promises"

const files = [
  ["/", "index.html", "text/html"],
  ["/main.js", "main.js", "text/javascript"],
  ["/main.css", "main.css", "text/css"],
  ["/icon.svg", "icon.svg", "image/svg+xml"]
] as const

const headers = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-frame-options": "DENY"
}

export const layer: Layer.Layer<never, never, HttpRouter.HttpRouter> = HttpRouter.use((router) =>
  Effect.forEach(files, ([path, name, type]) =>
    router.add(
      "GET",
      path,
      Effect.map(
        Effect.promise(() => readFile(new URL(`../web/${name}`, import.meta.url))),
        (bytes) => HttpServerResponse.uint8Array(bytes, { contentType: `${type}; charset=utf-8`, headers })
      )
    )
  )
)
