/** Tells when a manifest may have changed. */
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import type * as Scope from "effect/Scope"
import { type FSWatcher, mkdirSync, watch } from "node:fs"
import { basename, dirname, join } from "node:path"
import { minuteMs } from "../../../schema/Time.ts"
import { attempt } from "../../host/Proc.ts"

export interface Watch {
  /** Watches the folder and these files, anew: a watcher does not follow a folder that was replaced. */
  readonly aim: (paths: ReadonlyArray<string>) => void
  /** Also ends now and then, for what no watcher sees. */
  readonly changed: Effect.Effect<void>
}

/** A file is given this long to be written to its end. */
const settleMs = 50
const fallbackMs = 5 * minuteMs

export const make: (folder: string) => Effect.Effect<Watch, never, Scope.Scope> = Effect.fnUntraced(function* (folder) {
  const latch = yield* Latch.make(false)
  let watchers: Array<FSWatcher> = []
  const replace = (next: Array<FSWatcher>): void => {
    for (const watcher of watchers) watcher.close()
    watchers = next
  }
  yield* Effect.addFinalizer(() => Effect.sync(() => replace([])))
  return {
    aim: (paths) => {
      attempt(() => mkdirSync(folder, { recursive: true, mode: 0o700 }))
      const notice = (at: string, name: string): unknown =>
        (paths.includes(join(at, name)) || name === basename(at) || (at === folder && name.endsWith(".json"))) &&
        latch.openUnsafe()
      replace(
        [...new Set([folder, ...paths.map((path) => dirname(path))])].flatMap(
          (at) => attempt(() => watch(at, (_, name) => notice(at, name ?? "")).on("error", () => {})) ?? []
        )
      )
    },
    changed: Effect.all([Effect.timeoutOption(latch.await, fallbackMs), Effect.sleep(settleMs), latch.close], {
      discard: true
    })
  }
})
