/** What an administrator can do to a data folder. The API serves these, and a command runs them itself when no daemon does. */
import * as Effect from "effect/Effect"
import type { ProviderStatus } from "../../schema/Aci.ts"
import { BadRequest, Unavailable } from "../../schema/Api.ts"
import type { Answer, Approval, Catalogue, Forgotten, Receipt, Selection, Token, Verdict } from "../../schema/Daemon.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import * as Chains from "../aci/gateway/Chains.ts"
import { Daemon } from "../daemon/Daemon.ts"
import { Tokens } from "../store/Tokens.ts"

type Named = { readonly params: { readonly name: string } }

/** Shaped like the client that is derived from the API, so that either fits. */
export interface Operations<E = BadRequest | Unavailable> {
  readonly pause: () => Effect.Effect<void, E>
  readonly resume: () => Effect.Effect<void, E>
  readonly forget: (request: { readonly payload: Selection }) => Effect.Effect<Forgotten, E>
  readonly learn: (request: {
    readonly payload: { readonly arrivals: ReadonlyArray<Arrival> }
  }) => Effect.Effect<Receipt, E>
  readonly capabilities: () => Effect.Effect<Catalogue, E>
  readonly addProvider: (request: {
    readonly payload: { readonly manifest: string }
  }) => Effect.Effect<ProviderStatus, E>
  readonly grantProvider: (
    request: Named & { readonly payload: { readonly permissions?: ReadonlyArray<string> | undefined } }
  ) => Effect.Effect<ProviderStatus, E>
  readonly removeProvider: (request: Named) => Effect.Effect<void, E>
  readonly approvals: () => Effect.Effect<ReadonlyArray<Approval>, E>
  readonly review: (request: {
    readonly params: { readonly id: string }
    readonly payload: Answer
  }) => Effect.Effect<Verdict, E>
  readonly tokens: () => Effect.Effect<ReadonlyArray<Token>, E>
  readonly issueToken: (request: {
    readonly payload: Omit<Token, "issued_ms">
  }) => Effect.Effect<Token & { readonly secret: string }, E>
  readonly revokeToken: (request: Named) => Effect.Effect<void, E>
}

export const unavailable =
  (what: string) =>
  <A, R>(effect: Effect.Effect<A, { readonly message: string }, R>): Effect.Effect<A, Unavailable, R> =>
    Effect.mapError(effect, ({ message }) => new Unavailable({ message: `${what}: ${message}`, retry_after_secs: 5 }))

const refuse = (message: string): Effect.Effect<never, BadRequest> => Effect.fail(new BadRequest({ message }))

const asRefusal = <A>(effect: Effect.Effect<A, { readonly message: string }>): Effect.Effect<A, BadRequest> =>
  Effect.catch(effect, ({ message }) => refuse(message))

export const make: Effect.Effect<Operations, never, Daemon | Tokens> = Effect.gen(function* () {
  const daemon = yield* Daemon
  const tokens = yield* Tokens
  const {
    controller,
    reach: { approvals, dismiss }
  } = daemon
  /** A manifest and its program are one machine's. */
  const onThisMachine = <A>(effect: Effect.Effect<A, { readonly message: string }>): Effect.Effect<A, BadRequest> =>
    daemon.config().cluster ? refuse("A fleet has only the capabilities that its settings declare.") : asRefusal(effect)
  const unstored = unavailable("It could not be stored")
  return {
    pause: () => unavailable("Paused, but only until a restart")(daemon.setPaused(true)),
    resume: () => unavailable("Resumed, but only until a restart")(daemon.setPaused(false)),
    forget: ({ payload: { all = false, ...selection } }) => {
      if (all === Object.values(selection).some((value) => value !== undefined))
        return refuse("Name either all, or an app, a device or a time.")
      if ((selection.since_ms ?? 0) >= (selection.until_ms ?? Infinity))
        return refuse("That span is empty: since must come before until.")
      return unavailable("Forgetting did not finish. One that has begun is tried again every hour")(
        daemon.forget(selection)
      )
    },
    learn: ({ payload }) => unstored(daemon.learn(payload.arrivals)),
    capabilities: () =>
      Effect.map(Chains.withOffers(daemon.config, controller), (capabilities) => ({
        providers: controller.providers(),
        capabilities
      })),
    addProvider: ({ payload }) => onThisMachine(controller.add(payload.manifest)),
    grantProvider: ({ params, payload }) => onThisMachine(controller.grant(params.name, payload.permissions)),
    removeProvider: ({ params }) => asRefusal(controller.remove(params.name)),
    approvals: () => approvals.list,
    review: ({ params, payload }) => asRefusal(approvals.review(params.id, payload)),
    tokens: () => unavailable("The store could not be read")(tokens.list()),
    issueToken: ({ payload: { device, name, scopes } }) =>
      device && String(scopes) !== "ingest"
        ? refuse("A device's token has no other scope than ingest.")
        : Effect.flatMap(unstored(tokens.issue({ name, scopes, device })), (token) =>
            token
              ? Effect.succeed(token)
              : refuse(`There is a token named ${name} already. Revoke it, or choose another name.`)
          ),
    revokeToken: ({ params: { name } }) =>
      Effect.flatMap(unstored(tokens.revoke(name)), (wasThere) =>
        wasThere ? dismiss(name) : refuse(`There is no token named ${name}.`)
      )
  }
})
