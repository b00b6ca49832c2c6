/** What `doctor` looks at. This module is loaded on demand. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as Effect from "effect/Effect"
import type * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as References from "effect/References"
import { accessSync, constants, existsSync, statfsSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Configured from "../layers/aci/bridges/Configured.ts"
import * as CloudCheck from "../layers/cloud/Check.ts"
import * as Configuration from "../layers/config/Configuration.ts"
import { attempt, DataFolder } from "../layers/daemon/DataFolder.ts"
import * as Executors from "../layers/executors/Executors.ts"
import * as Finding from "../layers/Finding.ts"
import * as Sources from "../layers/sources/Sources.ts"
import { Space } from "../layers/store/Space.ts"
import * as Telemetry from "../layers/telemetry/Telemetry.ts"
import type { Config } from "../schema/Config.ts"

type Findings = ReadonlyArray<Finding.Finding>

const ofSettings = (given: Configuration.Given): Effect.Effect<Findings, never, FileSystem.FileSystem> =>
  Effect.match(Configuration.load({ ...given, tolerance: "none" }), {
    onFailure: ({ message }) => [Finding.broken("settings", message, "The other checks use the defaults.")],
    onSuccess: ({ file }) => [
      Finding.works("settings", file ?? "the defaults"),
      ...Configuration.strayVariables().map((stray) => Finding.broken("settings", stray))
    ]
  })

const minFreeBytes = 16 * 2 ** 20

const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)))

/** Changes nothing, and makes no folder. */
const ofStore = (config: Config): Effect.Effect<Finding.Finding> =>
  Effect.gen(function* () {
    const folder = new DataFolder(config)
    const { bavail, bsize } = yield* attempt(() => {
      accessSync(join(nearest(folder.path), "/"), constants.W_OK)
      return statfsSync(nearest(folder.path))
    })
    if (bavail * bsize < minFreeBytes)
      return Finding.broken("store", `the disk of ${folder.path} is full`, "Make room, or name another --data-dir.")
    if (!folder.hasStore) return Finding.works("store", `${folder.path} will be made at the first run`)
    yield* folder.mustBeWritable
    yield* Effect.provide(
      Space.use(({ verify }) => verify),
      folder.store
    )
    const use = (yield* folder.isInUse) ? ", and a daemon runs on it" : ""
    return Finding.works("store", `${folder.storeName} is sound${use}`)
  }).pipe(
    Effect.catch(({ message }) => {
      const remedy = `Mend that, or ${config.database_url ? "database_url" : "name another --data-dir"}.`
      return Effect.succeed(Finding.broken("store", message, remedy))
    })
  )

const unknownStore = Finding.broken("store", "was not checked, because database_url is invalid")

/** By heading. */
export const run: (
  given: Configuration.Given
) => Effect.Effect<Readonly<Record<string, Findings>>, { readonly message: string }, FileSystem.FileSystem> =
  Effect.fnUntraced(
    function* (given) {
      const placed = yield* Effect.option(Configuration.load({ ...given, tolerance: "place" }))
      const { config } = Option.isSome(placed)
        ? placed.value
        : yield* Configuration.load({ ...given, flags: { ...given.flags, database_url: "" }, tolerance: "place" })
      const store = Option.isSome(placed) ? ofStore(config) : Effect.succeed(unknownStore)
      const sources = Sources.parse(config.sources)
      return yield* Effect.all(
        {
          Sources: Effect.catch(
            Effect.flatMap(sources, (all) => Sources.check(all)),
            ({ message }) => Effect.succeed([Finding.broken("sources", message)])
          ),
          Actions: Effect.flatMap(
            Effect.orElseSucceed(sources, () => []),
            (all) =>
              Effect.zipWith(Executors.check(config, all), Configured.check(config), (own, bridged) => [
                ...own,
                ...bridged
              ])
          ),
          Daemon: Effect.map(
            Effect.all([ofSettings(given), store, CloudCheck.check(config), Telemetry.check], {
              concurrency: "unbounded"
            }),
            (all) => all.flat()
          )
        },
        { concurrency: "unbounded" }
      )
    },
    Effect.provide(NodeHttpClient.layerNodeHttp),
    // Each fault is a finding, and would be said twice.
    Effect.provideService(References.MinimumLogLevel, "None")
  )
