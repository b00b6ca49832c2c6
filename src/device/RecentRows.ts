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

export class RecentRows {
  readonly #ring: Array<number> = []
  #next = 0
  readonly #seen = new Set<number>()

  constructor(digests: ReadonlyArray<number> = []) {
    for (const each of digests) this.admit(each)
  }

  has(row: number | null): boolean {
    return row !== null && this.#seen.has(row)
  }

  /** Remembers a row, and says whether it is new. */
  admit(row: number | null): boolean {
    if (row === null) return true
    if (this.#seen.has(row)) return false
    const oldest = this.#ring[this.#next]
    if (oldest !== undefined) this.#seen.delete(oldest)
    this.#seen.add(row)
    this.#ring[this.#next] = row
    this.#next = (this.#next + 1) % capacity
    return true
  }

  /** Oldest first. */
  digests(): ReadonlyArray<number> {
    return [...this.#seen]
  }
}

export const State = Schema.Array(Count).pipe(
  Schema.decodeTo(
    Schema.instanceOf(RecentRows),
    SchemaTransformation.transform({ decode: (digests) => new RecentRows(digests), encode: (rows) => rows.digests() })
  )
)
