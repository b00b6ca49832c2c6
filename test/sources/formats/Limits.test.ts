// Node aborts when its heap is full, so what a format holds must be bounded before that.
import { Effect, Stream } from "effect"
import { expect, it } from "vitest"
import * as Formats from "../../../layers/sources/formats/Formats.ts"
import { Rows } from "../../../layers/testing.ts"
import * as AirGap from "../../../src/airgap/AirGap.ts"
import * as Ingress from "../../../src/ingress/Ingress.ts"
import * as Intake from "../../../src/ingress/Intake.ts"
import { cli, dipecs, eventsIn, jsonl, node, parseLines } from "../../processes.ts"
import { T } from "../../support.ts"

it.each([
  ["csv", "app,time\n", `mail,${T}\n`, 1_000_000],
  ["usagestats", "", `time=${T} type=ACTIVITY_RESUMED package=org.mail\n`, 200_000],
  ["activitywatch", "[", '{"timestamp":"2026-03-03T09:00:00Z","duration":1,"data":{"app":"mail"}},', 400_000]
])("refuses a recording in %s that would not fit in the heap", (format, head, row, count) => {
  const input = head + row.repeat(count)
  const { status, stderr } = node(["--max-old-space-size=64", cli, "replay", "-", "--format", format], { input })
  expect([status, stderr]).toEqual([1, expect.stringContaining("more memory than Node has")])
})

it("stops waiting for a trace's missing windows when many devices wait", async () => {
  const { stdout } = dipecs(["replay", "-", "--no-early", "-o", "-"], { input: jsonl([Rows.foreground(T, "mail")]) })
  const [record] = parseLines(stdout)
  const events = Array(2000).fill(eventsIn([record])[0])
  const lines = Array.from({ length: 110 }, (_, at) => ({
    ...record,
    events,
    device_id: `d${at}`,
    window_id: `d${at}-9`
  }))
  const bytes = Stream.map(Stream.fromArray(lines).pipe(Stream.rechunk(1)), (line) => Buffer.from(jsonl([line])))
  const counts = await Intake.batches(Formats.named("trace")(bytes, {})).pipe(
    Stream.map(({ items }) => items.length),
    Stream.runCollect,
    Effect.provide([Ingress.layer, AirGap.layer]),
    Effect.runPromise
  )
  expect(counts.findIndex(Boolean)).toBeLessThan(lines.length)
  expect(counts.reduce((sum, count) => sum + count)).toBe(lines.length * events.length)
})
