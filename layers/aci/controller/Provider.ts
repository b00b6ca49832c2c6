/** The shape that every kind of provider has for the controller. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Aci from "../../../schema/Aci.ts"

export interface Link {
  /** Its data is an array of capabilities, as yet unchecked. */
  readonly list: (mayWake: boolean) => Effect.Effect<Aci.Response>
  /** The controller interrupts it at the time limit. */
  readonly call: (action: string, params: unknown) => Effect.Effect<Aci.Response>
  /** What it wrote when it last failed to start. That may hold its secrets, so it is for a person and for no caller. */
  readonly complaint?: () => string | undefined
}

export interface Provider extends Pick<Aci.ProviderStatus, "name" | "kind" | "permissions"> {
  /** When this changes, the provider is closed and opened again. */
  readonly identity: string
  /** Its capabilities, if they are known without asking. */
  readonly fixed?: ReadonlyArray<Aci.Capability>
  /** What a call comes to, where dipecs itself carries it out. */
  readonly runs?: (params: unknown) => unknown
  /** `changed` is for one that says by itself when it should be asked again. */
  readonly open: (changed: () => void) => Effect.Effect<Link, never, Scope.Scope>
}

export const fixed = (
  name: string,
  kind: Provider["kind"],
  capabilities: ReadonlyArray<Aci.Capability>,
  call: Link["call"]
): Provider => ({
  name,
  kind,
  permissions: [...new Set(capabilities.flatMap(({ permissions }) => permissions))],
  identity: JSON.stringify(capabilities),
  fixed: capabilities,
  open: () => Effect.succeed({ list: () => Effect.succeed(Aci.ok(capabilities)), call })
})
