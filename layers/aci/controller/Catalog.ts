/** Which of the capabilities that providers list are offered, by whom and at what risk. */
import * as Schema from "effect/Schema"
import * as Aci from "../../../schema/Aci.ts"
import { isReserved } from "../../../schema/AciConfig.ts"
import { riskier, type RiskLevel } from "../../../schema/Intent.ts"
import * as Json from "../Json.ts"
import type { Provider } from "./Provider.ts"

const maxCapabilities = 256
const maxSchemaBytes = 32 * 1024

export interface Listing {
  readonly capabilities: ReadonlyArray<Aci.Capability>
  /** Why others were left out. */
  readonly faults: ReadonlyArray<string>
}

const decode = Schema.decodeUnknownResult(Aci.Capability)

const faultOf = ({ id, params_schema, permissions }: Aci.Capability, provider: Provider): string | undefined => {
  if (isReserved(id) && provider.kind !== "builtin") return "main.dipecs is reserved"
  if (Json.bytesOf(params_schema) > maxSchemaBytes) return "its schema is over 32 KiB"
  if (params_schema.type !== "object") return 'its params_schema must have the type "object"'
  const beyond = permissions.find((permission) => !provider.permissions.includes(permission))
  return beyond && `it needs ${beyond}, which its manifest and grant do not both have`
}

/** One that is invalid costs only itself. */
export const admit = (items: ReadonlyArray<unknown>, provider: Provider): Listing => {
  const capabilities: Array<Aci.Capability> = []
  const faults = items.length > maxCapabilities ? [`Only its first ${maxCapabilities} capabilities count.`] : []
  for (const [index, item] of items.slice(0, maxCapabilities).entries()) {
    const result = decode(item)
    if (result._tag === "Failure") {
      faults.push(`Capability ${index + 1} is invalid: ${result.failure.message.replace(/\s+/g, " ").slice(0, 200)}.`)
      continue
    }
    const fault = faultOf(result.success, provider)
    if (fault) faults.push(`${result.success.id} is left out: ${fault}.`)
    else capabilities.push(result.success)
  }
  return { capabilities, faults }
}

type Risks = Readonly<Record<string, RiskLevel>>

/** An MCP tool's Medium is a guess of ours, and so the one risk that can be lowered. */
const riskOf = ({ id, risk }: Aci.Capability, { kind, name }: Provider, risks: Risks): RiskLevel => {
  const set = [id, name].flatMap((key) => (Object.hasOwn(risks, key) && risks[key]) || [])
  return kind === "mcp" ? (set[0] ?? risk) : set.reduce((most, each) => (riskier(each, most) ? each : most), risk)
}

/** By id, which belongs to the first provider that lists it. */
export const offers = (
  members: Iterable<{ readonly provider: Provider; readonly listing: () => Listing }>,
  risks: Risks
): Map<string, Aci.Offer> => {
  const all = new Map<string, Aci.Offer>()
  for (const { listing, provider } of members) {
    const own = listing().capabilities.filter(({ id }) => !all.has(id))
    const ids = new Set(own.map(({ id }) => id))
    for (const { undo, ...capability } of own) {
      const risk = riskOf(capability, provider, risks)
      // Or a provider could have another's capability called with parameters of its choosing.
      all.set(capability.id, { ...capability, ...(undo && ids.has(undo) && { undo }), risk, provider: provider.name })
    }
  }
  return all
}
