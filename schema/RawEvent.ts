/**
 * What collectors observe, personal content included. Only sources, ingress and the air gap may
 * import this module; the linter holds that.
 *
 * On the wire an event is an object whose one key is its variant: `{"ScreenState": {...}}`.
 */
import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"
import { AppId, Count, maybe, Percent, Timestamp } from "./Primitives.ts"
import * as Vocabulary from "./Vocabulary.ts"

/** Reads an enum in any letter case and by its older names. Any other word is `Unknown`, or invalid if there is no such member. */
export const spelled = <const Words extends ReadonlyArray<string>>(
  words: Schema.Literals<Words>,
  olderNames: Record<string, Words[number]> = {}
): Schema.Codec<Words[number], string> => {
  const names = [...words.literals.map((word) => [word, word] as const), ...Object.entries(olderNames)]
  const known = new Map(names.flatMap(([name, word]) => [[name, word] as const, [name.toLowerCase(), word] as const]))
  const decode = (name: string): string => known.get(name) ?? known.get(name.toLowerCase()) ?? "Unknown"
  return Schema.String.pipe(
    Schema.decodeTo(words, SchemaTransformation.transform<Words[number], string>({ decode, encode: (word) => word }))
  )
}

const Hint = Schema.Struct({ length_chars: Count, script: spelled(Vocabulary.Script), is_emoji_only: Schema.Boolean })

export const AppTransition = Schema.Struct({
  timestamp_ms: Timestamp,
  package_name: AppId,
  activity_class: maybe(Schema.String),
  transition: spelled(Vocabulary.Transition)
})

export const NotificationPosted = Schema.Struct({
  timestamp_ms: Timestamp,
  package_name: AppId,
  category: maybe(spelled(Vocabulary.NotificationCategory)),
  channel_id: maybe(Schema.String),
  raw_title: maybe(Schema.String),
  raw_text: maybe(Schema.String),
  title_hint: maybe(Hint),
  text_hint: maybe(Hint),
  semantic_hints: maybe(Schema.Array(spelled(Schema.Literals([...Vocabulary.Label.literals, "Unknown"])))),
  is_ongoing: Schema.Boolean,
  group_key: maybe(Schema.String),
  has_picture: Schema.Boolean
})

export const NotificationInteraction = Schema.Struct({
  timestamp_ms: Timestamp,
  package_name: AppId,
  notification_key: maybe(Schema.String),
  action: spelled(Vocabulary.NotificationAction, { Removed: "Cancelled" })
})

export const ScreenState = Schema.Struct({
  timestamp_ms: Timestamp,
  state: spelled(Vocabulary.ScreenState)
})

export const SystemState = Schema.Struct({
  timestamp_ms: Timestamp,
  battery_pct: maybe(Percent),
  is_charging: Schema.Boolean,
  network: spelled(Vocabulary.Network, { None: "Offline" }),
  ringer_mode: spelled(Vocabulary.RingerMode),
  location_type: spelled(Vocabulary.LocationType),
  headphone_connected: Schema.Boolean,
  bluetooth_connected: Schema.Boolean
})

export const ProcStateChange = Schema.Struct({
  timestamp_ms: Timestamp,
  pid: Count,
  uid: Count,
  package_name: maybe(AppId),
  vm_rss_kb: Count,
  vm_swap_kb: Count,
  threads: Count,
  oom_score: Schema.Int,
  io_read_mb: Schema.Finite,
  io_write_mb: Schema.Finite,
  state: spelled(Vocabulary.ProcessState)
})

export const FileSystemAccess = Schema.Struct({
  timestamp_ms: Timestamp,
  pid: Count,
  uid: Count,
  file_path: Schema.String,
  access_type: spelled(Vocabulary.FileAccess),
  bytes_transferred: maybe(Count)
})

export const BinderTransaction = Schema.Struct({
  timestamp_ms: Timestamp,
  source_pid: Count,
  source_uid: Count,
  target_service: Schema.String,
  target_method: Schema.String,
  is_oneway: Schema.Boolean,
  payload_size: Count
})

/** Not written by the phone app: for sources that can tell when the device runs short of memory. */
export const MemoryState = Schema.Struct({
  timestamp_ms: Timestamp,
  level: spelled(Vocabulary.MemoryLevel)
})

export const variants = {
  AppTransition,
  NotificationPosted,
  NotificationInteraction,
  ScreenState,
  SystemState,
  ProcStateChange,
  FileSystemAccess,
  BinderTransaction,
  MemoryState
}

export type RawEvent = {
  [Name in keyof typeof variants]: { readonly _tag: Name; readonly fields: (typeof variants)[Name]["Type"] }
}[keyof typeof variants]
