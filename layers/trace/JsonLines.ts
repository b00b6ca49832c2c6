/**
 * Writes plain data as `JSON.stringify` would, a value to a line, straight into bytes, and says where the members with
 * certain keys stand. That takes half the time of stringifying, searching and encoding, which were
 * a third of a replay; the serializers of Ajv and the like build strings, and gain nothing.
 */

export interface Written {
  /** Valid until the next call. */
  readonly bytes: Buffer
  /** Where each marked member starts, at its comma, and ends. */
  readonly marks: ReadonlyArray<number>
}

/** A key as it follows the keys before it. Records have few shapes, so the next key is soon found. */
class Key {
  follower: Key | undefined = undefined
  /** Another key that has followed the same ones. */
  rival: Key | undefined = undefined
  /** Stands before the first key of this key's value. */
  inner: Key | undefined = undefined
  readonly name: string
  readonly isMarked: boolean
  /** Its text with the comma or brace before it, to be copied eight bytes at a time. */
  readonly words: Float64Array
  readonly length: number

  constructor(name = "", text = "", isMarked = false) {
    this.name = name
    this.isMarked = isMarked
    this.words = new Float64Array(Math.ceil(Buffer.byteLength(text) / 8))
    this.length = Buffer.from(this.words.buffer).write(text)
  }
}

const [NEWLINE, QUOTE, COMMA, ZERO, OPEN, BACKSLASH, CLOSE, BRACE] = [10, 34, 44, 48, 91, 92, 93, 125]

/** More than a number or the punctuation between two values takes. */
const spare = 64

/** Keys are remembered for good, so they must not come from outside. Each `put` returns where it stopped. */
export const writer = (marked: ReadonlyArray<string>): ((values: ReadonlyArray<unknown>) => Written) => {
  const root = new Key()
  let bytes = Buffer.allocUnsafeSlow(1 << 16)
  let view = new DataView(bytes.buffer)
  let marks: Array<number> = []

  const reserve = (end: number): void => {
    if (end + spare <= bytes.length) return
    const before = bytes
    before.copy((bytes = Buffer.allocUnsafeSlow(2 * (end + spare))))
    view = new DataView(bytes.buffer)
  }

  const putNatively = (at: number, value: unknown): number => {
    const text = JSON.stringify(value) ?? "null"
    reserve(at + 3 * text.length)
    return at + bytes.write(text, at)
  }

  const putAscii = (at: number, text: string): number => {
    for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index)
    return at + text.length
  }

  const putString = (at: number, text: string): number => {
    const { length } = text
    reserve(at + length)
    const into = bytes
    for (let index = 0; index < length; index++) {
      const unit = text.charCodeAt(index)
      if (unit <= QUOTE || unit === BACKSLASH || unit > 0x7e) return putNatively(at, text)
      into[at + 1 + index] = unit
    }
    into[at] = into[at + length + 1] = QUOTE
    return at + length + 2
  }

  const putDigits = (at: number, value: number, count: number): number => {
    for (let index = count - 1, rest = value | 0; index >= 0; index--, rest = (rest / 10) | 0)
      bytes[at + index] = ZERO + (rest % 10)
    return at + count
  }

  const putNumber = (at: number, value: number): number => {
    const thousandths = Math.round(value * 1000)
    if (value > 0 && value < 1 && thousandths / 1000 === value) {
      let end = putDigits(putAscii(at, "0."), thousandths, 3)
      while (bytes[end - 1] === ZERO) end--
      return end
    }
    // V8 remembers the text of small numbers, but works out each timestamp's as a double's.
    if (value < 1e9 || !Number.isSafeInteger(value))
      return putAscii(at, Number.isFinite(value) ? String(value) : "null")
    const high = Math.floor(value / 1e9)
    return putDigits(putAscii(at, String(high)), value - high * 1e9, 9)
  }

  const follower = (last: Key, name: string, isFirst: boolean): Key => {
    let key = last.follower
    while (key !== undefined && key.name !== name) key = key.rival
    if (key !== undefined) return key
    key = new Key(name, `${isFirst ? "{" : ","}${JSON.stringify(name)}:`, marked.includes(name))
    key.rival = last.follower
    return (last.follower = key)
  }

  const putObject = (from: number, object: object, start: Key): number => {
    let at = from
    let key = start
    for (const name in object) {
      const value: unknown = object[name as never]
      if (value === undefined) continue
      key = follower(key, name, key === start)
      const { isMarked, length, words } = key
      reserve(at + length)
      if (isMarked) marks.push(at)
      for (let word = 0; word < words.length; word++) view.setFloat64(at + 8 * word, words[word] ?? 0, true)
      at =
        typeof value === "string" ? putString(at + length, value) : put(at + length, value, (key.inner ??= new Key()))
      if (isMarked) marks.push(at)
    }
    if (key === start) return putAscii(at, "{}")
    reserve(at)
    bytes[at] = BRACE
    return at + 1
  }

  const putArray = (from: number, items: ReadonlyArray<unknown>, start: Key): number => {
    let at = from
    for (let index = 0; index < items.length; index++) {
      reserve(at)
      bytes[at] = index === 0 ? OPEN : COMMA
      at = put(at + 1, items[index], start)
    }
    if (items.length === 0) return putAscii(at, "[]")
    reserve(at)
    bytes[at] = CLOSE
    return at + 1
  }

  const put = (at: number, value: unknown, start: Key): number => {
    if (typeof value === "string") return putString(at, value)
    if (typeof value === "number") return putNumber(at, value)
    if (typeof value === "boolean") return putAscii(at, value ? "true" : "false")
    if (typeof value !== "object" || value === null) return putAscii(at, "null")
    return Array.isArray(value) ? putArray(at, value, start) : putObject(at, value, start)
  }

  return (values) => {
    let at = 0
    marks = []
    for (const value of values) {
      reserve(at)
      at = put(at, value, root)
      bytes[at++] = NEWLINE
    }
    return { bytes: bytes.subarray(0, at), marks }
  }
}
