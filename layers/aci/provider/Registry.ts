/** A provider's capabilities by action, and the router to them. It checks no token. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Aci from "../../../schema/Aci.ts"
import { type AciError, cannot } from "../AciError.ts"
import type { Capability } from "./Capability.ts"

export interface Registry {
  readonly list: () => ReadonlyArray<Aci.Capability>
  readonly register: (capability: Capability) => Effect.Effect<void, AciError>
  /** Says whether there was one. Its calls in flight go on. */
  readonly unregister: (id: string) => Effect.Effect<boolean>
  readonly route: (action: string, params: unknown, caller?: string) => Effect.Effect<Aci.Response>
}

const validate = Schema.decodeEffect(Aci.Capability)

/** `permissions` are the manifest's, and no capability may need another. */
export const make = (
  capabilities: Iterable<Capability>,
  permissions: ReadonlyArray<string> = []
): Effect.Effect<Registry, AciError> =>
  Effect.suspend(() => {
    const known = new Map<string, Capability>()
    const list = (): ReadonlyArray<Aci.Capability> => Array.from(known.values(), ({ info }) => info)
    const faultOf = (info: Aci.Capability): string | undefined => {
      if (known.has(info.id)) return "it is already registered"
      if (info.params_schema.type !== "object") return "its parameters must be a struct"
      const lacking = info.permissions.filter((permission) => !permissions.includes(permission))
      return lacking.length > 0 ? `add ${lacking.join(", ")} to the provider's permissions` : undefined
    }
    const register = Effect.fnUntraced(function* (capability: Capability) {
      const refusal = cannot(`register ${capability.info.id}`)
      const fault = faultOf(yield* Effect.mapError(validate(capability.info), refusal))
      if (fault) return yield* refusal(fault)
      known.set(capability.info.id, capability)
    })
    return Effect.as(Effect.forEach(capabilities, register), {
      list,
      register,
      unregister: (id) => Effect.sync(() => known.delete(id)),
      route: (action, params, caller = Aci.controllerName) =>
        Effect.suspend(() => {
          if (action === Aci.listAction) return Effect.succeed(Aci.ok(list()))
          return (
            known.get(action)?.run(params, caller) ??
            Effect.succeed(Aci.error("unknown_action", "There is no such capability.", { actions: [...known.keys()] }))
          )
        })
    } satisfies Registry)
  })
