/** The two responses whose `detail` a caller acts on. */
import * as Predicate from "effect/Predicate"
import * as Aci from "../../schema/Aci.ts"

export const unsent = (message: string): Aci.Response => Aci.error("unavailable", message, { sent: false })

/** Only such a request may be repeated. */
export const isUnsent = ({ error }: Aci.Response): boolean =>
  error?.code === "unavailable" && Predicate.hasProperty(error.detail, "sent") && error.detail.sent === false

export const pending = (call_id: string): Aci.Response =>
  Aci.error("pending", `It waits for a person to run dipecs approve. Ask for its end with ${Aci.resultAction}.`, {
    call_id
  })

export const pendingId = ({ error }: Aci.Response): string | undefined =>
  error?.code === "pending" && Predicate.hasProperty(error.detail, "call_id") ? String(error.detail.call_id) : undefined
