/** Gathers what a live run does between two commits: the inputs that it applies, and all that they cause. */
import type { DeviceId } from "../../schema/Primitives.ts"
import type { TraceRecord } from "../../schema/Trace.ts"
import type { DeviceState } from "../device/DeviceState.ts"
import type { Input } from "../device/Input.ts"
import type { Step } from "../device/Step.ts"
import type { Act, Outbox, Work } from "../device/Turn.ts"
import type { Applied, Commit, Position } from "../Keeper.ts"

export class Round implements Commit {
  readonly devices = new Map<DeviceState, Array<Applied>>()
  readonly records: Array<TraceRecord> = []
  readonly positions: Array<Position> = []
  /** Each firing's actions, in the order in which they are to run. */
  readonly acts: Array<readonly [DeviceId, ReadonlyArray<Act>]> = []
  readonly nowMs: number
  readonly #step: Step["Service"]
  readonly #ask: (device: DeviceId, work: Work) => void

  constructor(step: Step["Service"], nowMs: number, ask: (device: DeviceId, work: Work) => void) {
    this.nowMs = nowMs
    this.#step = step
    this.#ask = ask
  }

  /** Returns how many of the input's events were repeats. */
  apply(device: DeviceState, input: Input): number {
    const { nowMs } = this
    const outbox: Outbox = {
      record: (record) => this.records.push(record),
      ask: (work) => this.#ask(device.device_id, work),
      act: (acts) => this.acts.push([device.device_id, acts])
    }
    const repeats = this.#step.apply({ device, nowMs, outbox }, input)
    const journal = this.devices.get(device) ?? []
    journal.push({ input, nowMs })
    this.devices.set(device, journal)
    return repeats
  }
}
