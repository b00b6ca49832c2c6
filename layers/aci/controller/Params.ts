/** Checks parameters against a JSON Schema that someone else wrote. Effect's importer refuses `if`, `not` and a `$ref` to the root, which tools have. */
import { type OutputUnit, type SchemaDraft, Validator } from "@cfworker/json-schema"
import { createContext, Script } from "node:vm"

type JsonSchema = Readonly<Record<string, unknown>>
type Check = (params: unknown) => string | undefined

const limitMs = 100

/** Without these keywords, the time is at most the schema's size times that of the parameters. */
const costly = /"(?:format|pattern|patternProperties|uniqueItems|\$ref|\$\w+Ref)":/

const harmlessProduct = 1e7

const [script, context] = [new Script("work()"), createContext({})]

/** No sandbox: a script's time limit is the one thing that stops a regular expression. It costs a thread's start. */
const bounded = <A>(work: () => A, timeout: number): A =>
  script.runInContext(Object.assign(context, { work }), { timeout })

/** The validator speaks of instances and subschemas, which a caller never wrote. */
const plainly = (error: string): string =>
  error
    .replace(/^Instance type (".*") is invalid\. Expected (.*)\.$/, "Expected $2, not $1.")
    .replace(/^Instance does not have required property (".*")\.$/, "The required property $1 is missing.")
    .replace(/ does not match (?:additional|unevaluated) properties schema\.$/, " is not expected.")
    .replace(/^Instance /, "It ")

/** The validator does not say which values are allowed. */
const wordsOf = (validator: Validator, { absoluteKeywordLocation = "", error, keyword }: OutputUnit): string => {
  if (keyword !== "enum" && keyword !== "const") return plainly(error)
  const allowed = Object(validator.resolve(absoluteKeywordLocation.slice(0, -keyword.length - 1)))[keyword]
  return `Expected ${keyword === "enum" ? "one of " : ""}${JSON.stringify(allowed)}.`
}

const drafts: ReadonlyArray<readonly [RegExp, SchemaDraft]> = [
  [/draft-0[45]/, "4"],
  [/draft-0[67]/, "7"],
  [/2019-09/, "2019-09"]
]

/** The validator refuses a draft that it does not know, and parts that name different ones, so it is told the nearest. */
const validatorOf = (text: string, declared: unknown): Validator =>
  new Validator(
    JSON.parse(text, (key, value) => (key === "$schema" && typeof value === "string" ? undefined : value)),
    { defaultDraft: drafts.find(([name]) => name.test(String(declared)))?.[1], retrievalURI: "aci:/params" }
  )

const compile = (schema: JsonSchema): Check => {
  const text = JSON.stringify(schema)
  const validator = validatorOf(text, schema.$schema)
  const check: Check = (params) => {
    const { errors, valid } = validator.validate(params)
    if (valid) return undefined
    // The errors of enclosing schemas only say that a part of them failed.
    const causes = errors.filter(({ keyword }) => !/^(?:properties|items|prefixItems|allOf|\$ref|false)$/.test(keyword))
    return (causes.length > 0 ? causes : errors)
      .slice(0, 3)
      .map((each) => `params${each.instanceLocation.slice(1).replaceAll("/", ".")}: ${wordsOf(validator, each)}`)
      .join(" ")
      .slice(0, 1000)
  }
  const harmlessChars = costly.test(text) ? 0 : harmlessProduct / text.length
  return (params) => {
    const { length } = JSON.stringify(params)
    // The largest parameters get five times as long.
    return length > harmlessChars ? bounded(() => check(params), limitMs + Math.floor(length / 2500)) : check(params)
  }
}

const checks = new WeakMap<JsonSchema, Check>()

export const fault = (schema: JsonSchema, params: unknown): string | undefined => {
  try {
    return checks.getOrInsertComputed(schema, compile)(params ?? {})
  } catch (error) {
    // A pattern in another language's dialect is left for its provider to check.
    if (error instanceof SyntaxError) return undefined
    return `The parameters could not be checked against the capability's schema: ${String(Object(error).message).slice(0, 200)}`
  }
}
