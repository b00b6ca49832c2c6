import { it } from "@effect/vitest"
import { Arbitrary, Schema } from "effect"
import { expect } from "vitest"
import * as JsonLines from "../../layers/trace/JsonLines.ts"
import { TraceRecord } from "../../schema/Trace.ts"
import { jsonl } from "../processes.ts"
import { seeded } from "../support.ts"

const write = JsonLines.writer(["line"])
const expectAsStringify = (values) => void expect(write(values).bytes.toString()).toBe(jsonl(values))

it.prop(
  "writes any data as JSON.stringify does",
  [Arbitrary.array(Arbitrary.schema(Schema.Union([Schema.Json, Schema.Number, TraceRecord])), { maxLength: 8 })],
  ([values]) => expectAsStringify(values),
  seeded(400)
)

it("writes every thousandth, and whole numbers around each power of ten", () => {
  expectAsStringify(Array.from({ length: 2100 }, (_, index) => (index - 1050) / 1000))
  expectAsStringify(Array.from({ length: 69 }, (_, index) => 10 ** Math.floor(index / 3) + (index % 3) - 1))
  expectAsStringify([-0, NaN, Infinity, 0.0005, 0.9995, 1e-7, 1e9 + 0.5, -1.7e12, 2 ** 53 - 1, 1_999_999_999_999])
})

it("escapes text, skips what is undefined, and grows for what is long", () => {
  const texts = ['a"b', "a\\b", "a\nb", "\0", "\u007f", "é😀", "\ud800", "", "字".repeat(1e5), "x".repeat(1e6)]
  expectAsStringify([...texts, { a: undefined }, { a: undefined, 'é"': [undefined, [], {}] }, Array(1e6).fill(null)])
})

it("marks the members with the given keys, at any depth", () => {
  const { bytes, marks } = write([{ é: '"line":1', line: 20, in: [{ a: 1, line: "x" }] }, { a: 1 }])
  expect([0, 2].map((at) => bytes.toString("utf8", marks[at], marks[at + 1]))).toEqual([',"line":20', ',"line":"x"'])
  expect(marks).toHaveLength(4)
})
