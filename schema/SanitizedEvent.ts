/** An event past the air gap: an app id, numbers, flags and closed enums. */
import * as Schema from "effect/Schema"
import { AppId, Count, DeviceId, Percent, Timestamp, UtcOffset } from "./Primitives.ts"
import * as Vocabulary from "./Vocabulary.ts"

/** All that is left of a text. */
export const TextHint = Schema.Struct({ length_chars: Count, script: Vocabulary.Script, is_emoji_only: Schema.Boolean })
export type TextHint = typeof TextHint.Type

const common = { timestamp_ms: Timestamp, source_tier: Vocabulary.SourceTier }

export const SanitizedEvent = Schema.Union([
  Schema.Struct({ kind: Schema.Literal("AppTransition"), ...common, app: AppId, transition: Vocabulary.Transition }),
  Schema.Struct({
    kind: Schema.Literal("Notification"),
    ...common,
    app: AppId,
    category: Vocabulary.NotificationCategory,
    title_hint: Schema.NullOr(TextHint),
    text_hint: Schema.NullOr(TextHint),
    semantic_hints: Schema.Array(Vocabulary.Label),
    /** Nobody could label this notification, so it counts as possibly sensitive. */
    text_unread: Schema.Boolean,
    is_ongoing: Schema.Boolean,
    has_picture: Schema.Boolean
  }),
  Schema.Struct({
    kind: Schema.Literal("NotificationInteraction"),
    ...common,
    app: AppId,
    action: Vocabulary.NotificationAction
  }),
  Schema.Struct({ kind: Schema.Literal("Screen"), ...common, state: Vocabulary.ScreenState }),
  Schema.Struct({
    kind: Schema.Literal("SystemStatus"),
    ...common,
    battery_pct: Schema.NullOr(Percent),
    is_charging: Schema.Boolean,
    network: Vocabulary.Network,
    ringer_mode: Vocabulary.RingerMode,
    location_type: Vocabulary.LocationType,
    headphone_connected: Schema.Boolean,
    bluetooth_connected: Schema.Boolean
  }),
  Schema.Struct({
    kind: Schema.Literal("ProcessResource"),
    ...common,
    app: Schema.NullOr(AppId),
    pid: Count,
    uid: Count,
    vm_rss_kb: Count,
    vm_swap_kb: Count,
    threads: Count,
    oom_score: Schema.Int,
    state: Vocabulary.ProcessState
  }),
  Schema.Struct({
    kind: Schema.Literal("FileActivity"),
    ...common,
    uid: Count,
    category: Vocabulary.FileCategory,
    access_type: Vocabulary.FileAccess
  }),
  Schema.Struct({
    kind: Schema.Literal("InterAppInteraction"),
    ...common,
    uid: Count,
    interaction: Vocabulary.Interaction
  }),
  Schema.Struct({ kind: Schema.Literal("Memory"), ...common, level: Vocabulary.MemoryLevel })
])
export type SanitizedEvent = typeof SanitizedEvent.Type

export const appOf = (event: SanitizedEvent): AppId | null => ("app" in event ? event.app : null)

/** A sanitized event on its way to its device. */
export const Arrival = Schema.Struct({
  device_id: DeviceId,
  /** A digest of the row's id, by which a repeat is known. */
  row_digest: Schema.NullOr(Count),
  utc_offset_min: Schema.NullOr(UtcOffset),
  event: SanitizedEvent
})
export type Arrival = typeof Arrival.Type
