/** Providers, capabilities and approvals, for a person. Their words are other programs', so none may steer the terminal. */
import { pendingId } from "../../layers/aci/Responses.ts"
import type * as Aci from "../../schema/Aci.ts"
import type { Approval, Catalogue } from "../../schema/Daemon.ts"
import * as Requests from "../../src/explain/Requests.ts"
import * as Words from "../../src/explain/Words.ts"
import { labelled, printable, printableJson } from "./Text.ts"

const maxDescription = 100

const brief = (text: string): string => {
  const line = printable(text.replace(/\s+/g, " ").trim())
  return line.length > maxDescription ? `${line.slice(0, maxDescription - 1)}…` : line
}

export const ofProvider = ({ detail, name, permissions, state }: Aci.ProviderStatus): string =>
  `${name}: ${state.replace("_", " ")}${permissions.length > 0 ? `, with the permissions ${permissions.join(", ")}` : ""}${detail ? `. ${printable(detail)}` : ""}`

const ofOffer = ({ description, id, params_schema: { properties }, risk }: Aci.Offer): readonly [string, string] => [
  `${id}(${brief(Object.keys(Object(properties)).join(", "))})`,
  `${risk.padEnd(6)}  ${brief(description)}`
]

export const render = (found: Catalogue): string =>
  found.providers
    .map((provider) => {
      const offers = found.capabilities.filter((offer) => offer.provider === provider.name)
      return [ofProvider(provider), ...(offers.length > 0 ? [labelled(offers.map(ofOffer), "  ")] : [])].join("\n")
    })
    .join("\n\n")

export const ofError = (response: Aci.Response): string => {
  const { code, error } = response
  const call_id = pendingId(response)
  return printable(
    call_id === undefined
      ? `${error?.message} (${code} ${error?.code})`
      : `It waits for approval: dipecs approve ${call_id}. Its result is then at: dipecs aci call aci.result '${JSON.stringify({ call_id })}'`
  )
}

/** The parameters are shown whole. */
export const ofApproval = (approval: Approval): string => {
  const { call } = approval
  return labelled([
    ...Requests.ofApproval(approval),
    ...Words.under("Which says", call?.description ? [brief(call.description)] : []),
    ...Words.under("With", call ? printableJson(call.params).split("\n") : [])
  ])
}
