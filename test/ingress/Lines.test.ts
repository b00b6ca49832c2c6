import { expect, it } from "@effect/vitest"
import { Schema } from "effect"
import { maxLineBytes, Splitter, tooLong } from "../../src/ingress/Lines.ts"
import { seeded } from "../support.ts"

const split = (bytes, size) => {
  const splitter = new Splitter()
  const lines = []
  for (let at = 0; at < bytes.length; at += size) lines.push(...splitter.push(bytes.subarray(at, at + size)))
  return [...lines, ...splitter.end()]
}

it.prop(
  "gives the same lines wherever the chunks are cut",
  [Schema.Array(Schema.Literals(["a", "é", "验", "😀", "\n", "\r\n"])), Schema.Literals([1, 2, 3, 5])],
  ([parts, size]) => {
    const text = `${parts.join("")}end`
    expect(split(Buffer.from(text), size)).toEqual(text.split("\n"))
  },
  seeded(100)
)

it("drops a byte order mark and replaces a byte that is not UTF-8", () => {
  expect(split(Buffer.concat([Buffer.from("\uFEFFcaf"), Buffer.of(0xe9)]), 2)).toEqual(["caf\uFFFD"])
})

it.each([1000, 4 * maxLineBytes])("keeps a line at the limit and refuses a longer one, in chunks of %i", (size) => {
  const full = "x".repeat(maxLineBytes)
  const lines = split(Buffer.from(`${full}\n${full}\r\n${full}x\nnext\n${full}xx`), size)
  expect(lines.map((line) => (line === tooLong ? "too long" : line.trim().length))).toEqual([
    maxLineBytes,
    maxLineBytes,
    "too long",
    4,
    "too long"
  ])
})

it("is not misled by a source that reuses its buffer", () => {
  const splitter = new Splitter()
  const buffer = Buffer.from("ab")
  splitter.push(buffer)
  buffer.write("c\n")
  expect(splitter.push(buffer)).toEqual(["abc"])
})
