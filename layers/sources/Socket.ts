/** Rows from any number of connections to a Unix socket that only its owner can open. */
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { once } from "node:events"
import { createServer } from "node:net"
import { resolve } from "node:path"
import * as Finding from "../Finding.ts"
import * as UnixSocket from "../UnixSocket.ts"
import { failure, Inlet, linesOf, pour, type Source } from "./Source.ts"

const maxConnections = 256

const listen = Effect.fnUntraced(function* (path: string) {
  const fork = yield* FiberSet.makeRuntime<Inlet>()
  // Half open, so that a sender that waits for the connection to close knows that its rows were taken.
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => {})
    fork(Effect.ignore(pour(linesOf(() => socket))))
  })
  server.maxConnections = maxConnections
  yield* UnixSocket.listen(server, path, failure)
  yield* (yield* Inlet).waitFor(null)
  const [error] = yield* Effect.promise(() => once(server, "error"))
  return yield* failure(error)
})

export const source = (path: string): Source => {
  const name = `socket:${resolve(path)}`
  const check = Effect.sync(() => {
    const fault = UnixSocket.faultOf(path)
    return [fault ? Finding.broken(name, fault, "Name another path.") : Finding.works(name, "takes connections")]
  })
  return { name, check, run: listen(path) }
}
