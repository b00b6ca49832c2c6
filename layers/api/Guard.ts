/** Lets a request through if its token has the endpoint's scope. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Caller, Forbidden, ForDevices, Guard, NeededScope, Unauthorized, type Unavailable } from "../../schema/Api.ts"
import { Scope, type Token } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { digestOf } from "../Secrets.ts"
import { Tokens } from "../store/Tokens.ts"
import { unavailable } from "./Operations.ts"

export const layer = (apiToken: string): Layer.Layer<Guard, never, Tokens> =>
  Layer.effect(
    Guard,
    Effect.map(Tokens, (tokens) => {
      const apiDigest = digestOf(apiToken)
      const owner = { name: "owner", scopes: Scope.literals, device: undefined }
      const holderOf = (digest: string): Effect.Effect<Omit<Token, "issued_ms"> | undefined, Unavailable> =>
        digest === apiDigest
          ? Effect.succeed(owner)
          : unavailable("The token could not be checked")(tokens.find(digest))
      return {
        bearer: Effect.fnUntraced(function* (handler, { credential, endpoint: { annotations } }) {
          const finding = holderOf(digestOf(Redacted.value(credential)))
          const [holder, needed] = [yield* finding, Context.get(annotations, NeededScope)]
          if (holder === undefined)
            return yield* new Unauthorized({ message: "Send a valid token as Authorization: Bearer TOKEN." })
          const { device, name, scopes } = holder
          if (device && !Context.get(annotations, ForDevices))
            return yield* new Forbidden({
              message: "A device's token can only upload, and read that device's decisions."
            })
          if (!device && !scopes.includes(needed))
            return yield* new Forbidden({ message: `This token lacks the ${needed} scope.` })
          const isValid = Effect.match(finding, { onSuccess: Boolean, onFailure: () => false })
          return yield* Effect.provideService(handler, Caller, { name, device, isValid })
        })
      }
    })
  )

/** The device that a request may name, or the one that its token is for. */
export const deviceFor = (named: DeviceId | undefined): Effect.Effect<DeviceId | undefined, Forbidden, Caller> =>
  Caller.use(({ device = named }) =>
    (named ?? device) === device
      ? Effect.succeed(device)
      : Effect.fail(new Forbidden({ message: `This token is for the device ${device}, and not for ${named}.` }))
  )
