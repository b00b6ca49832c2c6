// Every format of recording, through ingress and the air gap.
import { Effect, Stream } from "effect"
import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import * as Formats from "../../layers/sources/formats/Formats.ts"
import * as AirGap from "../../src/airgap/AirGap.ts"
import * as Ingress from "../../src/ingress/Ingress.ts"
import * as Intake from "../../src/ingress/Intake.ts"
import { fuzz, marker } from "./Mangler.ts"

/** All that comes of a recording. A defect is thrown. */
const read = async (format, text) => {
  const notes = []
  const options = { timezone: "Europe/Berlin", onNote: (note) => notes.push(note) }
  const items = await Intake.batches(format(Stream.make(Buffer.from(text)), options)).pipe(
    Stream.runCollect,
    Effect.match({ onSuccess: (all) => all.flatMap(({ items }) => items), onFailure: ({ message }) => [{ message }] }),
    Effect.provide([Ingress.layer, AirGap.layer]),
    Effect.runPromise
  )
  expect(items.filter(({ kind }) => kind === "defect")).toEqual([])
  return { items, notes }
}

const entry = (stamp, tag, payload) =>
  payload.replace(/^|(?<=\n)/g, `${stamp}  1000   900   917 I ${tag}: `).concat("\n")

const used = (time, type, rest) => `    time=${time} type=${type} package=${rest} flags=0x0 \n`

const window = (second, app, title) => ({
  timestamp: `2026-03-03T09:00:${second}.5+01:00`,
  duration: 2.5,
  data: { title, app, url: title }
})

const quoted = (text) => `"${text.replaceAll('"', '""')}"`

/** Each makes a recording with this text in its personal fields. */
const recordings = [
  [
    "logcat",
    (text) =>
      entry("1772528400.250", "wm_set_resumed_activity", `[0,org.mail/.Main,${text}]`) +
      entry(
        "12-31 23:59:59.250",
        "notification_enqueue",
        `[10123,4321,org.chat,7,${text},0,Notification(channel=${text} flags=0x10 color=0x0 category=msg vis=PRIVATE),0]`
      ) +
      entry("01-01 00:00:01.000", "notification_canceled", `[0|org.chat|1|${text}|10123,2,5,5,0,-1,-1,NULL]`) +
      entry("2027-01-01 00:00:02.000 +0100", "notification_visibility", `[0|org.chat|1|${text}|10123,1,9,9,0,0]`) +
      entry("1772528404.250", "am_proc_start", `[0,77,10123,org.chat:push,service,{org.chat/${text}}]`) +
      entry("1772528405.250", "am_pss", "[77,10123,org.chat,5,5,0,4096,0,9,35]") +
      entry("1772528406.250", "wm_set_keyguard_shown", "[0,1,0,0,setKeyguardShown]") +
      entry("1772528407.250", "battery_level", "[19,3867,350]")
  ],
  // Nothing in this dump tells an id that imitates the end of its line from the end.
  [
    "usagestats",
    (text) =>
      `user=0 \n  Last 24 hour events (timeRange="x" )\n` +
      used('"2026-10-25 02:30:10"', "ACTIVITY_RESUMED", "org.mail class=org.mail.Main") +
      used(1792891811000, "SCREEN_INTERACTIVE", "android") +
      used(
        '"2026-10-25 02:30:20"',
        "NOTIFICATION_INTERRUPTION",
        `org.chat channelId=${text.replaceAll("flags=", "")}`
      ) +
      "  In-memory daily stats\n"
  ],
  [
    "csv",
    (text) =>
      `sep=;\nUser;Date;Time;Title;App;Event\nann;14/03/26;9:02:05 PM;${quoted(text)};mail;Opened\nann;15 March 2026;21:03;${quoted(text)};maps;2\n`
  ],
  [
    "csv",
    (text) =>
      `time,title,app,event\n1773522125000,a,mail,open\n2026-03-14T22:02:06+01:00,b,maps,open\n1773522127,${text.replace(/[\r\n]/g, " ")},chat,open\n`
  ],
  ["csv", (text) => `1773522125000\torg.mail\t${quoted(text)}\n46095.8764467593\torg.maps\t${quoted(text)}\n`],
  [
    "activitywatch",
    (text) =>
      JSON.stringify({
        buckets: {
          a: { type: "currentwindow", hostname: "desk", events: [window(10, "mail", text), window(20, "maps", text)] },
          b: { type: "afkstatus", events: [{ ...window(30), data: { status: "afk" } }] }
        }
      })
  ],
  ["trace", () => readFileSync(new URL("../golden/degraded-bad-rows.ndjson", import.meta.url), "utf8")]
]

describe.each(recordings)("%s (%#)", (name, recording) => {
  const whole = recording(marker)

  it("is read or refused, however it is damaged", () =>
    fuzz(60, (mangler) => read(mangler.pick([Formats.detected, Formats.named(name)]), mangler.text(whole))))

  it("lets nothing of a personal field into an event, an error or a note", () =>
    fuzz(60, async (mangler) => {
      const text = recording(mangler.personal(whole))
      expect(JSON.stringify(await read(Formats.named(name), text)), text).not.toContain(marker)
    }))
})
