/**
 * Writes values of a schema as JSON, one to a line, straight into bytes, and says where the members with certain keys
 * stand. It compiles the schema to code in which keys and enums are constants. That takes a quarter of the time of
 * stringifying, searching and encoding; the serializers of Ajv and the like build strings, and gain nothing.
 *
 * Members stand in the schema's order, and those that it does not name are left out.
 */
import type * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { compileFunction } from "node:vm"
import { putJson, putNumber, putString } from "./Scalars.ts"

export interface Written {
  /** Valid until the next call. */
  readonly bytes: Buffer
  /** Where each marked member starts, at its comma, and ends. */
  readonly marks: ReadonlyArray<number>
}

type Put = (view: DataView, at: number, value: unknown, marks: Array<number>) => number

const alternatives = (ast: AST.AST): ReadonlyArray<AST.AST> =>
  AST.isUnion(ast) ? ast.types.flatMap(alternatives) : [ast]

/** Eight bytes at a time. What it writes past the text's end is written over next. */
const constant = (text: string): string => {
  const bytes = Buffer.from(text)
  const padded = Buffer.concat([bytes, Buffer.alloc(7)])
  let code = ""
  for (let at = 0; at < bytes.length; at += 8) code += `view.setFloat64(at + ${at}, ${padded.readDoubleLE(at)}, true);`
  return `${code} at += ${bytes.length};`
}

/** Each part starts with a comma, and the first of those becomes the bracket. */
const bracketed = ([open, close]: string, parts: string): string =>
  `const start = at; ${parts} if (at === start) at++;
   view.setUint8(start, ${open?.charCodeAt(0)}); view.setUint8(at++, ${close?.charCodeAt(0)});`

/** Tells a struct from the others in its union, by its fixed members. */
const isTagged = ({ propertySignatures }: AST.Objects): string =>
  propertySignatures
    .filter(({ type }) => AST.isLiteral(type) && !AST.isOptional(type))
    .map(
      ({ name, type }) =>
        ` && value[${JSON.stringify(name)}] === ${JSON.stringify(AST.isLiteral(type) && type.literal)}`
    )
    .join("")

const compile = (root: AST.AST, marked: ReadonlyArray<string>): Put => {
  const structs = new Map<AST.Objects, string>()
  const definitions: Array<string> = []

  const member = ({ name, type }: AST.PropertySignature): string => {
    const mark = marked.includes(String(name)) ? "marks.push(at);" : ""
    return `{ const value = object[${JSON.stringify(name)}];
      if (value !== undefined) { ${mark} ${valueAfter(`,${JSON.stringify(name)}:`, type)} ${mark} } }`
  }

  const struct = (ast: AST.Objects): string => {
    const known = structs.get(ast)
    if (known) return known
    const name = `putStruct${structs.size}`
    structs.set(ast, name)
    const members = bracketed("{}", ast.propertySignatures.map(member).join(""))
    definitions.push(`const ${name} = (view, at, object, marks) => { ${members} return at };`)
    return name
  }

  /** For each thing that the value may be: the test for it, and the code that writes it after `before`. */
  const cases = (before: string, ast: AST.AST): ReadonlyArray<readonly [test: string, code: string]> => {
    const exactly = (known: unknown): readonly [string, string] => [
      `value === ${JSON.stringify(known)}`,
      constant(before + JSON.stringify(known))
    ]
    const key = constant(before)
    if (AST.isLiteral(ast)) return [exactly(ast.literal)]
    if (AST.isNull(ast)) return [exactly(null)]
    if (AST.isBoolean(ast)) return [exactly(false), exactly(true)]
    if (AST.isString(ast)) return [[`typeof value === "string"`, `${key} at = putString(view, at, value)`]]
    if (AST.isNumber(ast)) return [[`typeof value === "number"`, `${key} at = putNumber(view, at, value)`]]
    if (AST.isObjects(ast) && ast.indexSignatures.length === 0)
      return [[`value !== null ${isTagged(ast)}`, `${key} at = ${struct(ast)}(view, at, value, marks)`]]
    if (!AST.isArrays(ast) || !ast.rest[0] || ast.elements.length + ast.rest.length > 1) return []
    const items = `for (let index = 0, list = value; index < list.length; index++) {
      const value = list[index]; ${valueAfter(",", ast.rest[0])} }`
    return [["Array.isArray(value)", `${key} ${bracketed("[]", items)}`]]
  }

  const valueAfter = (before: string, ast: AST.AST): string =>
    alternatives(ast)
      .flatMap((each) => cases(before, each))
      .reduceRight(
        (otherwise, [test, code]) => `if (${test}) { ${code} } else ${otherwise}`,
        `{ ${constant(before)} at = putJson(view, at, value) }`
      )

  const line = `${valueAfter("", root)} ${constant("\n")}`
  const source = `${definitions.join("\n")} return (view, at, value, marks) => { ${line} return at }`
  return compileFunction(source, ["putJson", "putNumber", "putString"])(putJson, putNumber, putString)
}

export const writer = <A>(
  schema: Schema.Codec<A>,
  marked: ReadonlyArray<string>
): ((values: ReadonlyArray<A>) => Written) => {
  const put = compile(schema.ast, marked)
  let view = new DataView(new ArrayBuffer(2 ** 21))
  const write = (values: ReadonlyArray<A>): Written => {
    const marks: Array<number> = []
    try {
      const end = values.reduce((at, value) => put(view, at, value, marks), 0)
      return { bytes: Buffer.from(view.buffer, 0, end), marks }
    } catch (error) {
      if (!(error instanceof RangeError)) throw error
      view = new DataView(new ArrayBuffer(4 * view.byteLength))
      return write(values)
    }
  }
  return write
}
