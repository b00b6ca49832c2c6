import { expect, it } from "vitest"
import * as Serials from "../../../layers/android/Serials.ts"
import { textOf } from "../../../layers/sources/android/NotificationText.ts"
import { statusOf } from "../../../layers/sources/android/Probe.ts"

const key = "0|org.chat|1|a|b|10123"
const extras = (text, more = "") =>
  `    extras={\n        android.title=String (Ann)\n        android.text=SpannableString (${text})\n${more}    }\n`
const record = (text, { more, own = key } = {}) =>
  `NotificationRecord(0x0246d84f: pkg=org.chat key=${own} bbbc=0: Notification())\n  key=${own}\n${extras(text, more)}  publicNotification=\n${extras("1 new message")}  mImportance=3\n`

it("reads a record's own text, over several lines", () => {
  const text = "Lunch (today)?\n\nx=1"
  const dump = record("other", { own: "0|org.chat|2|null|10123" }) + record(text)
  expect(textOf(dump, 2, key)).toEqual({ raw_title: "Ann", raw_text: text, semantic_hints: [], has_picture: false })
  expect(textOf(dump, 2, "0|org.chat|3|null|10123")).toBeUndefined()
})

it.each([
  `hi)\n    }\n${record("x", { own: "0|org.bank|1|null|1" })}`,
  `hi)\n${record("x")}`,
  "hi)\n        android.text=String (",
  "hi)\n    extras={\n",
  "hi)\n    }\n  publicNotification=\n    extras={\n"
])("reads no text from a record in which %j imitates one", (text) => {
  expect(textOf(record(`${text}Your code is 480913`), 1, key)).toBeUndefined()
})

it("reads no text from the record of the message before, or behind a ticker that imitates one", () => {
  const dated = `${record("see report.pdf")}  mUpdateTimeMs=5000\n`
  expect([textOf(dated, 1, key, 5010)?.raw_text, textOf(dated, 1, key, 9000)]).toEqual(["see report.pdf", undefined])
  const withTicker = (ticker) => record("hi").replace("    extras=", `    tickerText=${ticker}\n    extras=`)
  for (const ticker of ["x\nextras={\n android.title=String (hi)\n}\ny", "\n extras={".repeat(100_000)])
    expect(textOf(withTicker(ticker), 1, key)).toBeUndefined()
  expect(textOf(withTicker("Your verification code is 480913"), 1, key).semantic_hints).toEqual(["VerificationCode"])
})

it("finds a code in any other field", () => {
  const more = "        android.textLines=CharSequence[] (1)\n          [0] Your verification code is 480913\n"
  expect(textOf(record("hi", { more }), 1, key).semantic_hints).toEqual(["VerificationCode"])
})

it("reads the battery by whole names, and the default network rather than a VPN", () => {
  const dump = `ringer=1\n  Capacity level: 3\n  Dock powered: true\n  level: 51\n  scale: 255\nActive default network: 10
  NetworkAgentInfo{network{101} nc{[ Transports: WIFI|VPN Capabilities: X]}}
  NetworkAgentInfo{ ni{[type: MOBILE]} network{10} nc{[ Transports: CELLULAR Capabilities: X]}}`
  expect(statusOf(dump)).toEqual({ battery_pct: 20, is_charging: true, network: "Cellular", ringer_mode: "Vibrate" })
  expect(statusOf("ringer=null")).toEqual({
    battery_pct: null,
    is_charging: false,
    network: "Unknown",
    ringer_mode: "Unknown"
  })
})

it("gives each serial a device id that leads back to it", () => {
  const plain = ["R58M12ABCDE", "192.168.1.7:5555", "adb-R58M-x1Yz._adb-tls-connect._tcp"]
  expect(plain.map(Serials.deviceOf)).toEqual(plain.map((serial) => `adb:${serial}`))
  for (const serial of [
    ...plain,
    "[fe80::1%wlan0]:5555",
    "adb-a (2)._tcp",
    "????",
    "a b",
    "a__20b",
    "_ ",
    "___20",
    "_é_41",
    "😀"
  ])
    expect(Serials.serialOf(Serials.deviceOf(serial))).toBe(serial)
  expect([Serials.deviceOf("x".repeat(129)), Serials.serialOf("host")]).toEqual([undefined, undefined])
})
