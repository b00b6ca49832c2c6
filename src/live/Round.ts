/** Gathers what a live run does between two commits: the inputs that it applies, and all that they cause. */
import type { DeviceId } from "../../schema/Primitives.ts"
import type { TraceRecord } from "../../schema/Trace.ts"
import type { DeviceState } from "../device/DeviceState.ts"
import type { Input } from "../device/Input.ts"
import type { Step } from "../device/Step.ts"
import type { Act, Outbox, Work } from "../device/Turn.ts"
import type { Outcome } from "../habits/Score.ts"
import type { Commit } from "../Keeper.ts"
import type { Spans } from "../telemetry/Spans.ts"
import type { Applied } from "./Recovery.ts"

export const append = <K, V>(lists: Map<K, Array<V>>, key: K, items: ReadonlyArray<V>): void => {
  const list = lists.getOrInsert(key, [])
  for (const item of items) list.push(item)
}

export class Round implements Commit {
  readonly devices = new Map<DeviceState, Array<Applied>>()
  readonly records: Array<TraceRecord> = []
  readonly outcomes = new Map<DeviceId, Array<Outcome>>()
  readonly positions = new Map<string, string>()
  /** Each firing's actions, in the order in which they are to run. */
  readonly acts: Array<readonly [DeviceId, ReadonlyArray<Act>]> = []
  /** The wall clock, which the loop sets before it runs errands. */
  nowMs = 0
  #inputs = 0
  readonly #step: Step["Service"]
  readonly #spans: Spans | undefined
  readonly #ask: (device: DeviceId, work: Work) => void

  constructor(step: Step["Service"], spans: Spans | undefined, ask: (device: DeviceId, work: Work) => void) {
    this.#step = step
    this.#spans = spans
    this.#ask = ask
  }

  /** Events, other inputs and records. */
  get size(): number {
    return this.#inputs + this.records.length
  }

  /** Returns how many of the input's events were new. Only those are journalled. */
  apply(device: DeviceState, input: Input): number {
    const { nowMs } = this
    const outbox: Outbox = {
      record: (record) => this.records.push(this.#spans?.recorded(record) ?? record),
      spans: this.#spans,
      score: (outcomes) => append(this.outcomes, device.device_id, outcomes),
      ask: (work) => this.#ask(device.device_id, work),
      act: (acts) => this.acts.push([device.device_id, acts])
    }
    const arrivals = this.#step.apply({ device, nowMs, outbox }, input)
    append(this.devices, device, [{ input: "arrivals" in input ? { ...input, arrivals } : input, nowMs }])
    this.#inputs += Math.max(arrivals.length, 1)
    return arrivals.length
  }
}
