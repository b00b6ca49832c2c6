/**
 * Where personal content stops. `sanitize` is pure and total, and it is an allow-list: it builds
 * each event anew from the fields named here, so a field added to a raw event stays behind.
 */
import * as Context from "effect/Context"
import * as Layer from "effect/Layer"
import type { NotificationPosted, RawEvent } from "../../schema/RawEvent.ts"
import type { TextHint as Hint, SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import { Label, type SourceTier } from "../../schema/Vocabulary.ts"
import * as FileCategories from "./FileCategories.ts"
import * as Interactions from "./Interactions.ts"
import * as Labels from "./Labels.ts"
import * as TextHint from "./TextHint.ts"

export class AirGap extends Context.Service<
  AirGap,
  { readonly sanitize: (event: RawEvent, tier: SourceTier) => SanitizedEvent }
>()("dipecs/AirGap") {}

const supplied = (hint: Hint | null | undefined): Hint | null =>
  hint ? { length_chars: hint.length_chars, script: hint.script, is_emoji_only: hint.is_emoji_only } : null

const notification = (raw: typeof NotificationPosted.Type, source_tier: SourceTier): SanitizedEvent => {
  const title = raw.raw_title ?? ""
  const text = raw.raw_text ?? ""
  const title_hint = TextHint.of(title) ?? supplied(raw.title_hint)
  const text_hint = TextHint.of(text) ?? supplied(raw.text_hint)
  const ours = title === "" && text === "" ? [] : Labels.of(title === "" ? text : `${title}\n${text}`)
  const theirs = raw.semantic_hints
  const semantic_hints = theirs
    ? Label.literals.filter((label) => ours.includes(label) || theirs.includes(label))
    : ours
  return {
    kind: "Notification",
    timestamp_ms: raw.timestamp_ms,
    source_tier,
    app: raw.package_name,
    category: raw.category ?? "Unknown",
    title_hint,
    text_hint,
    semantic_hints,
    text_unread: title_hint === null && text_hint === null && semantic_hints.length === 0,
    is_ongoing: raw.is_ongoing,
    has_picture: raw.has_picture
  }
}

export const sanitize = ({ _tag, fields: raw }: RawEvent, source_tier: SourceTier): SanitizedEvent => {
  const { timestamp_ms } = raw
  switch (_tag) {
    case "AppTransition":
      return { kind: "AppTransition", timestamp_ms, source_tier, app: raw.package_name, transition: raw.transition }
    case "NotificationPosted":
      return notification(raw, source_tier)
    case "NotificationInteraction":
      return { kind: "NotificationInteraction", timestamp_ms, source_tier, app: raw.package_name, action: raw.action }
    case "ScreenState":
      return { kind: "Screen", timestamp_ms, source_tier, state: raw.state }
    case "SystemState":
      return {
        kind: "SystemStatus",
        timestamp_ms,
        source_tier,
        battery_pct: raw.battery_pct ?? null,
        is_charging: raw.is_charging,
        network: raw.network,
        ringer_mode: raw.ringer_mode,
        location_type: raw.location_type,
        headphone_connected: raw.headphone_connected,
        bluetooth_connected: raw.bluetooth_connected
      }
    case "ProcStateChange":
      return {
        kind: "ProcessResource",
        timestamp_ms,
        source_tier,
        app: raw.package_name ?? null,
        pid: raw.pid,
        uid: raw.uid,
        vm_rss_kb: raw.vm_rss_kb,
        vm_swap_kb: raw.vm_swap_kb,
        threads: raw.threads,
        oom_score: raw.oom_score,
        state: raw.state
      }
    case "FileSystemAccess": {
      const category = FileCategories.of(raw.file_path)
      return { kind: "FileActivity", timestamp_ms, source_tier, uid: raw.uid, category, access_type: raw.access_type }
    }
    case "BinderTransaction": {
      const interaction = Interactions.of(raw.target_service, raw.target_method)
      return { kind: "InterAppInteraction", timestamp_ms, source_tier, uid: raw.source_uid, interaction }
    }
    case "MemoryState":
      return { kind: "Memory", timestamp_ms, source_tier, level: raw.level }
  }
}

export const layer: Layer.Layer<AirGap> = Layer.succeed(AirGap, { sanitize })
