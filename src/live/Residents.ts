/** The devices that a live run holds in memory, each with its timer. */
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type * as Scope from "effect/Scope"
import type { Queues } from "../../schema/Daemon.ts"
import type { DeviceId } from "../../schema/Primitives.ts"
import * as DeviceState from "../device/DeviceState.ts"
import type { Input } from "../device/Input.ts"
import * as Step from "../device/Step.ts"
import { guarded, Keeper, type KeeperError } from "../Keeper.ts"
import { Settings } from "../Settings.ts"
import { restore } from "./Recovery.ts"

export interface Residents {
  readonly all: ReadonlyMap<DeviceId, DeviceState.DeviceState>
  readonly isFull: () => boolean
  /** A device as it stood after its last kept input, or a new one. It is no resident yet. */
  readonly load: (id: DeviceId) => Effect.Effect<DeviceState.DeviceState, KeeperError>
  readonly admit: (device: DeviceState.DeviceState) => void
  readonly evict: (id: DeviceId) => Effect.Effect<void>
  /** Whether it waits for a backend or an executor. */
  readonly isWorking: (id: DeviceId) => boolean
  readonly clear: Effect.Effect<void>
  readonly workInHand: () => Omit<Queues, "Collecting" | "Sanitizing" | "Recording">
  /** Sets the device's timer for what is next due, so that an idle one has none. */
  readonly rearm: (device: DeviceState.DeviceState, nowMs: number) => Effect.Effect<unknown>
}

export const make: (
  ring: (id: DeviceId, timer: Input) => Effect.Effect<void>
) => Effect.Effect<Residents, never, Step.Step | Keeper | Scope.Scope> = Effect.fnUntraced(function* (ring) {
  const step = yield* Step.Step
  const keeper = yield* Keeper
  const { max_devices } = yield* Settings
  const timers = yield* FiberMap.make<DeviceId, void, never>()
  const all = new Map<DeviceId, DeviceState.DeviceState>()
  const armed = new WeakMap<DeviceState.DeviceState, number>()

  return {
    all,
    isFull: () => all.size >= max_devices,
    load: (id) =>
      Effect.map(
        guarded(() => keeper.load(id)),
        (kept) => (kept ? restore(step, kept) : DeviceState.initial(id))
      ),
    admit: (device) => all.set(device.device_id, device),
    evict: (id) => Effect.suspend(() => (all.delete(id) ? FiberMap.remove(timers, id) : Effect.void)),
    isWorking: (id) => {
      const { unanswered = [], unsettled = [] } = all.get(id) ?? {}
      return unanswered.length > 0 || unsettled.some(({ expires_ms }) => expires_ms === null)
    },
    clear: Effect.andThen(
      FiberMap.clear(timers),
      Effect.sync(() => all.clear())
    ),
    workInHand: () => {
      const devices = [...all.values()]
      const actions = devices.flatMap(({ unsettled }) => unsettled.flatMap(({ decision }) => decision.actions))
      return {
        Aggregating: devices.filter(({ windows }) => windows.open !== null).length,
        Inferring: devices.flatMap(({ unanswered }) => unanswered).length,
        Evaluating: actions.filter(({ state }) => state === "AwaitingApproval").length,
        Executing: actions.filter(({ state }) => state === "Executing").length
      }
    },
    rearm: (device, nowMs) => {
      const due_ms = Step.dueAt(device)
      if (due_ms === armed.get(device) || all.get(device.device_id) !== device) return Effect.void
      armed.set(device, due_ms)
      if (due_ms === Infinity) return FiberMap.remove(timers, device.device_id)
      const timer = Effect.delay(ring(device.device_id, { _tag: "Timer", due_ms }), Math.max(due_ms - nowMs, 0))
      return FiberMap.run(timers, device.device_id, timer)
    }
  }
})
