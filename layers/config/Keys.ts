/** The configuration's keys as a flat table, read off its schema. */
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import * as SchemaAST from "effect/SchemaAST"
import { closest, distance } from "fastest-levenshtein"
import { Config } from "../../schema/Config.ts"

export interface Key {
  /** As in `policy.cooldown_mins`. */
  readonly name: string
  readonly variable: string
  readonly fallback: unknown
  readonly description: string
  /** The words that it, or each of its items, can be. */
  readonly choices: ReadonlyArray<unknown>
}

export const valueAt = (tree: unknown, name: string): unknown =>
  name.split(".").reduce((branch, key) => (Object.hasOwn(Object(branch), key) ? Object(branch)[key] : undefined), tree)

const choicesOf = (ast: SchemaAST.AST | undefined): ReadonlyArray<unknown> => {
  if (ast?._tag === "Arrays") return choicesOf(ast.rest[0])
  return ast?._tag === "Union" ? ast.types.flatMap((type) => (type._tag === "Literal" ? [type.literal] : [])) : []
}

export const defaults: Config = Schema.decodeSync(Config)({})

/** A key has a description, and a section has none. */
const walk = (ast: SchemaAST.AST, path: ReadonlyArray<string>): Array<Key> => {
  const [name, description] = [path.join("."), SchemaAST.resolveDescription(ast)]
  if (description === undefined && ast._tag === "Objects")
    return ast.propertySignatures.flatMap((field) => walk(field.type, [...path, String(field.name)]))
  const variable = `DIPECS_${path.join("_").toUpperCase()}`
  return [
    { name, variable, fallback: valueAt(defaults, name), description: description ?? "", choices: choicesOf(ast) }
  ]
}

export const all: ReadonlyArray<Key> = walk(SchemaAST.toType(Config.ast), [])

/** A value as it may be shown: without tokens, keys and the values of a program's variables. */
export const shown = (name: string, value: unknown): unknown => {
  if (Predicate.isObject(value)) return Record.map(value, (each, key) => shown(`${name}.${key}`, each))
  return value && /^\w*\.?\w*[._](?:token|key)$|^database_url$|^aci\.(?:mcp_servers|commands)\..+\.env\./.test(name)
    ? "(hidden)"
    : value
}

/** A name's section, or "" at the top. */
export const sectionOf = (name: string): string => name.slice(0, Math.max(name.indexOf("."), 0))

export const lastPartOf = (name: string): string => name.slice(name.indexOf(".") + 1)

/** The likeliest meaning of a name that is not known, in words to put after saying so. */
export const suggestion = (name: string, known: ReadonlyArray<string>): string => {
  const misplaced = known.find((each) => lastPartOf(each) === lastPartOf(name))
  const nearest = closest(name, [...known])
  const meant = misplaced ?? (distance(name, nearest) <= Math.max(2, name.length / 4) ? nearest : undefined)
  return meant === undefined ? "" : ` (did you mean ${meant}?)`
}
