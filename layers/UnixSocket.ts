/** Listening on a Unix socket that only its owner can open. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import { once } from "node:events"
import { existsSync, lstatSync, rmSync } from "node:fs"
import { connect, type Server } from "node:net"
import { dirname } from "node:path"

/** The system's limit, of which Node says only "invalid argument". */
export const maxPathBytes = 103

export const faultOf = (path: string): string | undefined => {
  if (Buffer.byteLength(path) > maxPathBytes) return `a socket's path has at most ${maxPathBytes} bytes`
  return existsSync(dirname(path)) ? undefined : "its folder does not exist"
}

/** Removes the socket of a process that died. Anything else at the path is somebody's. */
const clear = async (path: string): Promise<void> => {
  const found = lstatSync(path, { throwIfNoEntry: false })
  if (found === undefined) return
  if (!found.isSocket()) throw new Error("something that is no socket is in its place")
  const probe = connect(path)
  const isServed = await once(probe, "connect").then(Boolean, () => false)
  probe.destroy()
  if (isServed) throw Object.assign(new Error("another program is listening on it"), { code: "EADDRINUSE" })
  rmSync(path)
}

export const isTaken = (cause: unknown): boolean => Predicate.hasProperty(cause, "code") && cause.code === "EADDRINUSE"

const bind = async (server: Server, path: string): Promise<void> => {
  const fault = faultOf(path)
  if (fault) throw new Error(fault)
  await clear(path)
  // Binding is synchronous, and a chmod after it would leave a moment in which anyone could connect.
  const umask = process.umask(0o177)
  server.listen(path)
  process.umask(umask)
  await once(server, "listening")
}

export const listen = <E>(
  server: Server,
  path: string,
  failure: (cause: unknown) => E
): Effect.Effect<void, E, Scope.Scope> =>
  Effect.acquireRelease(Effect.tryPromise({ try: () => bind(server, path), catch: failure }), () =>
    Effect.sync(() => server.close())
  )
