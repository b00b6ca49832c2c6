/** Chains as callers see them: as capabilities like any other. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Aci from "../../../schema/Aci.ts"
import { type Chain, Steps } from "../../../schema/Chain.ts"
import type { Config } from "../../../schema/Config.ts"
import { RiskLevel } from "../../../schema/Intent.ts"
import { valueAt } from "../../config/Keys.ts"
import type { Controller } from "../controller/Controller.ts"

type JsonSchema = Aci.Offer["params_schema"]

export const adHoc = "main.dipecs.chain"

export const Given = Schema.Struct({ steps: Steps })

const offer = (id: string, description: string, params_schema: JsonSchema, risk: RiskLevel): Aci.Offer => ({
  id,
  name: id,
  description,
  params_schema,
  risk,
  permissions: [],
  provider: Aci.controllerName
})

/** A chain's parameters are those that its steps take from `params`. One that is passed on whole has the step's schema for it. */
export const schemaOf = ({ steps }: Chain, find: Controller["find"]): JsonSchema => {
  const names = [...new Set(JSON.stringify(steps).match(/(?<="\$from":"params\.)[^."]+/g))]
  const passed = steps.flatMap(({ action, params = {} }) =>
    Object.entries(params).map(([key, value]) => ({
      from: Object(value).$from,
      schema: valueAt(find(action)?.params_schema.properties, key) ?? {}
    }))
  )
  // A reference would point into the step's schema.
  const of = (name: string): unknown =>
    passed.find(({ from, schema }) => from === `params.${name}` && !JSON.stringify(schema).includes('"$ref"'))
      ?.schema ?? {}
  return {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, of(name)])),
    required: names,
    additionalProperties: false
  }
}

/** All that can be called, as last known. A declared chain is as risky as its riskiest step, and is offered only while all of them are. */
export const offers = ({ aci }: Config, { find, offers: provided }: Controller): Array<Aci.Offer> => [
  ...provided(),
  offer(
    adHoc,
    "Calls several capabilities in order. Each is authorized by itself, and if one fails the earlier ones are undone.",
    Schema.toJsonSchemaDocument(Given, { onExcessProperty: "error" }).schema,
    "Low"
  ),
  ...Object.entries(aci.chains).flatMap(([id, chain]) => {
    const risks = chain.steps.map(({ action }) => find(action)?.risk)
    const risk = RiskLevel.literals.findLast((level) => risks.includes(level))
    return risk && !risks.includes(undefined) && !find(id)
      ? [offer(id, chain.description, schemaOf(chain, find), risk)]
      : []
  })
]

/** All that can be called now. */
export const withOffers = (config: () => Config, controller: Controller): Effect.Effect<Array<Aci.Offer>> =>
  Effect.map(controller.refresh, () => offers(config(), controller))
