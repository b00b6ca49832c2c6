/** A map that keeps only the keys that were set last. */
export class Recent<K, V> extends Map<K, V> {
  readonly #capacity: number

  constructor(capacity: number) {
    super()
    this.#capacity = capacity
  }

  override set(key: K, value: V): this {
    this.delete(key)
    if (this.size >= this.#capacity) this.delete(this.keys().next().value ?? key)
    return super.set(key, value)
  }
}
