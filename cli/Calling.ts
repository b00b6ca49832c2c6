/** What the commands that call capabilities share. This module is loaded on demand. */
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import type * as FileSystem from "effect/FileSystem"
import type * as Scope from "effect/Scope"
import * as Session from "../layers/aci/Session.ts"
import { type Access, DataFolder } from "../layers/daemon/DataFolder.ts"
import type { SettingsError } from "../src/Settings.ts"
import type { Place } from "./Flags.ts"
import * as Settings from "./Settings.ts"

export const session = (
  place: Place,
  caller: keyof Access["tokens"]
): Effect.Effect<Session.Session, SettingsError, FileSystem.FileSystem | Scope.Scope> =>
  Effect.flatMap(Settings.ofPlace(place), (config) => Session.make(new DataFolder(config), caller))

export const onPending = (callId: string): Effect.Effect<void> =>
  Console.error(`It waits for approval. In another terminal, run: dipecs approve ${callId}`)
