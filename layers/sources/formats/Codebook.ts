/**
 * Carries what passed the air gap to another thread, as numbers. It is nothing but numbers and a few
 * words in a few shapes, and each of those is sent once. A structured clone or JSON costs nearly as
 * much as parsing the rows did, and MessagePack half of that.
 */
import { compileFunction } from "node:vm"

/** What a negative code stands for: a value, or an object or a list whose members' codes follow. */
type Term = { readonly value: unknown } | { readonly keys: ReadonlyArray<string> } | { readonly length: number }

export interface Coded {
  /** The terms that are new, and how many of the earlier ones stay before them. */
  readonly terms: ReadonlyArray<Term>
  readonly kept: number
  /** A code that is not negative stands for itself. */
  readonly codes: Float64Array
}

/** So that apps and devices without end cannot fill memory. */
const maxTerms = 20_000

/** An object's keys so far. */
interface Shape {
  readonly key: string
  readonly longer: Array<Shape>
  code: number
}

const shapeOf = (key: string): Shape => ({ key, longer: [], code: 0 })

export const encoder = (): ((values: ReadonlyArray<unknown>) => Coded) => {
  let [words, lists, shapes] = [new Map<unknown, number>(), new Array<number>(), shapeOf("")]
  let [terms, kept] = [new Array<Term>(), 0]
  let [codes, count] = [new Float64Array(1 << 14), 0]

  const push = (code: number): void => {
    if (count === codes.length) {
      const full = codes
      codes = new Float64Array(2 * count)
      codes.set(full)
    }
    codes[count++] = code
  }

  const define = (term: Term): number => -(kept + terms.push(term))

  const putObject = (object: object): void => {
    const at = count
    push(0)
    let shape = shapes
    for (const key in object) {
      const { longer } = shape
      let known = 0
      while (known < longer.length && longer[known]?.key !== key) known++
      shape = longer[known] ??= shapeOf(key)
      put(object[key as never])
    }
    codes[at] = shape.code ||= define({ keys: Object.keys(object) })
  }

  const put = (value: unknown): void => {
    if (typeof value === "number" && value >= 0) push(value)
    else if (typeof value !== "object" || value === null) {
      const code = words.get(value) ?? define({ value })
      if (code < -kept) words.set(value, code)
      push(code)
    } else if (Array.isArray(value)) {
      push((lists[value.length] ??= define({ length: value.length })))
      value.forEach(put)
    } else putObject(value)
  }

  return (values) => {
    ;[count, terms, kept] = [0, [], kept + terms.length]
    if (kept > maxTerms) [words, lists, shapes, kept] = [new Map(), [], shapeOf(""), 0]
    values.forEach(put)
    return { terms, kept, codes: codes.slice(0, count) }
  }
}

/** It must be given all that one encoder made, in order. */
export const decoder = <A>(): ((coded: Coded) => Array<A>) => {
  const meanings: Array<unknown> = []
  let [codes, at]: [Float64Array, number] = [new Float64Array(), 0]

  const next = (): unknown => {
    const code = codes[at++] ?? 0
    if (code >= 0) return code
    const meaning = meanings[~code]
    return typeof meaning === "function" ? meaning() : meaning
  }

  const meaningOf = (term: Term): unknown => {
    // As a key, a string becomes the one copy that V8 compares by its address.
    if ("value" in term) return typeof term.value === "string" ? Object.keys({ [term.value]: 0 })[0] : term.value
    // A literal gets the same hidden class as the object that it copies has in this thread.
    const literal =
      "keys" in term
        ? `{${term.keys.map((key) => `${JSON.stringify(key)}: next()`)}}`
        : `[${"next(),".repeat(term.length)}]`
    return compileFunction(`return () => (${literal})`, ["next"])(next)
  }

  return (coded) => {
    meanings.length = coded.kept
    for (const term of coded.terms) meanings.push(meaningOf(term))
    const values: Array<A> = []
    // What comes out is what the encoder was given, whose type only the caller knows.
    for ([codes, at] = [coded.codes, 0]; at < codes.length;) values.push(next() as A)
    return values
  }
}
