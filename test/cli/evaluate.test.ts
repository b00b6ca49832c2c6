import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { dipecs, jsonl, parseLines } from "../processes.ts"
import { hour, T } from "../support.ts"

// Going round four apps defeats "go back", and leaves each app for two hours.
const round = Array.from({ length: 501 }, (_, at) => [
  T + (at * 2 * hour) / 3,
  ["mail", "maps", "chat", "news"][at % 4]
])
const csv = `time,app\n${round.join("\n")}\n`
const evaluate = (input, ...flags) => dipecs(["evaluate", "-", ...flags], { input })
const figures = (input, ...flags) => JSON.parse(evaluate(input, "--json", ...flags).stdout)

it("scores the last fifth beside the baselines, and all switches by days of use", () => {
  const { growth, ...total } = figures(csv)
  expect(total).toMatchObject({
    switches: 100,
    switches_total: 500,
    hit_at_1: 100,
    hit_at_3: 100,
    baselines: { previous_app: { hit_at_1: 0, hit_at_3: 100 } },
    cold_launches: 100
  })
  expect(growth.map(({ first_day, last_day }) => `${first_day}-${last_day}`).join()).toBe("1-1,2-3,4-7,8-14,15-15")
  expect(growth.reduce((sum, { switches }) => sum + switches, 0)).toBe(500)
  expect(growth[0].hit_at_1).toBeLessThan(100)
})

it("gives the same figures for the same log as JSON Lines", () => {
  expect(figures(jsonl(round.map(([at, app]) => Rows.foreground(at, app))))).toEqual(figures(csv))
})

it("scores each user alone", () => {
  const both = `time,app,user\n${round.flatMap((row) => [`${row},ann`, `${row},bob`]).join("\n")}`
  expect(figures(both)).toMatchObject({ users: 2, switches: 200, hit_at_1: 100 })
  expect(figures(both, "--user-column", "none")).toMatchObject({ users: 1, switches: 100 })
})

it("tells a person what it read and what came of it", () => {
  const { status, stderr, stdout } = evaluate(csv.replace("\n", "\noops\n"))
  expect([status, stderr]).toEqual([0, ""])
  for (const line of [
    /502 lines: 501 events, 1 rejected/,
    /app from "app", time from "time"/,
    /dipecs +100.0% +100.0%/,
    /Go back to the previous app +0.0% +100.0%/,
    /% of 100 were pre-warmed in time/,
    /8-14 +1 +252 /,
    /invalid value.* line 2/,
    /points ahead of/
  ]) {
    expect(stdout).toMatch(line)
  }
})

it("gives no verdict on a few switches", () => {
  expect(dipecs(["evaluate", "examples/sample-day.jsonl"]).stdout).toContain("Too few switches")
})

it.each([
  [`time,app\n${T},mail\n${T + hour},maps`, /too short to score/],
  ["", /no rows/],
  ['{"type":"other"}', /not JSON Lines/],
  ["app,time\na,1/2/26 10:00\nb,1/3/26 10:00", /Cannot read stdin: line 2.*--date-order/]
])("fails on %j with one line", (input, cause) => {
  const { status, stderr, stdout } = evaluate(input)
  expect([status, stdout, stderr.split("\n").length]).toEqual([1, "", 2])
  expect(stderr).toMatch(cause)
})

it("shares its formats with replay, which must be told", () => {
  expect(dipecs(["replay", "-"], { input: csv }).stderr).toContain("--format")
  const { stdout } = dipecs(["replay", "-", "--format", "csv", "--app-column", "2", "--json"], { input: csv })
  expect(parseLines(stdout)).toMatchObject([{ events_ingested: 501 }])
})
