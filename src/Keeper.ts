/** Where a live run keeps its devices, so that they outlive it. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { DeviceId } from "../schema/Primitives.ts"
import type { TraceRecord } from "../schema/Trace.ts"
import type { DeviceState } from "./device/DeviceState.ts"
import type { Input } from "./device/Input.ts"

export class KeeperError extends Schema.TaggedError<KeeperError>()("KeeperError", {
  message: Schema.String,
  cause: Schema.optional(Schema.Defect())
}) {}

/** An input, and when on the wall clock it was applied. */
export interface Applied {
  readonly input: Input
  readonly nowMs: number
}

/** How far a source has been read, in its own terms. */
export interface Position {
  readonly source: string
  readonly cursor: string
}

/** All that happened since the last commit. It is kept whole or not at all. */
export interface Commit {
  /** Each changed device as it now stands, with the inputs that changed it. A keeper may save either. */
  readonly devices: ReadonlyMap<DeviceState, ReadonlyArray<Applied>>
  readonly records: ReadonlyArray<TraceRecord>
  readonly positions: ReadonlyArray<Position>
}

/** A snapshot, and the inputs since. */
export interface Kept {
  readonly device: DeviceState
  readonly journal: ReadonlyArray<Applied>
}

export class Keeper extends Context.Service<
  Keeper,
  {
    /** The devices that a run may have left with an open window or work in flight. They are resumed at the start. */
    readonly unfinished: Effect.Effect<ReadonlyArray<DeviceId>, KeeperError>
    /** Asked before a device's first input. Null for one that is not known. */
    readonly load: (device: DeviceId) => Effect.Effect<Kept | null, KeeperError>
    /** No state changes while this runs, and nothing is acknowledged or acted on unless it succeeds. */
    readonly keep: (commit: Commit) => Effect.Effect<void, KeeperError>
  }
>()("dipecs/Keeper") {}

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
