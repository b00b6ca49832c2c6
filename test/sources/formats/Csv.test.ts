import { expect, it } from "@effect/vitest"
import { Effect, Schema, Stream } from "effect"
import * as Formats from "../../../layers/sources/formats/Formats.ts"
import { finals, replay, seeded } from "../../support.ts"

const T = Date.UTC(2026, 2, 14, 21, 2, 5)

const read = async (text, options = {}) => {
  const trace = await Effect.runPromise(replay(Formats.detected(Stream.make(Buffer.from(text)), options)))
  const events = finals(trace).flatMap(({ device_id, events, utc_offset_min }) =>
    events.map((event) => ({ ...event, device_id, utc_offset_min }))
  )
  const story = events.map(({ app, kind, state, transition }) => state ?? `${transition ?? kind} ${app}`)
  return { events, story, errors: trace.errors, totals: trace.totals }
}
const apps = async (text, options) => (await read(text, options)).events.map(({ app }) => app)
const table = (count, row) => Array.from({ length: count }, (_, at) => row(at)).join("\n")

it.each([
  [`${T / 1000}`],
  [`${T / 1000}.25`, 250],
  [`${T + 7}`, 7],
  [`${T}.0`],
  [`${T}000`],
  [`${T + 123}456789`, 123],
  ["1,773,522,125,000"],
  ["1.773522125E+12"],
  ["2026-03-14T21:02:05.123456Z", 123],
  ["2026-03-14 21:02:05,5", 500],
  ["2026-03-14 21:02:05 UTC"],
  ["2026-03-15T02:32:05+05:30", 0, 330],
  ["2026-03-14 16:02:05 -0500", 0, -300],
  ["2026-03-14T22:02:05+01:00[Europe/Berlin]", 0, 60],
  ["Sat Mar 14 2026 22:02:05 GMT+0100 (Central European Standard Time)", 0, 60],
  ["Sat Mar 14 21:02:05 CET 2026"],
  ["3/14/26 9:02:05\u202fPM"],
  ["14/03/2026 9:02:05 p. m."],
  ["3-14-2026 21:02:05"],
  ["14.03.2026, 21:02", -5000],
  ["14.3.2026 klo 21.02.05"],
  ["March 14th, 2026 at 9:02:05 pm"],
  ["14-Mar-26 21:02:05"],
  ["14. März 2026 21:02:05"],
  ["14 марта 2026 г., 21:02:05"],
  ["14 mars 2026 à 21h02", -5000],
  ["2026年3月14日 下午9:02:05"],
  ["2026年3月14日 21時02分05秒"],
  ["2026. 3. 14. 오후 9:02:05"],
  ["١٤\u200f/٣\u200f/٢٠٢٦ ٩:٠٢:٠٥ م"],
  ["46095.8764467593"],
  ["46095,8764467593"],
  ["20260314210205"],
  ["20260314T210205Z"],
  ["202603142102", -5000]
])("reads the time %s", async (time, more = 0, utc_offset_min = 0) => {
  expect((await read(`app\ttime\nmail\t${time}`)).events).toMatchObject([{ timestamp_ms: T + more, utc_offset_min }])
})

it.each([
  ["2026/3/14", "21:02:05"],
  ["3/14/26", "9:02:05 PM"],
  ["20260314", "210205"],
  ["46095", "0.8764467593"],
  ["2026-03-14 00:00:00", "1899-12-30 21:02:05"],
  ["2026-03-14 21:02:05", "0:00:35"]
])("reads the date %s with the time %s", async (date, time) => {
  expect((await read(`Time;Date;App\n${time};${date};mail`)).events).toMatchObject([{ timestamp_ms: T }])
})

it("reads twelve o'clock on both sides of noon", async () => {
  const { events } = await read("app,time\na,3/14/26 12:00 AM\nb,3/14/26 12:00 PM")
  expect(events.map(({ timestamp_ms }) => new Date(timestamp_ms).getUTCHours())).toEqual([0, 12])
})

it.each([
  [["01/02/2026", "13/02/2026"], undefined, "2026-02-01"],
  [["01/02/2026", "01/13/2026"], undefined, "2026-01-02"],
  [["16/04/24", "17/04/24"], undefined, "2024-04-16"],
  [["24/04/16", "24/04/17"], undefined, "2024-04-16"],
  [["01/02/2026", "02/02/2026"], "dmy", "2026-02-01"]
])("settles the order of %j, given %s", async (dates, dateOrder, first) => {
  const { events } = await read(`app,time\n${dates.map((date) => `a,${date} 10:00`).join("\n")}`, { dateOrder })
  expect(events[0].timestamp_ms).toBe(Date.parse(`${first}T10:00Z`))
})

it("reads a phone app's export: newest first, with screen rows, a launcher and a footer", async () => {
  const { errors, story } = await read(`App name,Date,Time,Duration
Device shutdown,3/14/26,9:09:00 PM,0:00:00
Screen off (locked),3/14/26,9:05:00 PM,0:04:00
Maps,3/14/26,9:02:05 PM,0:02:55
One UI Home,3/14/26,9:02:05 PM,0:00:00
Screen on (unlocked),3/14/26,9:02:05 PM,0:00:00
Device boot,3/14/26,9:00:00 PM,0:00:00

"Activity history, March 14, 2026"
"Created on Saturday, March 14, 2026, 10:00 PM",,,`)
  expect(errors).toEqual([])
  expect(story).toEqual([
    "Interactive",
    "Foreground com.android.launcher3",
    "Foreground Maps",
    "NonInteractive",
    "NonInteractive"
  ])
})

it.each([
  ["event_type", "Opened", "User Interaction", "Closed"],
  ["type", "1", "23", "2"],
  ["interaction_type", "Move to Foreground", "Unknown importance: 7", "Unknown importance: 2"],
  ["what", "ACTIVITY_RESUMED", "SLICE_PINNED", "ACTIVITY_PAUSED"]
])("reads the kinds of event in %s", async (name, ...kinds) => {
  const { story, totals } = await read(`timestamp,app,${name}\n${table(3, (at) => `${T + at},mail,${kinds[at]}`)}`)
  expect([story, totals.lines_skipped]).toEqual([["Foreground mail", "Background mail"], 1])
})

it("takes no category for a kind of event, and the package before the label", async () => {
  const text = `_id,timestamp,device_id,application_name,package_name,type\n1,${T},d1,Mail,org.example.mail,Social`
  expect((await read(text)).events).toMatchObject([{ app: "org.example.mail", device_id: "d1" }])
})

it.each([
  `sep=;\nApp;Time\nmail;${T}`,
  `\uFEFF"APP"|"Time (UTC)"\r\n"mail"|"${T}"\r\n`,
  `Usage report,\nExported,2026-03-15 10:00\n,\napp, time\n\nmail, ${T}\napp, time\nTotal,1`,
  `Anwendung;Datum;Uhrzeit\rmail;14.03.2026;21:02:05`,
  `应用名称,开始时间,结束时间\nmail,${T},${T + 5}`,
  `Name,Start\nmail,${T}`,
  `Forrit,Tími\nmail,${T}`,
  `mail,3/14/26,21:02:05,0:00:10`,
  `${T} mail`
])("finds the columns of %j", async (text) => {
  expect(await read(text)).toMatchObject({ events: [{ app: "mail", timestamp_ms: T }], errors: [] })
})

it("takes columns by name or number, and the word for an opening", async () => {
  const text = `a,b,c,d,e\n${T + 9},${T},ann,mail,up\n${T + 9},${T},ann,maps,down`
  const options = { columns: { time: "B", user: "3", app: "d", event: "e" }, openEvent: "up" }
  expect((await read(text, options)).events).toMatchObject([{ timestamp_ms: T, device_id: "ann", app: "mail" }])
})

it.each([
  ["", (at) => `u${at >> 5}`, 2],
  ["uid,time,app\n", (at) => at % 2, 2],
  ["uid,time,app\n", (at) => 10_000 + (at % 3), 1],
  ["name,time,app\n", (at) => `u${at % 2}`, 2],
  ["id,time,app\n", (at) => at, 1],
  ["user,time,app\n", (at) => ["host", "ann@example.org", "安"][at >> 4] ?? "x", 4]
])("tells users from other ids under %j", async (header, user, count) => {
  const { events } = await read(header + table(64, (at) => `${user(at)},${T + at},org.example.a${at % 3}`))
  const devices = new Set(events.map(({ device_id }) => device_id))
  expect([events.length, devices.size]).toEqual([64, count])
  expect([...devices].join()).not.toMatch(/host|ann/)
})

it("gives each name its own id, whatever its script", async () => {
  const names = [
    "微信",
    "微博",
    "Google Maps",
    "Google  Maps\0",
    "GoogleMaps",
    "Café",
    "Cafe\u0301",
    "2048",
    "x".repeat(300)
  ]
  const ids = await apps(`app,time\n${table(names.length, (at) => `${names[at]},${T + at}`)}`)
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 2, 2, 4, 5, 5, 7, 8])
})

it("loses only the bad rows, and names their lines", async () => {
  const { errors, events } = await read(
    `app,time\n"two\nlines",${T}\nmail,soon\n5" ruler,${T + 1}\n,${T + 2}\n"maps,${T + 3}\nchat,${T + 4}\n`
  )
  expect(events.map(({ timestamp_ms }) => timestamp_ms - T)).toEqual([0, 1, 3, 4])
  expect(errors).toMatchObject([
    { line: 4, field: "AppTransition.timestamp_ms" },
    { line: 6, field: "AppTransition.package_name" }
  ])
})

it("rejects a row whose free text has spilled into a column that is read, and no other", async () => {
  const spilled = await read(`time,title,app\n${T},Hi,mail,\n${T + 1},Dear, Zoe,mail\n${T + 2},Hi,maps`)
  expect(spilled).toMatchObject({ story: ["Foreground mail", "Foreground maps"], errors: [{ line: 3 }] })
  expect(await apps(`time,app,title\n${T},mail,Hi\n${T + 1},maps,Dear, Zoe`)).toEqual(["mail", "maps"])
})

it("quotes no row that it took for a header", async () => {
  const [text, notes] = [`Zoe,soon\nmail,${T}\nmaps,${T}`, []]
  await read(text, { onNote: (note) => notes.push(note) })
  expect(notes).toEqual(["Columns: app from 1, time from 2"])
  await expect(read(text, { columns: { user: "who" } })).rejects.toThrow(/its 2 columns\.$/)
})

it("does not take a long run of bad rows for a footer", async () => {
  expect((await read(`app,time\nmail,${T}\n${table(30, () => "mail,soon")}`)).errors).toHaveLength(30)
})

it.each([
  ["app,time\na,01/02/2026 10:00\nb,02/02/2026 10:00", /line 2: its date.*--date-order dmy or --date-order mdy/],
  ["app,time\na,1.77352E+12", /line 2: column 2 has lost.*--time-column/],
  ["app,date,minutes\na,2026-03-14,12", /line 2: column 2 is not a date with a time of day/],
  [`mail,${T},${T + 5}`, /--time-column/],
  [`mail,Work,${T}\nmaps,Travel,${T}`, /--app-column/],
  [table(20, (at) => `${at % 2},${T},a${at}`), /--user-column none/],
  [`app,time,event\na,${T},up\na,${T},down`, /"up", "down".*--open-event/],
  [Buffer.from(`app,time\nCafé,${T}`, "latin1"), /not UTF-8/],
  [`app,time\na,${T}`, /--user-column who is none of its 2 columns: app, time/, { columns: { user: "who" } }],
  ["app,time\na,14/03/2026 10:00", /--date-order mdy/, { dateOrder: "mdy" }],
  ["app,time\n", /no rows/]
])("refuses %j", async (text, message, options = {}) => {
  await expect(read(text, options)).rejects.toThrow(message)
})

it.effect.prop(
  "reads the same events whatever the delimiter, the line ends, the order of time and the chunks",
  [
    Schema.NonEmptyArray(Schema.Literals(["mail", "a, b; c", 'say "hi"', "地图", "two\nlines", "Screen off"])),
    Schema.Literals([",", ";", "\t", "|"]),
    Schema.Literals(["\n", "\r\n"]),
    Schema.Boolean
  ],
  ([names, delimiter, lineEnd, isReversed]) =>
    Effect.gen(function* () {
      const rows = names.map((name, at) => [`"${name.replaceAll('"', '""')}"`, T + at * 4000])
      const plain = Buffer.from([["app", "time"], ...rows].join("\n"))
      const other = [["app", "time"], ...(isReversed ? rows.toReversed() : rows)].map((row) => row.join(delimiter))
      const bytes = Stream.fromIterable(Buffer.from(other.join(lineEnd))).pipe(
        Stream.map((byte) => Uint8Array.of(byte))
      )
      const expected = finals(yield* replay(Formats.named("csv")(Stream.make(plain), {}))).flatMap(
        ({ events }) => events
      )
      expect(expected).toHaveLength(names.length)
      expect(finals(yield* replay(Formats.detected(bytes, {}))).flatMap(({ events }) => events)).toEqual(expected)
    }),
  seeded(50)
)
