/** A device's last row ids, as digests. Collectors send rows again, and each must count once. */
import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"
import { Count } from "../../schema/Primitives.ts"

export const capacity = 1024

/**
 * 53 bits of an id, or null for a row without one. Effect's FNV has 32 bits, which would mistake
 * one row in four million for a repeat, or 64 as a BigInt, which is too slow for every row.
 */
export const digest = (id: string): number | null => {
  if (id === "") return null
  let low = 0x811c9dc5
  let high = id.length
  for (let index = 0; index < id.length; index++) {
    const unit = id.charCodeAt(index)
    low = Math.imul(low ^ unit, 0x01000193)
    high = Math.imul(high + unit, 0x9e3779b1)
    high ^= high >>> 15
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0)
}

/**
 * A ring of digests, in which those that end in the same bits are chained from the newest back, by
 * their running numbers. A `Set` of such large numbers takes three times the time and the memory.
 */
export class RecentRows {
  readonly #ring: Array<number> = []
  readonly #earlier: Array<number> = []
  readonly #newest: Array<number> = Array<number>(capacity).fill(-1)
  #count = 0

  constructor(digests: ReadonlyArray<number> = []) {
    for (const each of digests) this.admit(each)
  }

  has(row: number | null): boolean {
    if (row === null) return false
    const oldest = Math.max(this.#count - capacity, 0)
    for (let at = this.#newest[row & (capacity - 1)] ?? -1; at >= oldest; at = this.#earlier[at % capacity] ?? -1)
      if (this.#ring[at % capacity] === row) return true
    return false
  }

  /** Remembers a row, and says whether it is new. */
  admit(row: number | null): boolean {
    if (row === null) return true
    if (this.has(row)) return false
    this.#ring[this.#count % capacity] = row
    this.#earlier[this.#count % capacity] = this.#newest[row & (capacity - 1)] ?? -1
    this.#newest[row & (capacity - 1)] = this.#count++
    return true
  }

  /** Oldest first. */
  digests(): ReadonlyArray<number> {
    const next = this.#count % capacity
    return [...this.#ring.slice(next), ...this.#ring.slice(0, next)]
  }
}

export const State = Schema.Array(Count).pipe(
  Schema.decodeTo(
    Schema.instanceOf(RecentRows),
    SchemaTransformation.transform({ decode: (digests) => new RecentRows(digests), encode: (rows) => rows.digests() })
  )
)
