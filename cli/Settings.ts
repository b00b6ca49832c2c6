/** A command's settings. */
import * as Effect from "effect/Effect"
import type * as FileSystem from "effect/FileSystem"
import * as Configuration from "../layers/config/Configuration.ts"
import type { Config } from "../schema/Config.ts"
import type { SettingsError } from "../src/Settings.ts"

/** `flags` are by key. */
export const of = (
  file: string | undefined,
  flags: Readonly<Record<string, unknown>>
): Effect.Effect<Config, SettingsError, FileSystem.FileSystem> =>
  Effect.map(Configuration.load({ file, flags }), ({ config }) => config)
