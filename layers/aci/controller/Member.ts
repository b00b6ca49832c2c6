/** One provider of any kind, as the controller runs it: its list kept fresh, and its calls inside a bound, a breaker and a time limit. */
import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Latch from "effect/Latch"
import * as CircuitBreaker from "effect/persistence/CircuitBreaker"
import type * as Scope from "effect/Scope"
import * as Aci from "../../../schema/Aci.ts"
import type { Config } from "../../../schema/Config.ts"
import * as Catalog from "./Catalog.ts"
import type { Grants } from "./Grants.ts"
import { isUnsent, unsent } from "../Responses.ts"
import type { Provider } from "./Provider.ts"

export interface Member {
  readonly provider: Provider
  readonly listing: () => Catalog.Listing
  readonly health: () => Pick<Aci.ProviderStatus, "state" | "detail">
  /** Has its list asked for anew, and waits for that unless the provider is known to be slow. */
  readonly relist: Effect.Effect<void>
  readonly invoke: (id: string, params: unknown) => Effect.Effect<Aci.Response>
}

export interface Surroundings {
  readonly config: () => Config
  readonly grants: Grants
  /** Told when the listing has changed. */
  readonly relisted: () => void
}

/** The least time between two lists, the most that one may take, and what counts as slow. */
const listMs = { gap: 100, limit: 15_000, slow: 900 }
const failuresToOpen = 5

/** These say that the provider is unwell, and not that one call was wrong. */
const ailments: Readonly<Record<number, string>> = {
  [Aci.statuses.unauthorized]: "It refuses the token in its token file.",
  [Aci.statuses.bad_response]: "Its answer was no ACI response.",
  [Aci.statuses.unavailable]: "It went away during a call.",
  [Aci.statuses.timeout]: "It did not answer in time."
}

const classify = (exit: Exit.Exit<Aci.Response>): CircuitBreaker.Outcome => {
  // Starts have their own limit, and one that a person starts must be callable at once.
  if (!Exit.isSuccess(exit) || isUnsent(exit.value)) return CircuitBreaker.ignored
  return ailments[exit.value.code] ? CircuitBreaker.failure() : CircuitBreaker.success
}

const within = (ms: number, work: () => Effect.Effect<Aci.Response>): Effect.Effect<Aci.Response> =>
  Effect.suspend(work).pipe(
    // A defect's message could quote parameters.
    Effect.catchCause((cause) =>
      Effect.succeed(
        Cause.hasDies(cause)
          ? Aci.error("handler_failed", "The call failed unexpectedly.")
          : Aci.error("unavailable", "The provider was removed or changed during the call.")
      )
    ),
    Effect.timeoutOrElse({
      duration: ms,
      orElse: () => Effect.succeed(Aci.error("timeout", `There was no answer within ${ms / 1000} s.`))
    })
  )

export const make: (provider: Provider, surroundings: Surroundings) => Effect.Effect<Member, never, Scope.Scope> =
  Effect.fnUntraced(function* (provider, { config, grants, relisted }) {
    const wanted = yield* Latch.make(provider.fixed === undefined)
    const link = yield* provider.open(() => wanted.openUnsafe())
    const breaker = yield* CircuitBreaker.make({
      tripPolicy: CircuitBreaker.consecutive(failuresToOpen),
      openDuration: config().breaker.open_secs * 1000
    }).pipe(Effect.provide(CircuitBreaker.layerStoreMemory(), { local: true }))

    const kept = provider.fixed ?? (yield* grants.listing(provider))
    let listing = Catalog.admit(Array.isArray(kept) ? kept : [], provider)
    let known = kept ? JSON.stringify(listing) : undefined
    let health: ReturnType<Member["health"]> = { state: provider.fixed ? "ready" : "stopped", detail: null }
    let [inFlight, isSlow, askedMs] = [0, false, Infinity]
    let nextList = Deferred.makeUnsafe<void>()

    /** A status holds none of a call's answer, which may be personal. */
    const observe = (response: Aci.Response): void => {
      const ailment = ailments[response.code]
      if (isUnsent(response)) health = { state: "stopped", detail: response.error?.message.slice(0, 300) ?? null }
      else health = { state: ailment ? "failing" : "ready", detail: ailment ?? null }
    }

    const list = Effect.gen(function* () {
      askedMs = performance.now()
      // A list alone is worth waking for only when there is none to call by.
      const response = yield* within(listMs.limit, () => link.list(known === undefined))
      isSlow = response.error !== undefined && performance.now() - askedMs > listMs.slow
      askedMs = Infinity
      observe(response)
      if (!Array.isArray(response.data)) {
        const why = response.error?.message.slice(0, 300) ?? "its answer is no array."
        if (health.state !== "stopped") health = { state: "failing", detail: `It gave no list: ${why}` }
        return
      }
      const admitted = Catalog.admit(response.data, provider)
      if (JSON.stringify(admitted) === known) return
      listing = admitted
      known = JSON.stringify(listing)
      relisted()
      yield* grants.keepListing(provider, listing.capabilities)
    })

    yield* Effect.gen(function* () {
      yield* wanted.await
      const done = nextList
      nextList = Deferred.makeUnsafe()
      wanted.closeUnsafe()
      yield* Effect.ensuring(list, Deferred.succeed(done, undefined))
      yield* Effect.sleep(listMs.gap)
    }).pipe(Effect.forever, Effect.forkScoped)

    const limited: Member["invoke"] = (id, params) =>
      within(config().aci.timeout_secs * 1000, () => link.call(id, params ?? {}))

    const call = (id: string, params: unknown): Effect.Effect<Aci.Response> =>
      Effect.map(limited(id, params), (answer) => {
        // Only the policy can say that a call waits for a person.
        const isPosing = answer.code === Aci.statuses.pending || answer.error?.code === "pending"
        const response = isPosing ? Aci.error("bad_response", "The provider gave no result.") : answer
        const was = health.state
        observe(response)
        const isBack = was === "stopped" && health.state === "ready"
        if (!provider.fixed && (isBack || response.code === Aci.statuses.unknown_action)) wanted.openUnsafe()
        return response
      })

    const isolated: Member["invoke"] = (id, params) =>
      Effect.acquireUseRelease(
        Effect.sync(() => ++inFlight),
        (count) =>
          count > config().aci.calls_in_flight
            ? Effect.succeed(Aci.error("busy", `${provider.name} has too many calls in flight.`))
            : Effect.catch(breaker.execute(call(id, params), { key: provider.name, classify }), () =>
                Effect.succeed(unsent(`${provider.name} keeps failing, and is left alone for a while.`))
              ),
        () => Effect.sync(() => inFlight--)
      )

    return {
      provider,
      listing: () => listing,
      health: () => {
        const complaint = health.state === "stopped" && link.complaint?.()
        return complaint ? { ...health, detail: `Its start failed with: ${complaint}` } : health
      },
      relist: Effect.suspend(() => {
        if (provider.fixed) return Effect.void
        const done = nextList
        wanted.openUnsafe()
        return isSlow || performance.now() - askedMs > listMs.slow ? Effect.void : Deferred.await(done)
      }),
      // What dipecs itself answers may be another provider's failure, passed on.
      invoke: provider.kind === "builtin" ? limited : isolated
    }
  })
