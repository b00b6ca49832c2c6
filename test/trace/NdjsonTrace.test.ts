import { it } from "@effect/vitest"
import { Arbitrary, Effect, Schema } from "effect"
import { expect } from "vitest"
import * as NdjsonTrace from "../../layers/trace/NdjsonTrace.ts"
import { variants } from "../../schema/RawEvent.ts"
import { SanitizedEvent } from "../../schema/SanitizedEvent.ts"
import { TraceRecord } from "../../schema/Trace.ts"
import { sanitize } from "../../src/airgap/AirGap.ts"
import * as Decoder from "../../src/Decoder.ts"
import { jsonl } from "../processes.ts"
import { seeded } from "../support.ts"

const written = (...batches) => {
  let text = ""
  const { end, write } = NdjsonTrace.make((texts) => Effect.sync(() => (text += texts.join(""))))
  Effect.runSync(Effect.forEach(batches, write))
  return { text, hash: Effect.runSync(end({})).audit_hash }
}

const otherRun = { latency_us: 987_654, line: 3, trace_id: "another-trace" }

it.prop(
  "hashes all but what differs between runs, however the records are batched",
  [Arbitrary.array(Arbitrary.schema(TraceRecord), { minLength: 1, maxLength: 8 })],
  ([some]) => {
    const records = Array(20).fill(some).flat()
    const again = JSON.parse(JSON.stringify(records), (key, value) =>
      Object.hasOwn(otherRun, key) ? otherRun[key] : value
    )
    const { hash, text } = written(records)
    expect(text).toBe(jsonl(records))
    expect(written(again.slice(0, 3), [], again.slice(3)).hash).toBe(hash)
    expect(written(records.slice(1)).hash).not.toBe(hash)
  },
  seeded(100)
)

it("hashes a text that looks like a volatile member", () => {
  const hashOf = (field) => written([{ type: "error", field }]).hash
  expect(hashOf(',"line":1')).not.toBe(hashOf(',"line":2'))
})

const decode = Decoder.compile(SanitizedEvent)
const raw = Schema.Union(Object.entries(variants).map(([tag, fields]) => Schema.TaggedStruct(tag, { fields })))

it.prop(
  "spells an event that is read from a trace as the air gap did, so that its hash is the same",
  [Arbitrary.schema(raw)],
  ([event]) => {
    const text = JSON.stringify(sanitize(event, "PublicApi"))
    expect(JSON.stringify(decode(JSON.parse(text)).value)).toBe(text)
  },
  seeded(400)
)
