/** A command's settings. */
import * as Effect from "effect/Effect"
import type * as FileSystem from "effect/FileSystem"
import * as Configuration from "../layers/config/Configuration.ts"
import type { Config } from "../schema/Config.ts"
import type { SettingsError } from "../src/Settings.ts"
import type { Place } from "./Flags.ts"

/** `flags` are by key. */
export const of = (
  file: string | undefined,
  flags: Readonly<Record<string, unknown>>
): Effect.Effect<Config, SettingsError, FileSystem.FileSystem> =>
  Effect.map(Configuration.load({ file, flags }), ({ config }) => config)

/** For a command that only needs to find the daemon or its store. */
export const ofPlace = ({ config, dataDir }: Place): Effect.Effect<Config, SettingsError, FileSystem.FileSystem> =>
  Effect.map(
    Configuration.load({ file: config, flags: { data_dir: dataDir }, tolerance: "place" }),
    (loaded) => loaded.config
  )
