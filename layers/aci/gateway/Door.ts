/** The daemon's own ACI socket. Its tokens can call, and nothing else, so whoever is given one cannot approve. */
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import type * as Scope from "effect/Scope"
import * as Aci from "../../../schema/Aci.ts"
import type { Access, DataFolder } from "../../daemon/DataFolder.ts"
import type { StoreError } from "../../store/StoreError.ts"
import { digestOf, newSecret } from "../../Secrets.ts"
import { Tokens } from "../../store/Tokens.ts"
import { type AciError, cannot } from "../AciError.ts"
import * as Home from "../provider/Home.ts"
import { unsent } from "../Responses.ts"
import * as Endpoint from "../transport/Endpoint.ts"
import type { Gateway } from "./Gateway.ts"

export const open: (
  folder: DataFolder,
  gateway: Gateway
) => Effect.Effect<void, AciError | StoreError, Tokens | Scope.Scope> = Effect.fnUntraced(function* (folder, gateway) {
  const issued = yield* Tokens
  const tokens: Access["tokens"] = { cli: newSecret(), mcp: newSecret(), ask: newSecret() }
  const own = new Map(Record.toEntries(tokens).map(([name, secret]) => [digestOf(secret), { name, scopes: ["call"] }]))

  const call: Aci.Call = Effect.fnUntraced(function* ({ action, caller, params, token }) {
    const digest = digestOf(token)
    const holder = own.get(digest) ?? (yield* Effect.orElseSucceed(issued.find(digest), () => null))
    if (holder === null) return unsent("The store could not be read.")
    if (holder === undefined) return Aci.error("unauthorized", "The token is not valid.")
    if (!holder.scopes.includes("call")) return Aci.error("forbidden", "This token lacks the call scope.")
    if (holder.name !== caller) return Aci.error("forbidden", "The token was issued to another caller.")
    return yield* gateway(caller, action, params)
  })

  const socket = yield* Effect.try({ try: () => Home.placeOf(folder.socket), catch: cannot("take calls") })
  yield* folder.admit({ endpoint: yield* Endpoint.serve(`unix:${socket}`, call), tokens })
})
