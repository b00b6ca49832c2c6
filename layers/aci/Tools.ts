/** Capabilities as a model's tools. */
import type * as Aci from "../../schema/Aci.ts"

/** Models' APIs allow no dot in a tool's name, and an id has no dash. */
export const nameOf = (id: string): string => id.replaceAll(".", "-")

export const idOf = (name: string): string => name.replaceAll("-", ".")

const notes = {
  Low: "",
  Medium: " A person may have to approve it first.",
  High: " It is never run, only noted as a suggestion."
}

export const descriptionOf = ({ description, risk }: Aci.Offer): string => description + notes[risk]
