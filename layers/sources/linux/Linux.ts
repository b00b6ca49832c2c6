/** This machine's senses. Each is a source of its own, so that one that is missing leaves the rest. */
import * as ActivityWatch from "../activitywatch/ActivityWatch.ts"
import type { Source } from "../Source.ts"
import * as Files from "./Files.ts"
import * as Focus from "./focus/Focus.ts"
import * as Lock from "./Lock.ts"
import * as Memory from "./Memory.ts"
import * as Notifications from "./Notifications.ts"
import * as System from "./System.ts"

/** Where the desktop hides the focus, ActivityWatch's watchers may see it. */
export const sources = (): ReadonlyArray<Source> =>
  [
    Focus.hidesFocus(process.env) ? ActivityWatch.source() : Focus.source(process.env),
    Notifications.source(process.env),
    Lock.source(process.env),
    System.source(process.env),
    Memory.source(),
    Files.source(process.env)
  ].map((source): Source => ({ ...source, speaksFor: "host" }))
