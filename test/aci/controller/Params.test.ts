import { expect, it } from "vitest"
import { fault } from "../../../layers/aci/controller/Params.ts"

const object = (properties, more) => ({ type: "object", properties, ...more })

it.each([
  [object({ on: { type: "boolean" } }), { on: 1 }, /^params.on: .*boolean/],
  [
    object({ id: { type: "string" } }, { additionalProperties: false }),
    { id: 1 },
    /^params.id: Expected "string", not "number".$/
  ],
  [object({}, { required: ["on"] }), undefined, /required property "on" is missing/],
  [object({}, { additionalProperties: false }), { confirmed: true }, /"confirmed" is not expected/],
  [object({ next: { $ref: "#" }, n: { maximum: 3 } }), { next: { n: 4 } }, /^params.next.n: /],
  [object({ a: { pattern: "^x$" } }, { $schema: "http://json-schema.org/draft-07/schema#" }), { a: "y" }, /pattern/],
  [object({ a: { pattern: "^(a+)+$" } }), { a: `${"a".repeat(64)}!` }, /could not be checked/],
  [object({ "a/é b": { enum: ["x", 1] } }), { "a/é b": "y" }, /: Expected one of \["x",1\]\.$/],
  [object({ a: { $ref: "#/$defs/b" } }, { $defs: { b: { const: null } } }), { a: 1 }, /^params.a: Expected null\.$/],
  [object({ a: { $id: "inner", items: { const: 2 } } }, { $id: "https://x.test/s" }), { a: [1] }, /Expected 2\.$/],
  [{ $ref: "#" }, {}, /could not be checked/],
  [
    object({ a: { type: "string" } }, { $schema: "http://json-schema.org/draft-06/schema#" }),
    { a: 1 },
    /params\.a: Expected/
  ],
  [
    object({ a: { $schema: "http://json-schema.org/draft-07/schema#", type: "string" } }),
    { a: 1 },
    /params\.a: Expected/
  ],
  [
    object({ a: { minimum: 1, exclusiveMinimum: true } }, { $schema: "http://json-schema.org/draft-04/schema#" }),
    { a: 1 },
    /params\.a: 1 is less/
  ]
])("names what is wrong by %j", (schema, params, words) => expect(fault(schema, params)).toMatch(words))

it("leaves a pattern of another dialect to the provider", () => {
  expect(fault(object({ a: { pattern: "(?P<name>x)" } }), { a: "x" })).toBeUndefined()
})

it("gives up on a wide schema with long parameters, and not on either alone", () => {
  const wide = object({ a: { items: { anyOf: Array.from({ length: 2000 }, (_, n) => ({ const: 1999 - n })) } } })
  expect(fault(wide, { a: Array(400_000).fill(0) })).toMatch(/could not be checked/)
  expect(fault(wide, { a: [0] })).toBeUndefined()
  expect(fault(object({ a: { type: "string" } }), { a: "x".repeat(1_000_000) })).toBeUndefined()
})
