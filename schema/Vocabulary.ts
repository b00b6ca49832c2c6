/** The closed enums that describe events. Past the air gap, an event holds no other words. */
import * as Schema from "effect/Schema"

export const SourceTier = Schema.Literals(["PublicApi", "Daemon", "PrivilegedDaemon", "SystemImage"])
export type SourceTier = typeof SourceTier.Type

export const Label = Schema.Literals([
  "FileMention",
  "ImageMention",
  "AudioMessage",
  "LinkAttachment",
  "UserMentioned",
  "CalendarInvitation",
  "FinancialContext",
  "VerificationCode"
])
export type Label = typeof Label.Type

export const Script = Schema.Literals(["Latin", "Hanzi", "Cyrillic", "Arabic", "Mixed", "Unknown"])
export type Script = typeof Script.Type

export const FileCategory = Schema.Literals([
  "Document",
  "Image",
  "Video",
  "Audio",
  "Archive",
  "Code",
  "Other",
  "Unknown"
])
export type FileCategory = typeof FileCategory.Type

export const Interaction = Schema.Literals(["NotifyPost", "ActivityLaunch", "ShareIntent", "ServiceBind", "Unknown"])
export type Interaction = typeof Interaction.Type

/** Android's `Notification.CATEGORY_*` values. */
export const NotificationCategory = Schema.Literals([
  "alarm",
  "call",
  "email",
  "err",
  "event",
  "location_sharing",
  "missed_call",
  "msg",
  "navigation",
  "progress",
  "promo",
  "recommendation",
  "reminder",
  "service",
  "social",
  "status",
  "stopwatch",
  "sys",
  "transport",
  "voicemail",
  "workout",
  "Unknown"
])

export const Transition = Schema.Literals(["Foreground", "Background"])
export const NotificationAction = Schema.Literals(["Tapped", "Dismissed", "Cancelled", "Seen", "Unknown"])
export const ScreenState = Schema.Literals(["Interactive", "NonInteractive", "KeyguardShown", "KeyguardHidden"])
export const Network = Schema.Literals(["Wifi", "Wired", "Cellular", "Offline", "Unknown"])
export const RingerMode = Schema.Literals(["Normal", "Vibrate", "Silent", "Unknown"])
export const LocationType = Schema.Literals(["Home", "Work", "Commute", "Unknown"])
export const ProcessState = Schema.Literals(["Running", "Sleeping", "Zombie", "Unknown"])
export const FileAccess = Schema.Literals(["OpenRead", "OpenWrite", "Create", "Delete", "Unknown"])
export const MemoryLevel = Schema.Literals(["Normal", "Pressure", "Unknown"])
