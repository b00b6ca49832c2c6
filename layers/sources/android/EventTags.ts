/**
 * What the tags of Android's events log mean. Nothing in a payload is escaped, so each pattern takes
 * the app from the front, ahead of any text that an app chose, and the rest from the end.
 */
import { handled, type WireEvent } from "../Envelope.ts"
import { app, type Changes } from "./Changes.ts"

interface Rule {
  /** Matches a whole payload. */
  readonly pattern: RegExp
  readonly event: (phone: Changes, atMs: number, fields: ReadonlyArray<string | undefined>) => WireEvent | null
}

const rule = (pattern: string, event: Rule["event"]): Rule => ({ pattern: new RegExp(`^${pattern}$`, "s"), event })

const { raw } = String
const int = raw`-?\d+`
const key = raw`\[${int}\|${app}\|`
const more = raw`(?:,.*)?\]`

/** Hex up to Android 14, and names since. */
const flagBits = { ONGOING_EVENT: 0x2, ONLY_ALERT_ONCE: 0x8, FOREGROUND_SERVICE: 0x40, GROUP_SUMMARY: 0x200 }
const has = (flags: string, name: keyof typeof flagBits): boolean =>
  flags.split("|").some((flag) => flag === name || (Number(flag) & flagBits[name]) !== 0)

const isOngoing = (flags: string): boolean => has(flags, "ONGOING_EVENT") || has(flags, "FOREGROUND_SERVICE")

/** A chat's further messages are updates, and alert like the first. An update of a progress bar does not. */
const isNews = (status: string | undefined, flags: string): boolean =>
  !has(flags, "GROUP_SUMMARY") &&
  (status === "0" || (status === "1" && !isOngoing(flags) && !has(flags, "ONLY_ALERT_ONCE")))

/** A tap is told by `notification_clicked`, and Android's regrouping is nobody's doing. Any other reason cancels. */
const removal = (reason: number): string | null =>
  [1, 13, 16].includes(reason) ? null : reason === 2 || reason === 3 ? "Dismissed" : "Cancelled"

const processName = new RegExp(raw`^(?=[^:]*\.)${app}(?::|$)`)

const process = (
  timestamp_ms: number,
  state: string,
  { name = "", pid, rss = "0", swap = "0", uid = "0" }: Readonly<Record<string, string | undefined>>
): WireEvent => ({
  ProcStateChange: {
    timestamp_ms,
    pid: Number(pid),
    uid: Number(uid),
    package_name: processName.exec(name)?.[1],
    vm_rss_kb: Math.round(Number(rss) / 1024),
    vm_swap_kb: Math.round(Number(swap) / 1024),
    threads: 0,
    oom_score: 0,
    io_read_mb: 0,
    io_write_mb: 0,
    state
  }
})

const resumed = rule(raw`\[${int},(?:NULL|${app}/([^,]*)),.*\]`, (phone, atMs, [, name, activity]) =>
  name ? phone.foreground(atMs, name, activity) : null
)

const tapped = rule(raw`${key}.*,${int}\]`, (_, atMs, [, name = ""]) => handled(atMs, name, "Tapped"))

/** Those whose payload holds text that an app chose. */
export const withText: Readonly<Record<string, Rule>> = {
  am_set_resumed_activity: resumed,
  wm_set_resumed_activity: resumed,
  notification_enqueue: rule(
    raw`(?=.*\),(\d)(?:,\w+)*\]$)\[(\d+),${int},${app},(${int}),(.*?),(${int}),Notification\(.*? flags=(\S+) color=\w+(?: category=(\w+))?.*`,
    (phone, atMs, [, status, uid, name = "", id, tag, user, flags = "", category]) =>
      !isNews(status, flags)
        ? null
        : phone.posted(atMs, name, {
            key: [user, name, id, tag === "NULL" ? "null" : tag, uid].join("|"),
            is_ongoing: isOngoing(flags),
            category
          })
  ),
  notification_clicked: tapped,
  notification_action_clicked: tapped,
  notification_canceled: rule(
    raw`(?=.*\]$)${key}.*,(\d+)(?:,${int}){5},[A-Za-z].*`,
    (_, atMs, [, name = "", reason]) => {
      const action = removal(Number(reason))
      return action === null ? null : handled(atMs, name, action)
    }
  ),
  notification_visibility: rule(raw`${key}.*,([01])(?:,${int}){4}\]`, (_, atMs, [, name = "", isVisible]) =>
    isVisible === "1" ? handled(atMs, name, "Seen") : null
  ),
  am_proc_start: rule(raw`\[${int},(\d+),(\d+),([^,]*),.*\]`, (_, atMs, [, pid, uid, name]) =>
    process(atMs, "Running", { pid, uid, name })
  )
}

export const keyguard = "wm_set_keyguard_shown"

/** Android 10's only word of the lock. It comes from the system UI, which the log cannot tell from an app. */
export const statusBar = "sysui_status_bar_state"

export const rules: ReadonlyMap<string, Rule> = new Map(
  Object.entries({
    ...withText,
    screen_toggled: rule("([01])", (phone, atMs, [, on]) => phone.screen(atMs, on === "1")),
    // Three flags up to Android 12. Since then the display comes first, and three or more follow.
    [keyguard]: rule(raw`\[(?:([01]),\d,\d|0,([01])(?:,\d){2,}),\D.*`, (phone, atMs, [, old, shown = old]) =>
      phone.lock(atMs, shown === "1")
    ),
    [statusBar]: rule(raw`\[\d,([01])${more}`, (phone, atMs, [, shown]) => phone.lock(atMs, shown === "1")),
    battery_level: rule(raw`\[(100|\d\d?)${more}`, (phone, atMs, [, level]) =>
      phone.status(atMs, { battery_pct: Number(level) })
    ),
    battery_status: rule(raw`\[\d+,\d+,\d+,(\d+)${more}`, (phone, atMs, [, plug]) =>
      phone.status(atMs, { is_charging: plug !== "0" })
    ),
    am_proc_died: rule(raw`\[${int},(\d+),([^,]*)${more}`, (_, atMs, [, pid, name]) =>
      process(atMs, "Zombie", { pid, name })
    ),
    am_pss: rule(
      raw`\[(\d+),(\d+),([^,]*),(\d+),\d+,(\d+),(\d+)${more}`,
      (_, atMs, [, pid, uid, name, pss, swap, rss]) =>
        process(atMs, "Running", { pid, uid, name, swap, rss: rss === "0" ? pss : rss })
    )
  })
)
