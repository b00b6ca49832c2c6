/** What the commands do with a data folder, whether or not a daemon runs on it. This module is loaded on demand. */
import * as Effect from "effect/Effect"
import type * as FileSystem from "effect/FileSystem"
import * as Layer from "effect/Layer"
import type { SqlClient } from "effect/sql/SqlClient"
import * as Client from "../layers/api/Client.ts"
import * as Operations from "../layers/api/Operations.ts"
import * as Daemon from "../layers/daemon/Daemon.ts"
import { DataFolder } from "../layers/daemon/DataFolder.ts"
import { storedStatus } from "../layers/daemon/Standing.ts"
import type { Space } from "../layers/store/Space.ts"
import type { Config } from "../schema/Config.ts"
import type { Status } from "../schema/Daemon.ts"
import { CommandError } from "./Failure.ts"
import type { Place } from "./Flags.ts"
import * as Settings from "./Settings.ts"

export * as Records from "../layers/store/Records.ts"

interface Failure {
  readonly message: string
}

type Task<A> = Effect.Effect<A, Failure, FileSystem.FileSystem>

export const find = (place: Place): Task<readonly [DataFolder, Config]> =>
  Effect.map(Settings.ofPlace(place), (settings) => [new DataFolder(settings), settings])

/** Reads the store beside the daemon, which it does not hold up. */
export const read = <A, R>(
  place: Place,
  work: Effect.Effect<A, Failure, R>
): Effect.Effect<A, Failure, Exclude<R, SqlClient | Space> | FileSystem.FileSystem> =>
  Effect.flatMap(find(place), ([folder]) => Effect.provide(work, folder.store))

/** Asks the daemon, or else becomes one, without sources, for as long as it takes. */
export const operate: <A>(
  place: Place,
  work: (operations: Operations.Operations<Failure>) => Effect.Effect<A, Failure>,
  /** `withoutDaemon` is the refusal, for work that only a daemon may do. */
  options?: { readonly mayCreate?: boolean; readonly withoutDaemon?: string | undefined }
) => Task<A> = Effect.fnUntraced(function* (place, work, options) {
  const [folder, config] = yield* find(place)
  const client = yield* Client.connect(folder)
  if (client) return yield* Client.inWords(work(client))
  if (options?.withoutDaemon) return yield* new CommandError({ message: options.withoutDaemon })
  if (!options?.mayCreate) yield* folder.mustExist
  const own = Layer.provide(Daemon.layer(config, []), folder.ownStore)
  return yield* Effect.provide(
    Effect.tap(Effect.flatMap(Operations.make, work), () => Daemon.Daemon.use(({ finish }) => finish)),
    own
  )
})

const unused: Omit<Status, "daemon"> = {
  nodes: [],
  paused: false,
  private_apps: { set: [], marked: [] },
  cloud: null,
  store: { bytes: 0, oldest_ms: null, newest_ms: null, dead_letters: 0 },
  accuracy: null,
  host: null
}

export const status: (
  place: Place
) => Task<Status & { readonly data_dir: string; readonly store_name: string; readonly url: string | null }> =
  Effect.fnUntraced(function* (place) {
    const [folder, config] = yield* find(place)
    const places = { data_dir: folder.path, store_name: folder.storeName }
    const client = yield* Client.connect(folder)
    if (client) return { ...(yield* Client.inWords(client.status())), ...places, url: folder.address?.url ?? null }
    const stored = folder.hasStore ? yield* Effect.provide(storedStatus(config), folder.store) : unused
    return { daemon: null, ...stored, ...places, url: null }
  })
