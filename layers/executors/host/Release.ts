/** ReleaseMemory: asks the kernel to reclaim from an app's cgroup. The app loses nothing, and pages come back when it needs them. */
import * as Effect from "effect/Effect"
import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import { AppId } from "../../../schema/Primitives.ts"
import type { Desktop } from "../../host/Desktop.ts"
import { type Deed, fail } from "../Deeds.ts"
import { bytesIn, type Cgroups, isWritable } from "./Cgroups.ts"

const maxBytes = 512 * 2 ** 20

export const canReclaim = (folder: string): boolean => isWritable(join(folder, "memory.reclaim"))

export const make = (desktop: Desktop["Service"], cgroups: Cgroups): Deed => ({
  hindrance: (app) => {
    if (cgroups.lack) return cgroups.lack
    const folder = cgroups.own(AppId.make(app), desktop.lastSeen())
    if (folder === undefined) return "it is not running in a cgroup of its own"
    return canReclaim(folder) ? undefined : "its cgroup has no memory.reclaim that this user may write"
  },
  execute: Effect.fnUntraced(function* (app) {
    const folder = cgroups.own(AppId.make(app), desktop.running())
    if (folder === undefined) return yield* fail("unavailable")
    const before = bytesIn(folder, "memory.current")
    const wanted = String(Math.min(Math.floor(before / 2), maxBytes))
    // The write fails whenever less was reclaimed than asked for, so only the difference tells.
    yield* Effect.ignore(Effect.tryPromise(() => writeFile(join(folder, "memory.reclaim"), wanted)))
    const after = bytesIn(folder, "memory.current")
    if (after === 0 || after >= before) return yield* fail("no_effect")
  })
})
