import { expect, it } from "vitest"
import { dipecs, eventsIn, parseLines } from "../../processes.ts"
import { minute, T } from "../../support.ts"
import { bucketsOf, event, presence, routine, window } from "./standIn.ts"

const run = (input) => dipecs(["replay", "-", "--format", "activitywatch", "-o", "-"], { input })
const replay = (json) => parseLines(run(JSON.stringify(json)).stdout)

it("gives changes of app and presence for each host, and nothing personal", () => {
  const windows = [
    { ...window(T, "editor"), timestamp: "2026-03-03 10:00:00.000123456+01:00" },
    window(T + 1000, "editor"),
    window(T + 2000, "unknown"),
    window(T + 3000, "flicker"),
    window(T + 3100, "editor"),
    window(T + minute, "atlas"),
    { ...window(T, "broken"), timestamp: "3" },
    null
  ]
  const afk = [presence(T - 1000, "not-afk", 121), presence(T + 5000, "afk"), presence(T + 2 * minute, "afk", 200)]
  const records = replay({
    buckets: {
      ...bucketsOf(windows.toReversed(), afk, "desk"),
      ...bucketsOf([event(T, 9, { app: "Maps", package: "org.example.maps" })], [], "host"),
      web: { type: "web.tab.current", hostname: "desk", events: [window(T + 9000, "tab")] }
    }
  })
  const of = (device) => eventsIn(records.filter(({ device_id }) => device.test(device_id)))
  expect(of(/^desk$/).map(({ app, state, timestamp_ms }) => [app ?? state, timestamp_ms - T])).toEqual([
    ["Interactive", -1000],
    ["editor", 0],
    ["atlas", minute],
    ["NonInteractive", 2 * minute]
  ])
  expect(of(/^user-/)).toMatchObject([{ app: "org.example.maps" }])
  expect(records.at(-1).lines_rejected).toBe(2)
  expect(JSON.stringify(records)).not.toContain("marker")
})

const events = routine(["editor", "atlas", "chat"], 101, T)
const buckets = bucketsOf(events, [], "desk")

it.each([
  ["all buckets", { buckets }],
  ["a list of buckets", { buckets: Object.values(buckets) }],
  ["bare buckets", buckets],
  ["one bucket", Object.values(buckets)[0]],
  ["bare events", events]
])("tells %s by the content", (_, json) => {
  const { stdout } = dipecs(["evaluate", "-", "--json"], { input: `\uFEFF${JSON.stringify(json, null, 2)}` })
  expect(JSON.parse(stdout)).toMatchObject({ switches_total: 100, hit_at_1: 100 })
})

it.each([
  [JSON.stringify({ buckets }).slice(0, 300), /cut short/],
  ['{"buckets":{}}', /no window or afk event/],
  ["null", /no window or afk event/]
])("refuses what is no export, without quoting it", (input, message) => {
  const { status, stderr } = run(input)
  expect([status, stderr.includes("marker")]).toEqual([1, false])
  expect(stderr).toMatch(message)
})
