/** How many rejected rows a live run records. Without a bound, a few megabytes of junk would push all history out of a store. */
import { hourMs } from "../../schema/Time.ts"
import type { ErrorRecord } from "../../schema/Trace.ts"

const perSource = 1000
const periodMs = hourMs

export class ErrorAllowance {
  readonly #used = new Map<string | undefined, number>()
  #period = 0

  /** Returns how many of one batch's errors are to be recorded. */
  take(errors: ReadonlyArray<ErrorRecord>, nowMs: number): number {
    if (errors.length === 0) return 0
    if (this.#period !== Math.floor(nowMs / periodMs)) this.#used.clear()
    this.#period = Math.floor(nowMs / periodMs)
    const used = this.#used.get(errors[0]?.source) ?? 0
    const taken = Math.min(errors.length, perSource - used)
    this.#used.set(errors[0]?.source, used + taken)
    return taken
  }
}
