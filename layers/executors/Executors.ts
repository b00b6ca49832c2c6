/** The daemon's executor. An action goes to the device whose events caused it, and is simulated where none can be reached. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Config } from "../../schema/Config.ts"
import type { SuggestedAction } from "../../schema/Intent.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import { type Executor, simulated } from "../../src/actions/Executor.ts"
import * as Finding from "../Finding.ts"
import type { Desktop } from "../host/Desktop.ts"
import type { Source } from "../sources/Source.ts"
import type { StoreError } from "../store/StoreError.ts"
import * as Kinds from "./Kinds.ts"

interface DeviceExecutor {
  readonly serves: (device: DeviceId) => boolean
  readonly executor: Executor["Service"]
  /** Runs work that deletes from the store, with nothing in hand that could bring it back. */
  readonly aside?: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
}

type Services = Desktop | SqlClient | Scope.Scope

/** What the module of an executor exports. */
export interface Kind {
  readonly make: (config: () => Config) => Effect.Effect<DeviceExecutor, StoreError, Services>
  /** Where it would act for these sources, in words, if it would. */
  readonly reach: (config: Config, sources: ReadonlyArray<Source>) => string | undefined
  readonly check: (config: Config, sources: ReadonlyArray<Source>) => Effect.Effect<ReadonlyArray<Finding.Finding>>
}

const kinds: ReadonlyArray<Kind> = Object.values(Kinds)

/** The places where actions are real. */
export const reach = (config: Config, sources: ReadonlyArray<Source>): Array<string> =>
  config.dry_run ? [] : kinds.flatMap((kind) => kind.reach(config, sources) ?? [])

export const check = (
  config: Config,
  sources: ReadonlyArray<Source>
): Effect.Effect<ReadonlyArray<Finding.Finding>> => {
  if (config.dry_run) return Effect.succeed([Finding.off("actions", "dry_run is set, so all are simulated")])
  const used = kinds.filter((kind) => kind.reach(config, sources))
  if (used.length === 0)
    return Effect.succeed([
      Finding.off("actions", "no source is of a device that dipecs can act on, so all are simulated")
    ])
  return Effect.map(
    Effect.forEach(used, (kind) => kind.check(config, sources), { concurrency: "unbounded" }),
    (all) => all.flat()
  )
}

export const make: (
  config: () => Config,
  capabilities: Executor["Service"]
) => Effect.Effect<Required<Omit<DeviceExecutor, "serves">>, StoreError, Services> = Effect.fnUntraced(
  function* (config, capabilities) {
    const all = yield* Effect.forEach(kinds, (kind) => kind.make(config))
    // A capability is no device's, and its executor sees to a dry run itself.
    const of = ({ action_type }: SuggestedAction, device: DeviceId, isDry: boolean = false): Executor["Service"] =>
      action_type === "CallCapability"
        ? capabilities
        : isDry
          ? simulated
          : (all.find(({ serves }) => serves(device))?.executor ?? simulated)
    return {
      executor: {
        support: (action, device) => of(action, device, config().dry_run).support(action, device),
        execute: (action) => of(action, action.device_id).execute(action),
        compensate: (action) => of(action, action.device_id).compensate(action)
      },
      aside: (work) => all.reduce((inner, { aside }) => aside?.(inner) ?? inner, work)
    }
  }
)
