import { it } from "@effect/vitest"
import { Arbitrary } from "effect"
import { expect } from "vitest"
import * as Codebook from "../../../layers/sources/formats/Codebook.ts"
import { Arrival } from "../../../schema/SanitizedEvent.ts"
import { seeded } from "../../support.ts"

const line = () => {
  const [encode, decode] = [Codebook.encoder(), Codebook.decoder()]
  return (values) => void expect(decode(structuredClone(encode(values)))).toStrictEqual(values)
}

it.prop(
  "carries any events, block after block",
  [Arbitrary.array(Arbitrary.array(Arbitrary.schema(Arrival)), { minLength: 3 })],
  ([blocks]) => blocks.map((block) => structuredClone(block)).forEach(line()),
  seeded(100)
)

it("keeps words as they are, also those that look like code or numbers", () =>
  line()(["__proto__", "constructor", "1", 1, -1, -0.5, '"}); process.exit()', "", null, { field: undefined }, [[]]]))

it("starts its book anew when apps never end, and grows for a long block", () => {
  const carry = line()
  for (let block = 0; block < 5; block++)
    carry(Array.from({ length: 12_000 }, (_, index) => ({ app: `app${block}.${index}`, labels: ["a"] })))
  const encode = Codebook.encoder()
  encode(Array.from({ length: 30_000 }, (_, index) => `app${index}`))
  expect(encode(["app0"])).toMatchObject({ kept: 0, terms: [{ value: "app0" }] })
})
