/**
 * Keeps one member running for each provider that is built in, configured or granted, and reaches
 * their capabilities. It asks no policy: only the executor of calls may `invoke`.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { SqlClient } from "effect/sql/SqlClient"
import { dirname, isAbsolute, resolve } from "node:path"
import * as Aci from "../../../schema/Aci.ts"
import type { Config } from "../../../schema/Config.ts"
import { digestOf } from "../../Secrets.ts"
import type { StoreError } from "../../store/StoreError.ts"
import * as Configured from "../bridges/Configured.ts"
import * as Catalog from "./Catalog.ts"
import * as Grants from "./Grants.ts"
import * as Manifests from "./Manifests.ts"
import * as Member from "./Member.ts"
import { fixed, type Link, type Provider } from "./Provider.ts"
import * as Remote from "./Remote.ts"
import * as Watch from "./Watch.ts"

/** Its message tells a person what to do. */
class ControllerError extends Schema.TaggedError<ControllerError>()("ControllerError", {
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

export interface Options {
  readonly config: () => Config
  readonly builtin: { readonly capabilities: ReadonlyArray<Aci.Capability>; readonly call: Link["call"] }
}

const refreshMs = 950

const fail = (message: string): Effect.Effect<never, ControllerError> => Effect.fail(new ControllerError({ message }))

const statusOf = ({ health, listing, provider }: Member.Member, offers: Map<string, Aci.Offer>): Aci.ProviderStatus => {
  const { kind, name, permissions } = provider
  const { detail, state } = health()
  const ids = [...new Set(listing().capabilities.map(({ id }) => id))]
  const isOwn = (id: string): boolean => offers.get(id)?.provider === name
  const lost = ids.filter((id) => !isOwn(id)).map((id) => `${id} belongs to ${offers.get(id)?.provider}.`)
  const details = [detail ?? [], listing().faults, lost].flat().slice(0, 5)
  return { name, kind, state, detail: details.join(" ") || null, permissions, capabilities: ids.filter(isOwn) }
}

export const make: (options: Options) => Effect.Effect<Controller, StoreError, SqlClient | Scope.Scope> =
  Effect.fnUntraced(function* ({ builtin, config }) {
    const scope = yield* Effect.scope
    const { data_dir } = config()
    const folder = resolve(data_dir, "aci")
    const [grants, watch, turn] = [yield* Grants.make, yield* Watch.make(folder), yield* Semaphore.make(1)]
    /** By name, in the order in which they have a right to an id. */
    let members = new Map<string, Member.Member & { readonly scope: Scope.Closeable }>()
    let found: ReadonlyArray<Manifests.Found> = []
    let offers = new Map<string, Aci.Offer>()

    const relisted = (): void => void (offers = Catalog.offers(members.values(), config().aci.risks))

    const remote = ({ bar, manifest, name, path }: Manifests.Found): Array<Provider> => {
      if (bar || !manifest) return []
      const current = (): Aci.Manifest => found.find((each) => each.path === path && !each.bar)?.manifest ?? manifest
      const { permissions } = manifest
      const open = (): ReturnType<Provider["open"]> => Remote.open(path, current, data_dir)
      return [{ name, kind: "manifest", permissions, identity: JSON.stringify([path, permissions]), open }]
    }

    const reconcile = Effect.gen(function* () {
      const own = [
        fixed(Aci.controllerName, "builtin", builtin.capabilities, builtin.call),
        ...Configured.providers(config())
      ]
      watch.aim([...grants.notes.keys()])
      found = Manifests.scan(
        folder,
        grants.notes,
        own.map(({ name }) => name)
      )
      const next: typeof members = new Map()
      for (const provider of [...own, ...found.flatMap(remote)]) {
        const member = members.get(provider.name)
        if (member?.provider.identity === provider.identity) next.set(provider.name, member)
        else {
          const its = yield* Scope.fork(scope)
          const opened = yield* Scope.provide(Member.make(provider, { config, grants, relisted }), its)
          next.set(provider.name, { ...opened, scope: its })
        }
      }
      const gone = [...members].filter(([name, member]) => next.get(name) !== member)
      members = next
      relisted()
      for (const [, member] of gone)
        yield* Effect.forkIn(Scope.close(member.scope, Exit.void), scope, { uninterruptible: true })
    }).pipe(Effect.uninterruptible)

    // In a fiber of its own, so that it can be left at the time limit and still take effect.
    const refresh = turn.withPermit(reconcile).pipe(
      Effect.forkIn(scope),
      Effect.flatMap(Fiber.await),
      Effect.flatMap(() => Effect.forEach(members.values(), ({ relist }) => relist, { concurrency: "unbounded" })),
      Effect.timeoutOption(refreshMs),
      Effect.asVoid
    )

    const describe = ({ bar, manifest, name }: Manifests.Found): Aci.ProviderStatus => {
      const member = members.get(name)
      if (!bar && member) return statusOf(member, offers)
      const permissions = manifest?.permissions ?? []
      return { name, kind: "manifest", state: "stopped", detail: null, ...bar, permissions, capabilities: [] }
    }

    /** A misspelt key would leave a risk lower than its user believes. */
    const strayRisks = (): string | null => {
      const isKnown = (key: string): boolean =>
        offers.has(key) || members.has(key) || found.some(({ name }) => name === key)
      const stray = Object.keys(config().aci.risks).filter((key) => !isKnown(key))
      return stray.length > 0
        ? `No provider is or offers ${stray.slice(0, 5).join(", ")}, which aci.risks names.`
        : null
    }

    const describeOwn = (member: Member.Member): Array<Aci.ProviderStatus> => {
      const status = statusOf(member, offers)
      if (status.kind === "manifest") return []
      return [status.kind === "builtin" ? { ...status, detail: status.detail ?? strayRisks() } : status]
    }

    /** Changes the note on one manifest, as judged just now. */
    const edit = <A>(work: () => Effect.Effect<A, ControllerError | StoreError>): Effect.Effect<A, ControllerError> =>
      Effect.andThen(reconcile, Effect.suspend(work)).pipe(
        Effect.tap(reconcile),
        Effect.catchTag("StoreError", ({ message }) => fail(`Cannot write to the store: ${message}`)),
        Effect.uninterruptible,
        turn.withPermit
      )

    const named = (name: string): Effect.Effect<Manifests.Found, ControllerError> => {
      const all = found.filter((each) => each.name === name)
      const first = all.find(({ grant }) => grant) ?? all.find(({ manifest }) => manifest) ?? all[0]
      if (first) return Effect.succeed(first)
      return members.has(name)
        ? fail(`${name} is built in or declared in the settings, and can be changed only there`)
        : fail(`There is no provider ${name}. dipecs aci list shows them.`)
    }

    const statusAt = (path: string): Effect.Effect<Aci.ProviderStatus, ControllerError> => {
      const entry = found.find((each) => each.path === path)
      return entry ? Effect.succeed(describe(entry)) : fail(`${path} is gone, or there are too many manifests`)
    }

    const add = Effect.fnUntraced(function* (given: string) {
      if (!isAbsolute(given)) return yield* fail(`${given} is not an absolute path`)
      const path = resolve(given)
      const manifest = Manifests.read(path)
      if (Result.isFailure(manifest)) return yield* fail(manifest.failure)
      const { name } = manifest.success
      if (found.some((each) => each.path === path)) return path
      if (members.has(name) || found.some((each) => each.name === name))
        return yield* fail(`There is a provider ${name} already. Remove it, or give this one another name.`)
      yield* grants.note(path, dirname(path) === folder ? undefined : {})
      return path
    })

    const grant = Effect.fnUntraced(function* (name: string, given: ReadonlyArray<string> | undefined) {
      const { bar, grant: earlier, manifest, path } = yield* named(name)
      if (!manifest) return yield* fail(`${name} cannot be granted: ${bar?.detail}`)
      const others = found.flatMap((each) => each.grant?.at_ms ?? [])
      if (!earlier && others.length >= Manifests.maxProviders)
        return yield* fail(`${others.length} providers are granted, which is the most. Remove one first.`)
      // The order of grants decides who has an id, so it must not depend on the clock.
      const at_ms = earlier?.at_ms ?? Math.max(yield* Clock.currentTimeMillis, ...others.map((ms) => ms + 1))
      const permissions = given ?? manifest.permissions
      yield* grants.note(path, { grant: { name, permissions, wake: manifest.wake, at_ms } })
      return path
    })

    const remove = Effect.fnUntraced(function* (name: string) {
      const { path } = yield* named(name)
      const removed = dirname(path) === folder && Manifests.stamp(path)
      yield* grants.note(path, removed ? { removed } : undefined)
      yield* grants.dropListing(name)
    })

    yield* reconcile
    yield* Effect.forkScoped(Effect.forever(Effect.andThen(watch.changed, refresh)))

    return {
      offers: () => [...offers.values()],
      find: (id) => offers.get(id),
      aim: (id, params) => {
        const { description = "", provider: name = "" } = offers.get(id) ?? {}
        const provider = members.get(name)?.provider
        if (provider === undefined) return undefined
        return {
          provider: name,
          description,
          runs: provider.runs?.(params),
          identity: digestOf(name + provider.identity)
        }
      },
      providers: () => [...[...members.values()].flatMap(describeOwn), ...found.map(describe)],
      refresh,
      invoke: (id, params) =>
        Effect.suspend(
          () =>
            members.get(offers.get(id)?.provider ?? "")?.invoke(id, params) ??
            Effect.succeed(Aci.error("unknown_action", "There is no such capability."))
        ),
      add: (path) => edit(() => add(path)).pipe(Effect.flatMap(statusAt)),
      grant: (name, permissions) =>
        edit(() => grant(name, permissions)).pipe(
          // The provider may have to be woken for its first list.
          Effect.tap(() => Effect.timeoutOption(members.get(name)?.relist ?? Effect.void, 5000)),
          Effect.flatMap(statusAt)
        ),
      remove: (name) => edit(() => remove(name))
    }
  })
