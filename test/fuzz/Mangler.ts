/** Seeded damage to text. `FUZZ_SEED` and `FUZZ_SCALE` turn the quick tests into a long campaign. */
const { FUZZ_SCALE = 1, FUZZ_SEED = 1 } = process.env

export const marker = "zqmarker"

const oddities = [
  ...'\n \r \r\n \t \0 \u2028 \uFEFF \ud800 😀 " \\ , ; | : = - . / ( ) [ ] { }'.split(" "),
  ..."0 -1 99 1e999 99999999999999999999 NaN null NULL constructor __proto__ $& 0000 9999".split(" "),
  " "
]

export class Mangler {
  #state = Math.imul(Number(FUZZ_SEED), 0x9e3779b1) || 1

  below(bound) {
    this.#state ^= this.#state << 13
    this.#state ^= this.#state >>> 17
    this.#state ^= this.#state << 5
    return (this.#state >>> 0) % bound
  }

  pick(items) {
    return items[this.below(items.length)]
  }

  piece(text) {
    const from = this.below(text.length + 1)
    return text.slice(from, from + 1 + this.below(this.pick([2, 8, 40, 200])))
  }

  /** A piece that is repeated to the length of `pump` shows a pattern that backtracks. */
  text(text, pump = 3000) {
    for (let edits = 1 + this.below(4); edits > 0; edits--) {
      const at = this.below(text.length + 1)
      const [before, after, piece] = [text.slice(0, at), text.slice(at), this.piece(text) || " "]
      text = this.pick([
        () => before + after.slice(piece.length),
        () => before + piece + after,
        () => before + this.pick(oddities) + after,
        () => before + after.replace(/\d+/, () => this.pick(oddities)),
        () => before + after.replace(/\w+/, () => this.pick(oddities)),
        () => before + after.slice(0, piece.length).repeat(pump / piece.length) + after,
        () => before + piece.repeat(pump / piece.length) + this.pick(["", "\n", after])
      ])()
    }
    return text
  }

  /** The same for one place in a value. */
  value(value) {
    const keys = typeof value === "object" && value !== null ? Object.keys(value) : []
    if (keys.length === 0 || this.below(8) === 0)
      return typeof value === "string" && this.below(2)
        ? this.text(value)
        : this.pick([null, undefined, true, -1, 0.5, 1e300, "", "\ud800", [], {}, [value], { toString: 1 }])
    const key = this.pick(keys)
    return Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: this.value(value[key]) })
  }

  /** Text that somebody else chose: the marker among pieces of what it stands in. */
  personal(context) {
    const parts = [() => marker, () => this.pick(oddities), () => this.piece(context)]
    return Array.from({ length: 1 + this.below(8) }, () => this.pick(parts)()).join("")
  }
}

export const fuzz = async (runs, attempt) => {
  const mangler = new Mangler()
  for (let run = 0; run < runs * FUZZ_SCALE; run++) await attempt(mangler)
}
