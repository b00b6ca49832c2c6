/** Where a live run keeps its devices, so that they outlive it. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { DeviceId } from "../schema/Primitives.ts"
import type { TraceRecord } from "../schema/Trace.ts"
import type { DeviceState } from "./device/DeviceState.ts"
import type { Outcome } from "./habits/Score.ts"
import type { Applied, Kept } from "./live/Recovery.ts"

export { Entry, entry, isAtRest, type Kept } from "./live/Recovery.ts"

export class KeeperError extends Schema.TaggedError<KeeperError>()("KeeperError", {
  message: Schema.String,
  /** The devices that another run has taken over. Nothing of them is kept, and the rest can be tried again. */
  lost: Schema.optional(Schema.Array(DeviceId)),
  cause: Schema.optional(Schema.Defect())
}) {}

/** All that happened since the last commit. It is kept whole or not at all. */
export interface Commit {
  /** Each changed device as it now stands, with the inputs that changed it. A keeper saves a snapshot of it, or their `entry`. */
  readonly devices: ReadonlyMap<DeviceState, ReadonlyArray<Applied>>
  readonly records: ReadonlyArray<TraceRecord>
  readonly outcomes: ReadonlyMap<DeviceId, ReadonlyArray<Outcome>>
  /** How far each source has been read, in its own terms. */
  readonly positions: ReadonlyMap<string, string>
}

export class Keeper extends Context.Service<
  Keeper,
  {
    /** The devices that a run may have left with an open window or work in flight. They are resumed at the start. */
    readonly unfinished: Effect.Effect<ReadonlyArray<DeviceId>, KeeperError>
    /** Asked before a device's first input. Null for one that is not known. */
    readonly load: (device: DeviceId) => Effect.Effect<Kept | null, KeeperError>
    /**
     * No state changes while this runs, and nothing is acknowledged or acted on unless it succeeds.
     * Once it has read the devices it may return the rest of its work, and the pipeline goes on meanwhile.
     */
    readonly keep: (commit: Commit) => Effect.Effect<void | Effect.Effect<void, KeeperError>, KeeperError>
  }
>()("dipecs/Keeper") {}

const timeoutMs = 30_000

export const withoutDefects = <A>(effect: Effect.Effect<A, KeeperError>): Effect.Effect<A, KeeperError> =>
  Effect.catchDefect(effect, (cause) => Effect.fail(new KeeperError({ message: String(cause), cause })))

/** However a keeper goes wrong, it is a `KeeperError`. */
export const guarded = <A>(effect: () => Effect.Effect<A, KeeperError>): Effect.Effect<A, KeeperError> =>
  Effect.suspend(effect).pipe(
    Effect.timeoutOrElse({
      duration: timeoutMs,
      orElse: () => Effect.fail(new KeeperError({ message: "it timed out" }))
    }),
    withoutDefects
  )

export const logFailure = ({ message }: KeeperError): Effect.Effect<void> =>
  Effect.logError(`dipecs could not keep its state: ${message}`)

/** Keeps devices for as long as the layer lives. */
export const layerMemory: Layer.Layer<Keeper> = Layer.sync(Keeper, () => {
  const known = new Map<DeviceId, Kept>()
  return {
    unfinished: Effect.succeed([]),
    load: (id) => Effect.sync(() => known.get(id) ?? null),
    keep: ({ devices }) =>
      Effect.sync(() => {
        for (const device of devices.keys()) known.set(device.device_id, { device, journal: [] })
      })
  }
})
