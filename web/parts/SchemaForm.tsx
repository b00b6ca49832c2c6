/** A form made from a JSON Schema of an object. What is no scalar is typed as JSON, and the daemon checks it all. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { VNode } from "preact"
import { printable } from "../../src/explain/Text.ts"
import type { Failure } from "../Client.ts"

type Json = Readonly<Record<string, unknown>>

export interface Field {
  readonly name: string
  readonly type: unknown
  readonly options: ReadonlyArray<unknown> | undefined
  readonly isRequired: boolean
  readonly hint: string
}

// A provider wrote the schema, so any part may have any shape.
const object = (value: unknown): Json => (Predicate.isObject(value) ? value : {})
const list = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [])

/** An optional value is often written as a choice between it and null. */
const flattened = (schema: Json): Json => {
  const choices = list(schema.anyOf).filter((choice) => object(choice).type !== "null")
  const isNumber = object(choices[0]).type === "number"
  return Object.assign({}, choices.length === 1 || isNumber ? choices[0] : {}, ...list(schema.allOf), schema)
}

export const fieldsOf = ({ properties, required }: Json): Array<Field> =>
  Object.entries(object(properties)).map(([name, schema]) => {
    const { description, enum: options, type } = flattened(object(schema))
    return {
      name,
      type: [type].flat().find((each) => each !== "null"),
      options: Array.isArray(options) ? options : type === "boolean" ? [true, false] : undefined,
      isRequired: list(required).includes(name),
      hint: typeof description === "string" ? description : ""
    }
  })

export const valuesOf = (fields: ReadonlyArray<Field>, form: FormData): Effect.Effect<Json, Failure> =>
  Effect.forEach(fields, ({ name, options, type }) => {
    const text = String(form.get(`field.${name}`) ?? "")
    return Effect.try({
      try: (): unknown =>
        text === ""
          ? undefined
          : options
            ? options[Number(text)]
            : type === "string"
              ? text
              : isNumeric(type)
                ? Number(text)
                : JSON.parse(text),
      catch: () => ({ _tag: "Invalid", message: `${name} is not JSON. Text needs "quotes".` })
    }).pipe(Effect.map((value) => (value === undefined ? [] : [[name, value] as const])))
  }).pipe(Effect.map((entries) => Object.fromEntries(entries.flat())))

const isNumeric = (type: unknown): boolean => type === "number" || type === "integer"

const Control = ({ isRequired, name, options, type }: Field): VNode => {
  const common = { name: `field.${name}`, required: isRequired }
  if (options) {
    return (
      <select {...common}>
        <option value="" />
        {options.map((option, index) => (
          <option value={index}>{typeof option === "string" ? option : JSON.stringify(option)}</option>
        ))}
      </select>
    )
  }
  if (isNumeric(type)) return <input {...common} type="number" step={type === "integer" ? 1 : "any"} />
  return type === "string" ? (
    <input {...common} autocomplete="off" />
  ) : (
    <textarea {...common} placeholder="JSON" rows={2} />
  )
}

export const Fields = ({ fields }: { readonly fields: ReadonlyArray<Field> }): VNode => (
  <>
    {fields.map((field) => (
      <label class="field" key={field.name}>
        <span>
          {printable(field.name)}{" "}
          <small>{[!field.isRequired && "optional", field.hint].filter(Boolean).join(" · ")}</small>
        </span>
        <Control {...field} />
      </label>
    ))}
  </>
)
