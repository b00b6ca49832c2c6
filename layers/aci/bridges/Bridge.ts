/** A capability that the configuration declares. Each is a provider of its own, so that one's failures cost no other. */
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Struct from "effect/Struct"
import * as Aci from "../../../schema/Aci.ts"
import { type Declared, type Param, placeholder, type Value } from "../../../schema/AciConfig.ts"
import * as Params from "../controller/Params.ts"
import { fixed, type Provider } from "../controller/Provider.ts"

/** Of every parameter, checked. */
export type Values = Readonly<Record<string, Value>>

export type Bridge<D> = (declared: D, values: Values) => Effect.Effect<Aci.Response>

/** What it would do, for the person who must approve it. */
export type Show<D> = (declared: D, values: Values) => unknown

/** In one pass, so that a value that looks like a placeholder stays as it is. */
export const fill = (text: string, values: Values, write: (value: Value) => string = String): string =>
  text.replace(placeholder, (whole, name) => (Object.hasOwn(values, name) ? write(values[name] ?? "") : whole))

const schemaOf = ({ type, ...rest }: Param): object => ({
  type: type === "long" ? "integer" : type,
  ...(type === "string" && { maxLength: 4096 }),
  ...Struct.omit(rest, ["allow_dash"])
})

/** An argument cannot hold a NUL or half a character, and a larger number is written with an exponent. */
const isWritable = (value: Value): boolean =>
  typeof value === "number" ? Math.abs(value) <= Number.MAX_SAFE_INTEGER : !/[\0\p{Cs}]/u.test(String(value))

export const provider = <D extends Declared>(
  id: string,
  declared: D,
  bridge: { readonly run: Bridge<D>; readonly show: Show<D> }
): Provider => {
  const { description, params, risk } = declared
  const defaults = Object.entries(params).flatMap(([name, param]) =>
    "default" in param ? [[name, param.default]] : []
  )
  const params_schema = {
    type: "object",
    properties: Record.map(params, schemaOf),
    required: Object.keys(params).filter((name) => params[name]?.default === undefined),
    additionalProperties: false
  }
  const capability = { id, name: id, description, params_schema, risk, permissions: [] }

  const valuesOf = (given: unknown): Values => ({ ...Object.fromEntries(defaults), ...Object(given) })

  const call = (_: string, given: unknown): Effect.Effect<Aci.Response> => {
    const values = valuesOf(given)
    const unwritable = Object.entries(values).find(([, value]) => !isWritable(value))
    // Here there is no program behind the controller to check them again.
    const fault =
      Params.fault(params_schema, values) ?? (unwritable && `params.${unwritable[0]}: No argument can hold this value.`)
    return fault ? Effect.succeed(Aci.error("bad_params", fault)) : bridge.run(declared, values)
  }

  return {
    ...fixed(id, "bridge", [capability], call),
    identity: JSON.stringify(declared),
    runs: (given) => bridge.show(declared, valuesOf(given))
  }
}
