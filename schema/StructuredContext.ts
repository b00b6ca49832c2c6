/** One firing of one window: the only thing that a cloud model is ever shown. */
import * as Schema from "effect/Schema"
import { AppId, Count, UtcOffset } from "./Primitives.ts"
import { SanitizedEvent } from "./SanitizedEvent.ts"
import { FileCategory, Label } from "./Vocabulary.ts"

/** What made a window fire early. */
export const Trigger = Schema.Literals(["foreground", "notification", "screen_on", "low_battery", "memory_pressure"])
export type Trigger = typeof Trigger.Type

export const ContextSummary = Schema.Struct({
  foreground_apps: Schema.Array(AppId),
  notified_apps: Schema.Array(AppId),
  all_semantic_hints: Schema.Array(Label),
  file_categories: Schema.Array(FileCategory),
  foreground_changes: Count
})
export type ContextSummary = typeof ContextSummary.Type

export const StructuredContext = Schema.Struct({
  window_id: Schema.String,
  /** Counts the window's firings from 0. The final one is the last. */
  position: Count,
  /** Null in the final firing. */
  trigger: Schema.NullOr(Trigger),
  /** Event time: the trigger's, or the window's end. */
  at_ms: Count,
  window_start_ms: Count,
  window_end_ms: Count,
  utc_offset_min: UtcOffset,
  summary: ContextSummary,
  events: Schema.Array(SanitizedEvent)
})
export type StructuredContext = typeof StructuredContext.Type
