/** Lets a request through if its token has the endpoint's scope. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Caller, Forbidden, Guard, NeededScope, Unauthorized } from "../../schema/Api.ts"
import { Scope } from "../../schema/Daemon.ts"
import { digestOf } from "../Secrets.ts"
import { Tokens } from "../store/Tokens.ts"

export const layer = (apiToken: string): Layer.Layer<Guard, never, Tokens> =>
  Layer.effect(
    Guard,
    Effect.map(Tokens, (tokens) => {
      const apiDigest = digestOf(apiToken)
      const scopesOf = (digest: string): ReadonlyArray<Scope> | undefined =>
        digest === apiDigest ? Scope.literals : tokens.find(digest)?.scopes
      return {
        bearer: Effect.fnUntraced(function* (handler, { credential, endpoint }) {
          const digest = digestOf(Redacted.value(credential))
          const [scopes, needed] = [scopesOf(digest), Context.get(endpoint.annotations, NeededScope)]
          if (scopes === undefined)
            return yield* new Unauthorized({ message: "Send a valid token as Authorization: Bearer TOKEN." })
          if (!scopes.includes(needed))
            return yield* new Forbidden({ message: `This token lacks the ${needed} scope.` })
          return yield* Effect.provideService(handler, Caller, { isRevoked: () => scopesOf(digest) === undefined })
        })
      }
    })
  )
