/**
 * Each device's rate of events. Effect's `RateLimiter` cannot run a debt, which a large upload
 * needs: refused halfway, it would be refused at the same place on every retry.
 */
import type { DeviceId } from "../../schema/Primitives.ts"
import { minuteMs } from "../../schema/Time.ts"

const burstMs = 4000
const sweepMs = minuteMs

export class Rates {
  /** When each device will have paid for what it has sent. */
  readonly #paidMs = new Map<DeviceId, number>()
  #sweptMs = 0

  /** How long until all of these may send again. */
  waitMs(devices: ReadonlyArray<DeviceId>, nowMs: number): number {
    return devices.reduce((longest, device) => Math.max(longest, (this.#paidMs.get(device) ?? 0) - nowMs - burstMs), 0)
  }

  /** Counts one event for each entry. */
  charge(devices: ReadonlyArray<DeviceId>, perSec: number, nowMs: number, maxWaitMs: number = Infinity): void {
    for (const device of devices)
      this.#paidMs.set(
        device,
        Math.min(Math.max(this.#paidMs.get(device) ?? 0, nowMs) + 1000 / perSec, nowMs + burstMs + maxWaitMs)
      )
    if (nowMs - this.#sweptMs < sweepMs) return
    this.#sweptMs = nowMs
    for (const [device, paidMs] of this.#paidMs) if (paidMs < nowMs) this.#paidMs.delete(device)
  }
}
