/** A provider's files: its manifest, and a folder beside it for its tokens and sockets. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { lstatSync, mkdirSync } from "node:fs"
import { createServer } from "node:net"
import { basename, dirname, join, resolve } from "node:path"
import * as Places from "../../config/Places.ts"
import { digestOf } from "../../Secrets.ts"
import * as UnixSocket from "../../UnixSocket.ts"
import { AciError, cannot } from "../AciError.ts"

export interface Home {
  readonly manifest: string
  readonly socket: string
  readonly tokenFile: (caller: string) => string
}

const makePrivate = (folder: string): string => {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const found = lstatSync(folder)
  if (found.isDirectory() && found.uid === process.getuid?.() && (found.mode & 0o077) === 0) return folder
  throw new Error(`${folder} must be a folder that only you can open`)
}

/** Where a socket is, since a data folder may be too deep for its path. No variable decides, so every instance finds the same one. It may throw. */
export const placeOf = (socket: string): string =>
  Buffer.byteLength(socket) <= UnixSocket.maxPathBytes
    ? socket
    : join(makePrivate(`/tmp/dipecs-${digestOf(dirname(socket)).slice(0, 24)}`), basename(socket))

const defaultManifest = (name: string): Effect.Effect<string> =>
  Effect.map(Places.dataFolder, (data) =>
    join(Places.located(process.env.DIPECS_DATA_DIR || data, "."), "aci", `${name}.json`)
  )

/** Fails if another instance has it, before that one's tokens are replaced. */
export const occupy: (name: string, manifest?: string) => Effect.Effect<Home, AciError, Scope.Scope> =
  Effect.fnUntraced(function* (name, given) {
    const manifest = resolve(given ?? (yield* defaultManifest(name)))
    const folder = join(dirname(manifest), `${name}.d`)
    const failure = cannot(`serve ${name}`)
    const socket = yield* Effect.try({ try: () => placeOf(join(makePrivate(folder), "sock")), catch: failure })
    // A socket is a lock that the system frees, however its holder ends.
    const lock = createServer((visitor) => visitor.destroy())
    yield* UnixSocket.listen(lock, join(dirname(socket), "lock"), (cause) =>
      UnixSocket.isTaken(cause) ? new AciError({ message: `The provider ${name} is already running.` }) : failure(cause)
    )
    return { manifest, socket, tokenFile: (caller) => join(folder, `${caller}.token`) }
  })
