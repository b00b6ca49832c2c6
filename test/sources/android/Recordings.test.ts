import { it as property } from "@effect/vitest"
import { Arbitrary, Effect, Stream } from "effect"
import { describe, expect, it } from "vitest"
import { latestYear } from "../../../layers/sources/android/LocalTimes.ts"
import * as Formats from "../../../layers/sources/formats/Formats.ts"
import * as AirGap from "../../../src/airgap/AirGap.ts"
import * as Ingress from "../../../src/ingress/Ingress.ts"
import * as Intake from "../../../src/ingress/Intake.ts"
import { oneOf } from "../../arbitraries.ts"
import { dipecs, eventsIn, parseLines } from "../../processes.ts"

const read = async (text, options = {}, format = Formats.detected) => {
  const batches = await Intake.batches(format(Stream.make(Buffer.from(text)), options)).pipe(
    Stream.runCollect,
    Effect.provide([Ingress.layer, AirGap.layer]),
    Effect.runPromise
  )
  return batches.flatMap(({ items }) => items.map((item) => item.event ?? item))
}

const inBrief = (events) =>
  events.map(({ action, app, is_ongoing, kind, state }) =>
    [kind, app, state, action, is_ongoing && "ongoing"].filter(Boolean).join(" ")
  )
const times = (events) => events.map(({ timestamp_ms }) => new Date(timestamp_ms).toISOString())

/** As logcat prints entries: each line of one has its prefix. */
const log = (...entries) =>
  entries
    .flatMap(([tag, payload, uid = 1000], index) =>
      payload
        .split("\n")
        .map((line) => `   ${1772528400 + 2 * index}.250 ${uid}   900   917 I ${tag.padEnd(8)}: ${line}\n`)
    )
    .join("")

const resume = (app, uid) => ["wm_set_resumed_activity", `[0,${app}/.Secret,resumeTopActivity]`, uid]
const post = ({ app = "org.chat", channel = "a b", flags = "0x10", status = "0", tag = "NULL" } = {}) => [
  "notification_enqueue",
  `[10123,4321,${app},-7,${tag},0,Notification(channel=${channel} shortcut=null vibrate=[0,250] tick defaults=0x0 flags=${flags} color=0x00000000 category=msg vis=PRIVATE publicVersion=Notification(channel=null flags=0x0 color=0x00000000 vis=PRIVATE)),${status}]`
]
const removal = (reason, tag = "null") => [
  "notification_canceled",
  `[0|org.chat|1|${tag}|10123,${reason},5,5,0,-1,-1,NULL]`
]

describe("logcat", () => {
  it.each([
    ["epoch", "         1772528400.250   900   917 I screen_toggled: 1"],
    ["epoch with uid and usec", "1772528400.250999  1000   900   917 I screen_toggled: 1"],
    ["threadtime", "03-03 10:00:00.250   900   917 I screen_toggled: 1"],
    ["threadtime with uid", "03-03 10:00:00.250 system   900   917 I screen_toggled: 1"],
    ["year and zone", "2026-03-03 05:30:00.250 -0330   900   917 I screen_toggled: 1"],
    ["time", "03-03 10:00:00.250 I/screen_toggled(  900): 1"],
    ["time with uid", "03-03 10:00:00.250 I/screen_toggled( 1000:  900): 1"],
    ["a byte order mark and CRLF", "\uFEFF03-03 10:00:00.250   900   917 I screen_toggled: 1\r\r\n"]
  ])("knows and reads %s", async (_, line) => {
    expect(times(await read(line, { year: 2026, timezone: "Europe/Berlin" }))).toEqual(["2026-03-03T09:00:00.250Z"])
  })

  const toggles = (...stamps) => stamps.map((stamp, at) => `${stamp}.000 9 9 I screen_toggled: ${at % 2}\n`).join("")

  it("turns the year, and back after a start with an unset clock", async () => {
    const text = toggles("12-30 10:00:00", "01-01 00:00:05", "12-31 23:59:59", "01-01 00:00:01")
    const days = times(await read(text, { year: 2026 })).map((time) => time.slice(0, 10))
    expect(days).toEqual(["2026-12-30", "2027-01-01", "2026-12-31", "2027-01-01"])
  })

  it.each([
    [3, 3, 2026],
    [3, 4, 2026],
    [3, 5, 2025],
    [2, 29, 2024]
  ])("dates month %i, day %i in %i when it is March 3, 2026", (month, day, year) => {
    expect(latestYear(month, day, Date.UTC(2026, 2, 3, 12))).toBe(year)
  })

  it("takes no time that does not exist", async () => {
    const text = toggles("03-00 10:00:00", "03-03 99:00:00", "03-03 10:61:00", "03-03 10:00:00")
    expect(times(await read(text, { year: 2026 }))).toEqual(["2026-03-03T10:00:00.000Z"])
  })

  it("keeps the order of the hour that comes twice", async () => {
    const text = toggles("10-25 02:50:00", "10-25 02:10:00", "10-25 02:55:00", "10-25 03:05:00")
    const found = times(await read(text, { year: 2026, timezone: "Europe/Berlin" }))
    expect(found.map((time) => time.slice(11, 16))).toEqual(["00:50", "01:10", "01:55", "02:05"])
  })

  it("counts a switch once, and again after the screen was off", async () => {
    const text = log(
      ["am_set_resumed_activity", "[0,com.android.settings/.FallbackHome,boot]"],
      resume("org.mail"),
      ["wm_set_resumed_activity", "[-1,NULL,sleep]"],
      resume("org.mail"),
      ["screen_toggled", "0"],
      ["screen_toggled", "2"],
      resume("org.mail")
    )
    expect(inBrief(await read(text))).toEqual([
      "AppTransition org.mail",
      "Screen NonInteractive",
      "AppTransition org.mail"
    ])
  })

  it.each([
    [post(), "Notification org.chat"],
    [post({ status: "0,1", flags: "AUTO_CANCEL" }), "Notification org.chat"],
    [post({ tag: "two\nlines,[0]" }), "Notification org.chat"],
    [post({ flags: "0x2" }), "Notification org.chat ongoing"],
    [post({ flags: "NO_CLEAR|FOREGROUND_SERVICE" }), "Notification org.chat ongoing"],
    [post({ status: "1" }), "Notification org.chat"],
    [post({ status: "1", flags: "0x18" })],
    [post({ status: "1,0", flags: "ONGOING_EVENT" })],
    [post({ status: "2" })],
    [post({ flags: "0x218" })],
    [post({ flags: "GROUP_SUMMARY|SILENT" })],
    [["notification_clicked", "[0|org.chat|1|a|b|10123,9,9,3,0,2]"], "NotificationInteraction org.chat Tapped"],
    [
      ["notification_action_clicked", "[0|org.chat|1|null|10123,x,y,0,9,9,3,0,2]"],
      "NotificationInteraction org.chat Tapped"
    ],
    [["notification_visibility", "[0|org.chat|1|null|10123,1,9,9,0,0]"], "NotificationInteraction org.chat Seen"],
    [["notification_visibility", "[0|org.chat|1|null|10123,0,9,9,1,0]"]],
    [removal(1)],
    [removal(3), "NotificationInteraction org.chat Dismissed"],
    [removal(8, "a,2,5,5,0,-1,-1,NULL"), "NotificationInteraction org.chat Cancelled"],
    [["wm_set_keyguard_shown", "[1,0,0,setKeyguardShown]"], "Screen KeyguardShown"],
    [["wm_set_keyguard_shown", "[0,1,0,setKeyguardShown]"], "Screen KeyguardHidden"],
    [["wm_set_keyguard_shown", "[0,1,0,0,setKeyguardShown]"], "Screen KeyguardShown"],
    [["wm_set_keyguard_shown", "[0,0,1,1,0,setKeyguardShown]"], "Screen KeyguardHidden"],
    [["wm_set_keyguard_shown", "[1,1,0,0,0,setKeyguardShown]"]],
    [["sysui_status_bar_state", "[1,1,0,0,0,1]", 10086], "Screen KeyguardShown"],
    [["am_proc_start", "[0,77,10123,org.chat:push,service,{org.chat/.Secret}]"], "ProcessResource org.chat Running"],
    [["am_proc_died", "[0,77,WebViewLoader-arm64]"], "ProcessResource Zombie"],
    [["am_pss", "[77,10123,org.chat,5,5,0,4096,0,9,35]"], "ProcessResource org.chat Running"],
    [resume("org.bank", 10123)],
    [["constructor", "1"]]
  ])("reads %j as %s", async (entry, ...expected) => {
    expect(inBrief(await read(log(entry)))).toEqual(expected)
  })

  it("carries the battery's level and its plug together", async () => {
    const events = await read(log(["battery_level", "[19,3867,350]"], ["battery_status", "[2,2,1,2,Li-ion]"]))
    expect(events).toMatchObject([
      { battery_pct: 19, is_charging: false },
      { battery_pct: 19, is_charging: true }
    ])
  })

  const forged = [
    post({ app: "org.secret" }),
    removal(2).map((part) => part.replace("chat", "secret")),
    resume("org.secret")
  ]
  const pieces = [
    ...forged.flatMap((entry) => [`\n${entry[1]}\n`, `\n${log(entry)}`, entry[1].slice(entry[1].indexOf(",0,"))]),
    ..."\n \r , | ] ) \u2028 secret ,0] category=secret".split(" "),
    " flags=0x0 color=0x0 category=secret "
  ]
  const hostile = Arbitrary.map(Arbitrary.array(oneOf(...pieces), { minLength: 1, maxLength: 6 }), (all) =>
    all.join("")
  )

  property.effect.prop(
    "keeps text that imitates an entry as text",
    [hostile, hostile],
    ([tag, channel]) =>
      Effect.promise(async () => {
        const events = await read(log(post({ tag, channel }), removal(2, tag), resume("org.mail")))
        expect(events.map(({ app, kind }) => `${kind} ${app}`)).toEqual([
          "Notification org.chat",
          "NotificationInteraction org.chat",
          "AppTransition org.mail"
        ])
        expect(JSON.stringify(events)).not.toMatch(/secret/i)
      }),
    { arbitrary: { runs: 500, seed: 7 } }
  )
})

describe("usagestats", () => {
  const used = (time, type, rest = "android") => `    time=${time} type=${type} package=${rest} flags=0x0 \n`
  const at = (second) => `"2026-03-03 10:00:${second}"`
  const list = (user, ...lines) =>
    `user=${user} \n  Last 24 hour events (timeRange="x" )\n${lines.join("")}  In-memory daily stats\n${used(at(59), "ACTIVITY_RESUMED", "org.stats")}`
  const dump =
    list(
      0,
      used(at(10), "SCREEN_INTERACTIVE"),
      used(at(11), "ACTIVITY_RESUMED", "org.mail class=org.mail.Secret"),
      used(at(12), "ACTIVITY_RESUMED", "org.mail class=org.mail.Other"),
      used(at(13), "UNKNOWN_TYPE_32"),
      used(at(20), "NOTIFICATION_INTERRUPTION", "org.chat channelId=a secret"),
      used(at(20), "NOTIFICATION_INTERRUPTION", "org.chat channelId=a secret"),
      used(at(30), "FOREGROUND_SERVICE_START", "org.music class=org.music.Secret"),
      used(at(30), "NOTIFICATION_INTERRUPTION", "org.music channelId=playing")
    ) + list(999, used(at(10), "SCREEN_INTERACTIVE"), used(at(15), "ACTIVITY_RESUMED", "org.clone class=a.B"))
  const expected = [
    "Screen Interactive",
    "AppTransition org.mail",
    "AppTransition org.clone",
    "Notification org.chat",
    "Notification org.music ongoing"
  ]

  it("merges its users, and takes a repeated line or dump once", async () => {
    expect(inBrief(await read(dump))).toEqual(expected)
    expect(inBrief(await read(dump + dump))).toEqual(expected)
  })

  it("reads local times in the zone given, and those of -c as they are", async () => {
    const text = used(at(10), "KEYGUARD_SHOWN") + used(1772528411500, "KEYGUARD_HIDDEN")
    expect(times(await read(text, { timezone: "+01:00" }))).toEqual([
      "2026-03-03T09:00:10.000Z",
      "2026-03-03T09:00:11.500Z"
    ])
  })

  it("gets through a line of the greatest length that is all flags", async () => {
    const text = used(at(20), "NOTIFICATION_INTERRUPTION", `org.chat channelId=${" flags=0x0".repeat(100_000)}`)
    expect(inBrief(await read(`${text.trimEnd()} x`))).toEqual(["Notification org.chat"])
  })

  it("does not take the lines of a channel's id for events", async () => {
    const id = `x\n${used(at(21), "ACTIVITY_RESUMED", "org.secret").repeat(3)}`
    const text = list(0, used(at(20), "NOTIFICATION_INTERRUPTION", `org.chat channelId=${id}`))
    expect(inBrief(await read(text))).toEqual(["Notification org.chat"])
  })
})

describe("the command", () => {
  const replay = (input, ...args) => dipecs(["replay", "-", "-o", "-", ...args], { input })
  const text =
    "--------- beginning of events\n\n02-29 10:00:00.000 9 9 I screen_toggled: 1\n02-29 10:00:01.000 9 9 I chatty  : x\n"

  it("skips what is no event, and says which year it assumed", () => {
    const { stderr, stdout } = replay(text, "--format", "logcat", "--timezone", "Asia/Tokyo")
    const records = parseLines(stdout)
    expect(times(eventsIn(records))).toEqual([`${/begins in (\d+)/.exec(stderr)[1]}-02-29T01:00:00.000Z`])
    expect(records.at(-1)).toMatchObject({ lines_total: 3, lines_skipped: 2, lines_rejected: 0 })
    expect(stderr).toContain("--year")
  })

  it("names the right buffer to someone who dumped another", () => {
    expect(replay("1772528400.250 9 9 D Wifi: up\n", "--format", "logcat").stderr).toContain("-b events")
  })

  it.each([
    ["logcat", "I/screen_toggled( 900): secret\n", "adb logcat -d -b events"],
    ["usagestats", text, "adb shell dumpsys usagestats"],
    ["logcat", Buffer.from(`\uFEFF${text}`, "utf16le"), "UTF-16"]
  ])("fails on a file that is no %s, saying how to make one", (format, input, advice) => {
    const { status, stderr } = replay(input, "--format", format)
    expect([status, stderr]).toEqual([1, expect.stringContaining(advice)])
    expect(stderr).not.toContain("secret")
  })
})
