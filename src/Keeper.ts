/** Where a live run keeps each device's state between turns. */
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

/** One finished turn. A keeper may save the state itself, or journal the input and save the state now and then. */
export interface Entry {
  readonly device: DeviceState
  readonly input: Input
  readonly nowMs: number
  readonly records: ReadonlyArray<TraceRecord>
}

export class Keeper extends Context.Service<
  Keeper,
  {
    /** Asked once for each device, before its first turn. Null for one that it does not know. */
    readonly load: (device: DeviceId) => Effect.Effect<DeviceState | null, KeeperError>
    /** No action of the turn starts before this has returned. */
    readonly keep: (entry: Entry) => Effect.Effect<void, KeeperError>
  }
>()("dipecs/Keeper") {}

/** Keeps devices for as long as the layer lives. */
export const layerMemory: Layer.Layer<Keeper> = Layer.sync(Keeper, () => {
  const devices = new Map<DeviceId, DeviceState>()
  return {
    load: (id) => Effect.sync(() => devices.get(id) ?? null),
    keep: ({ device }) => Effect.sync(() => void devices.set(device.device_id, device))
  }
})
