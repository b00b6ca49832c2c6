/** Puts a value into bytes as `JSON.stringify` would. Each returns where it stopped, and throws a `RangeError` for want of room. */

const [QUOTE, DOT, ZERO, BACKSLASH, TILDE] = [34, 46, 48, 92, 126]

export const putJson = (view: DataView, at: number, value: unknown): number => {
  const bytes = Buffer.from(JSON.stringify(value) ?? "null")
  new Uint8Array(view.buffer).set(bytes, at)
  return at + bytes.length
}

export const putString = (view: DataView, at: number, text: string): number => {
  const { length } = text
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index)
    if (unit <= QUOTE || unit === BACKSLASH || unit > TILDE) return putJson(view, at, text)
    view.setUint8(at + 1 + index, unit)
  }
  view.setUint8(at, QUOTE)
  view.setUint8(at + length + 1, QUOTE)
  return at + length + 2
}

/** At least `count` of them. */
const putDigits = (view: DataView, at: number, value: number, count: number): number => {
  let end = at
  for (let rest = value | 0; rest > 0 || end < at + count; rest = (rest / 10) | 0) end++
  for (let index = end - 1, rest = value | 0; index >= at; index--, rest = (rest / 10) | 0)
    view.setUint8(index, ZERO + (rest % 10))
  return end
}

/** Counts, times and probabilities are quick. */
export const putNumber = (view: DataView, at: number, value: number): number => {
  if (value >= 0 && Number.isSafeInteger(value)) {
    if (value < 1e9) return putDigits(view, at, value, 1)
    const high = Math.floor(value / 1e9)
    return putDigits(view, putDigits(view, at, high, 1), value - high * 1e9, 9)
  }
  const thousandths = Math.round(value * 1000)
  if (!(value > 0 && value < 1 && thousandths / 1000 === value)) return putJson(view, at, value)
  view.setUint8(at, ZERO)
  view.setUint8(at + 1, DOT)
  let end = putDigits(view, at + 2, thousandths, 3)
  while (view.getUint8(end - 1) === ZERO) end--
  return end
}
