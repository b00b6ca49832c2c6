/** Knows the providers and their capabilities, and reaches them. It asks no policy: only the executor of calls may `invoke`. */
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Aci from "../../../schema/Aci.ts"

/** Its message tells a person what to do. */
export class ControllerError extends Schema.TaggedError<ControllerError>()("ControllerError", {
  message: Schema.String
}) {}

/** What a call would reach, as a person is shown it. */
export interface Aim {
  readonly provider: string
  readonly description: string
  readonly runs?: unknown
  /** A digest that differs if the same call would reach anything else. */
  readonly identity: string
}

export interface Controller {
  /** Those that can be called, as last known. These four do no I/O. */
  readonly offers: () => ReadonlyArray<Aci.Offer>
  readonly find: (id: string) => Aci.Offer | undefined
  readonly aim: (id: string, params: unknown) => Aim | undefined
  readonly providers: () => ReadonlyArray<Aci.ProviderStatus>
  /** Asks the providers anew, unless that was just done. It takes a second at most, whatever they do. */
  readonly refresh: Effect.Effect<void>
  /** Ends within the time limit of a call. */
  readonly invoke: (id: string, params: unknown) => Effect.Effect<Aci.Response>
  /** Makes a provider known by the absolute path of its manifest. It is not granted yet. */
  readonly add: (manifest: string) => Effect.Effect<Aci.ProviderStatus, ControllerError>
  /** Allows a provider, with these permissions, or with those that its manifest asks for now. */
  readonly grant: (
    name: string,
    permissions?: ReadonlyArray<string>
  ) => Effect.Effect<Aci.ProviderStatus, ControllerError>
  readonly remove: (name: string) => Effect.Effect<void, ControllerError>
}
