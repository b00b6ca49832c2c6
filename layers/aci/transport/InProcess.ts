/** ACI within one process. Messages are copied as JSON, so that a provider behaves as it would behind a socket. */
import * as Effect from "effect/Effect"
import type * as Aci from "../../../schema/Aci.ts"
import * as Json from "../Json.ts"
import * as Wire from "./Wire.ts"

export const connect =
  (call: Aci.Call): Aci.Call =>
  (request) =>
    Effect.suspend(() => {
      const text = Wire.printRequest(request)
      if (typeof text !== "string") return Effect.succeed(text)
      return Effect.map(Wire.answer(call, Json.parse(text)), (response) =>
        Wire.responseOf(Json.parse(Wire.printResponse(response)))
      )
    })
