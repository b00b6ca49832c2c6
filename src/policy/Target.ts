/** What an action may be aimed at. A target is a name from a closed world, never a path, a URL or a command. */
import * as Schema from "effect/Schema"
import type { ActionType, SuggestedAction } from "../../schema/Intent.ts"
import { AppId } from "../../schema/Primitives.ts"
import { FileSetName } from "../../schema/Settings.ts"
import * as Memo from "../Memo.ts"

export type Target =
  | { readonly kind: "pkg"; readonly name: AppId }
  | { readonly kind: "set" | "cap"; readonly name: string }
  | { readonly kind: "self" | "none" }

const kindsFor: Readonly<Record<ActionType, ReadonlyArray<Target["kind"]>>> = {
  PreWarmProcess: ["pkg", "self"],
  PrefetchFile: ["set"],
  KeepAlive: ["pkg", "self"],
  ReleaseMemory: ["pkg", "self"],
  CallCapability: ["cap"],
  NoOp: ["none"]
}

const isAppId = Schema.is(AppId)
const isFileSetName = Schema.is(FileSetName)
const capabilityName = /^[A-Za-z][A-Za-z0-9_.-]{0,127}$/

/** The same string each time, which V8 need not join and hash again. */
export const ofApp: (app: AppId) => string = Memo.of((app) => `pkg:${app}`)

const read = Memo.of((target): Target | null => {
  if (target === "self") return { kind: "self" }
  const name = target.slice(4)
  if (target.startsWith("pkg:") && isAppId(name)) return { kind: "pkg", name }
  if (target.startsWith("set:") && isFileSetName(name)) return { kind: "set", name }
  if (target.startsWith("cap:") && capabilityName.test(name)) return { kind: "cap", name }
  return null
})

/** The structural check of an action. Null if its target is malformed, or of the wrong kind for it. */
export const of = ({ action_type, target }: SuggestedAction): Target | null => {
  const parsed: Target | null = target === null ? { kind: "none" } : read(target)
  return parsed !== null && kindsFor[action_type].includes(parsed.kind) ? parsed : null
}
