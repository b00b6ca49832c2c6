/** Chains as callers see them: as capabilities like any other. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Aci from "../../../schema/Aci.ts"
import { type Chain, Steps } from "../../../schema/Chain.ts"
import type { Config } from "../../../schema/Config.ts"
import { RiskLevel } from "../../../schema/Intent.ts"
import type { Controller } from "../controller/Controller.ts"

export const adHoc = "main.dipecs.chain"

export const Given = Schema.Struct({ steps: Steps })

const offer = (
  id: string,
  description: string,
  params_schema: Aci.Offer["params_schema"],
  risk: RiskLevel
): Aci.Offer => ({
  id,
  name: id,
  description,
  params_schema,
  risk,
  permissions: [],
  provider: "dipecs"
})

/** A chain's parameters are those that its steps take from `params`. Each step's own schema checks their values. */
const schemaOf = ({ steps }: Chain): Aci.Offer["params_schema"] => {
  const names = [...new Set(JSON.stringify(steps).match(/(?<="\$from":"params\.)\w+/g))]
  return { type: "object", properties: Object.fromEntries(names.map((name) => [name, {}])), required: names }
}

/** A declared chain is as risky as its riskiest step, and is offered only while all of them are. */
const offers = (
  declared: Readonly<Record<string, Chain>>,
  find: (id: string) => Aci.Offer | undefined
): Array<Aci.Offer> => [
  offer(
    adHoc,
    "Calls several capabilities in order. Each is authorized by itself, and if one fails the earlier ones are undone.",
    Schema.toJsonSchemaDocument(Given).schema,
    "Low"
  ),
  ...Object.entries(declared).flatMap(([id, chain]) => {
    const risks = chain.steps.map(({ action }) => find(action)?.risk)
    const risk = RiskLevel.literals.findLast((level) => risks.includes(level))
    return risk && !risks.includes(undefined) && !find(id) ? [offer(id, chain.description, schemaOf(chain), risk)] : []
  })
]

/** All that can be called now. */
export const withOffers = (config: () => Config, controller: Controller["Service"]): Effect.Effect<Array<Aci.Offer>> =>
  Effect.map(controller.refresh, () => [...controller.offers(), ...offers(config().aci.chains, controller.find)])
