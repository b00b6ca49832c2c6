/** Reads the lines that `logcat -b events` prints. */
import type { WireEvent } from "../Envelope.ts"
import type { Changes } from "./Changes.ts"
import { keyguard, rules, statusBar, withText } from "./EventTags.ts"

export interface Line {
  readonly text: string
  /** Seconds since 1970, or a date and a time, as printed. */
  readonly stamp: string
  /** All that stands before the payload. */
  readonly prefix: string
  readonly uid: string | undefined
  readonly tag: string
}

const { raw } = String
const time = raw`\d{1,11}\.\d{3,9}|(?:\d{4}-)?\d\d-\d\d \d\d:\d\d:\d\d\.\d{3,9}`
const threadtime = raw`(?:(\w+):? +)?\d+ +\d+ [A-Z] ([^\s:]+) *`
const brief = raw`[A-Z]/([^\s(]+) *\( *(?:(\w+): *)?\d+\)`
const form = new RegExp(raw`^\s*((?:${time})(?: [+-]\d{4})?) +(?:${threadtime}|${brief}): ?`)

/** Twice what an entry can hold. */
const maxPayload = 8192

export const parse = (text: string): Line | undefined => {
  const found = form.exec(text)
  if (!found) return undefined
  return { text, prefix: found[0], stamp: found[1] ?? "", uid: found[2] ?? found[5], tag: found[3] ?? found[4] ?? "" }
}

export const epochMs = (stamp: string): number => Math.floor(Number.parseFloat(stamp) * 1000 + 0.0005)

/** Any app may write any tag, but not as the system. */
const isTrusted = ({ tag, uid = "1000" }: Line): boolean => uid === "1000" || uid === "system" || tag === statusBar

type Reader = (line: Line, atMs: number) => WireEvent | null

/**
 * A newline in an app's text starts a line with the entry's own prefix, which can then pass for an
 * entry. So lines with one prefix are one entry, and make one event at most.
 */
export const reader = (phone: Changes): Reader => {
  let entry = { prefix: "", payload: "", isRead: true }
  let hasKeyguard = false
  return (line, atMs) => {
    const { prefix, tag, text } = line
    const rule = rules.get(tag)
    if (!rule || !isTrusted(line) || (tag === statusBar && hasKeyguard)) return null
    hasKeyguard ||= tag === keyguard
    const payload = text.slice(prefix.length).trimEnd()
    if (prefix.trim() !== entry.prefix || !(tag in withText)) entry = { prefix: prefix.trim(), payload, isRead: false }
    else if (!entry.isRead) entry.payload += `\n${payload}`
    entry.isRead ||= entry.payload.length > maxPayload
    const fields = entry.isRead ? null : rule.pattern.exec(entry.payload)
    entry.isRead ||= fields !== null
    return fields && rule.event(phone, atMs, fields)
  }
}
