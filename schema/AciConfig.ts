/** The `aci` section of the configuration: limits, risks, and the capabilities that are granted by being declared in it. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Capability, CapabilityId } from "./Aci.ts"
import { Chain } from "./Chain.ts"
import { RiskLevel } from "./Intent.ts"
import { between, setting, whole } from "./Settings.ts"

/** Where a parameter's value goes in a text. Braces around any other word stay as they are. */
export const placeholder = /\{([a-z][a-z0-9_]*)\}/g

export const isReserved = (id: string): boolean => `${id}.`.startsWith("main.dipecs.")

const or = <S extends Schema.Top>(schema: S, fallback: S["Encoded"]): Schema.withDecodingDefault<S> =>
  Schema.withDecodingDefault<S>(Effect.succeed(fallback))(schema)

const shaped = (pattern: RegExp, expected: string): Schema.String =>
  Schema.String.check(Schema.isPattern(pattern, { expected }))

/** A key's own schema would have a bad key reported as an unknown setting, without the rule that it breaks. */
const table = <S extends Schema.Top>(
  isKey: (key: string) => boolean,
  expected: string,
  value: S
): Schema.$Record<Schema.String, S> =>
  Schema.Record(Schema.String, value).check(
    Schema.isMaxProperties(64),
    Schema.makeFilter((entries) => {
      const key = Object.keys(entries).find((each) => !isKey(each))
      return key === undefined || { path: [key], issue: `Expected ${expected}` }
    })
  )

const isWord = (key: string): boolean => /^[a-z][a-z0-9_]{0,23}$/.test(key)
const aWord = "a name of up to 24 small letters, digits and _"

const byId = <S extends Schema.Top>(value: S): Schema.$Record<Schema.String, S> =>
  table(
    (key) => Schema.is(CapabilityId)(key) && !isReserved(key),
    'a name such as "main.light.toggle", in quotes and outside main.dipecs',
    value
  )

const isRegExp = (pattern: string): boolean => {
  try {
    return Boolean(new RegExp(pattern, "u"))
  } catch {
    return false
  }
}

const Value = Schema.Union([Schema.String, Schema.Finite, Schema.Boolean])
export type Value = typeof Value.Type

/** A part of JSON Schema. One without a default is required. */
const Param = Schema.Struct({
  /** `long` is an integer that an intent carries in 64 bits. */
  type: Schema.Literals(["string", "integer", "long", "number", "boolean"]),
  description: Schema.optionalKey(Schema.String),
  enum: Schema.optionalKey(Schema.NonEmptyArray(Value)),
  minimum: Schema.optionalKey(Schema.Finite),
  maximum: Schema.optionalKey(Schema.Finite),
  pattern: Schema.optionalKey(Schema.String.check(Schema.makeFilter(isRegExp, { expected: "a regular expression" }))),
  default: Schema.optionalKey(Value),
  allow_dash: Schema.optionalKey(Schema.Boolean)
})
export type Param = typeof Param.Type

const Declared = Schema.Struct({
  description: Capability.fields.description,
  params: or(table(isWord, aWord, Param), {}),
  risk: or(RiskLevel, "Medium")
})
export type Declared = typeof Declared.Type

/** The names of the parameters that have a place in a text. */
export const usedIn = (text: Value | undefined, { params }: Declared): Array<string> =>
  [...String(text).matchAll(placeholder)].map(([, name = ""]) => name).filter((name) => Object.hasOwn(params, name))

/** This is how a misspelt placeholder is found. */
const usesAll = (declared: Declared, texts: ReadonlyArray<Value | undefined>): Schema.FilterOutput => {
  const used = usedIn(texts.join(" "), declared)
  const unused = Object.keys(declared.params).find((name) => !used.includes(name))
  return unused === undefined || { path: ["params", unused], issue: `{${unused}} is used nowhere` }
}

export const Program = Schema.Struct({
  command: Schema.NonEmptyString,
  args: or(Schema.Array(Schema.String), []),
  env: or(Schema.Record(Schema.String, Schema.String), {}),
  cwd: or(Schema.String, ".")
})
export type Program = typeof Program.Type

const Command = Schema.Struct({ ...Declared.fields, ...Program.fields }).check(
  Schema.makeFilter((declared) => {
    const { args, command } = declared
    // The shell may be started by another program, such as env or sudo.
    const shell = [command, ...args].findIndex((word) => /(?:^|\/)(?:a|ba|da|z|k|fi)?sh$/.test(word))
    const flag = args.findIndex((arg, at) => at >= shell && /^-[a-z]+$/.test(arg) && arg.includes("c"))
    const script = args.slice(flag + 1).find((arg) => !arg.startsWith("-"))
    return shell >= 0 && flag >= 0 && usedIn(script, declared).length > 0
      ? { path: ["args"], issue: 'a shell would run this value: pass it after the script, and read it as "$1"' }
      : usesAll(declared, args)
  })
)
export type Command = typeof Command.Type

const Intent = Schema.Struct({
  ...Declared.fields,
  serial: Schema.NonEmptyString,
  kind: Schema.Literals(["broadcast", "activity", "service", "foreground_service"]),
  action: Schema.optionalKey(shaped(/^[A-Za-z][\w.-]*$/, "an action such as android.intent.action.VIEW")),
  component: Schema.optionalKey(shaped(/^[A-Za-z][\w.]*\/[\w.$]+$/, "PACKAGE/CLASS")),
  package: Schema.optionalKey(shaped(/^[A-Za-z][\w.]*$/, "a package name")),
  data: Schema.optionalKey(shaped(/^[A-Za-z][\w+.-]*:/, "a URI with a fixed scheme")),
  extras: or(Schema.Record(Schema.String, Value), {})
}).check(
  Schema.makeFilter((intent) =>
    (intent.action ?? intent.component)
      ? usesAll(intent, [intent.data, ...Object.values(intent.extras)])
      : "an intent needs an action or a component"
  )
)
export type Intent = typeof Intent.Type

const Query = Schema.Struct({
  ...Declared.fields,
  serial: Schema.NonEmptyString,
  uri: shaped(/^content:\/\/[\w.-]+(?:\/|$)/, "a content:// URI with a fixed authority"),
  columns: Schema.NonEmptyArray(shaped(/^\w+$/, "a column's name")),
  where: Schema.optionalKey(Schema.NonEmptyString),
  sort: Schema.optionalKey(Schema.NonEmptyString),
  max_rows: or(whole(1, 10_000), 100)
}).check(
  Schema.makeFilter((query) => {
    const isText = (name: string): boolean => query.params[name]?.type === "string" && !query.params[name].enum
    return usedIn(`${query.where} ${query.sort}`, query).some(isText)
      ? "where and sort are SQL, so they take only numbers, booleans and strings with an enum"
      : usesAll(query, [query.uri, query.where, query.sort])
  })
)
export type Query = typeof Query.Type

// oxfmt-ignore
export const fields = {
  timeout_secs: setting(between(0.01, 3600), 30, "For one call of a capability"),
  calls_in_flight: setting(whole(1, 1024), 32, "For each provider; a further call gets busy"),
  risks: setting(Schema.Record(Schema.String, RiskLevel), {}, 'Raises a risk, or sets that of an MCP tool: { "CAPABILITY or PROVIDER" = "High" }'),
  mcp_servers: setting(table((key) => isWord(key) && key !== "dipecs", `${aWord}, other than dipecs`, Program), {}, 'MCP servers whose tools become capabilities: { NAME = { command = "PROGRAM", args = [] } }'),
  commands: setting(byId(Command), {}, "Fixed commands as capabilities, by id (docs/bridges.md)"),
  intents: setting(byId(Intent), {}, "Android intents as capabilities, by id"),
  queries: setting(byId(Query), {}, "Android content queries as capabilities, by id"),
  chains: setting(byId(Chain), {}, "Tool chains as capabilities, by id (docs/aci.md)")
}
