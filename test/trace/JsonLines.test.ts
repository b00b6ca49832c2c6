import { it } from "@effect/vitest"
import { Arbitrary, Schema } from "effect"
import { expect } from "vitest"
import * as JsonLines from "../../layers/trace/JsonLines.ts"
import { TraceRecord } from "../../schema/Trace.ts"
import { jsonl } from "../processes.ts"
import { seeded } from "../support.ts"

const expectAsStringify = (schema, values) =>
  void expect(JsonLines.writer(schema, [])(values).bytes.toString()).toBe(jsonl(values))

const writeRecords = JsonLines.writer(TraceRecord, [])
const parsed = (text) => text.split("\n").map((line) => line && JSON.parse(line))

it.prop(
  "writes of any record what JSON.stringify does",
  [Arbitrary.array(Arbitrary.schema(TraceRecord), { maxLength: 8 })],
  ([records]) => void expect(parsed(writeRecords(records).bytes.toString())).toEqual(parsed(jsonl(records))),
  seeded(400)
)

it.prop(
  "writes any number and any text as JSON.stringify does",
  [Arbitrary.array(Arbitrary.schema(Schema.Union([Schema.String, Schema.Number])), { maxLength: 50 })],
  ([values]) => expectAsStringify(Schema.Union([Schema.String, Schema.Number]), values),
  seeded(100)
)

it("writes every thousandth, and whole numbers around each power of ten", () => {
  expectAsStringify(Schema.Number, [
    ...Array.from({ length: 2100 }, (_, index) => (index - 1050) / 1000),
    ...Array.from({ length: 69 }, (_, index) => 10 ** Math.floor(index / 3) + (index % 3) - 1),
    ...[-0, NaN, Infinity, 0.0005, 0.9995, 1e-7, 1e9 + 0.5, -1.7e12, 2 ** 53 - 1, 1_999_999_999_999].values()
  ])
})

it("escapes text, and grows for what is long", () => {
  const texts = ['a"b', "a\\b", "a\nb", "\0", "\u007f", "é😀", "\ud800", "", "字".repeat(1e6), "x".repeat(9e6)]
  expectAsStringify(Schema.String, texts)
  expectAsStringify(Schema.Array(Schema.Null), [[], Array(1e6).fill(null)])
})

it("skips what is undefined, and writes a value that the schema does not expect as it is", () => {
  const schema = Schema.Struct({ a: Schema.optional(Schema.Literal("a")), 'é"': Schema.optional(Schema.Json) })
  expectAsStringify(schema, [{}, { a: undefined }, { a: "b" }, { a: undefined, 'é"': [undefined, [], { b: 1 }] }])
})

it("leaves out members that the schema does not name", () => {
  const write = JsonLines.writer(Schema.Struct({ app: Schema.String }), [])
  expect(write([{ title: "Dear Ann", app: "mail" }]).bytes.toString()).toBe('{"app":"mail"}\n')
})

it("marks the members with the given keys, at any depth", () => {
  const inner = Schema.Struct({ a: Schema.Number, line: Schema.optional(Schema.String) })
  const write = JsonLines.writer(Schema.Struct({ é: Schema.String, line: Schema.Number, in: Schema.Array(inner) }), [
    "line"
  ])
  const { bytes, marks } = write([{ é: '"line":1', line: 20, in: [{ a: 1, line: "x" }, { a: 2 }] }])
  expect([0, 2].map((at) => bytes.toString("utf8", marks[at], marks[at + 1]))).toEqual([',"line":20', ',"line":"x"'])
  expect(marks).toHaveLength(4)
})
