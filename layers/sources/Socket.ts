/** Rows from any number of connections to a Unix socket that only its owner can open. */
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { once } from "node:events"
import { existsSync, lstatSync, rmSync } from "node:fs"
import { connect, createServer } from "node:net"
import { dirname, resolve } from "node:path"
import * as Finding from "../Finding.ts"
import { failure, Inlet, pour, type Source, SourceError } from "./Source.ts"

const maxConnections = 256

/** The system's limit. Node would cut a longer path short without a word. */
const maxPathBytes = 103

/** Removes the socket of a process that died. Anything else at the path is somebody's. */
const clear = Effect.fnUntraced(function* (path: string) {
  const found = yield* Effect.try({ try: () => lstatSync(path, { throwIfNoEntry: false }), catch: failure })
  if (found === undefined) return
  if (!found.isSocket()) return yield* new SourceError({ message: "something that is no socket is in its place" })
  const probe = connect(path)
  const isServed = yield* Effect.isSuccess(Effect.tryPromise(() => once(probe, "connect")))
  probe.destroy()
  if (isServed) return yield* new SourceError({ message: "another program is listening on it" })
  yield* Effect.try({ try: () => rmSync(path), catch: failure })
})

const faultOf = (path: string): string | undefined => {
  if (Buffer.byteLength(path) > maxPathBytes) return `a socket's path has at most ${maxPathBytes} bytes`
  return existsSync(dirname(path)) ? undefined : "its folder does not exist"
}

const listen = Effect.fnUntraced(function* (path: string) {
  const message = faultOf(path)
  if (message) return yield* new SourceError({ message })
  yield* clear(path)
  const fork = yield* FiberSet.makeRuntime<Inlet>()
  // Half open, so that a sender that waits for the connection to close knows that its rows were taken.
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => {})
    fork(Effect.ignore(pour(NodeStream.fromReadable({ evaluate: () => socket, onError: failure }))))
  })
  server.maxConnections = maxConnections
  yield* Effect.addFinalizer(() => Effect.sync(() => server.close()))
  // Binding is synchronous, and a chmod after it would leave a moment in which anyone could connect.
  const umask = process.umask(0o177)
  server.listen(path)
  process.umask(umask)
  yield* Effect.tryPromise({ try: () => once(server, "listening"), catch: failure })
  yield* (yield* Inlet).waitFor(null)
  const [error] = yield* Effect.promise(() => once(server, "error"))
  return yield* failure(error)
})

export const source = (path: string): Source => {
  const name = `socket:${resolve(path)}`
  const check = Effect.sync(() => {
    const fault = faultOf(path)
    return [fault ? Finding.broken(name, fault, "Name another path.") : Finding.works(name, "takes connections")]
  })
  return { name, check, run: listen(path) }
}
