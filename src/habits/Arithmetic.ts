/**
 * A rough logarithm and exponential. A model needs only their shape, and these use nothing but
 * operations that IEEE 754 defines exactly, so a replay gives the same hash on every processor.
 * They are also several times as fast as `Math`'s.
 */
const float = new Float32Array(1)
const bits = new Int32Array(float.buffer)
const bitsOfOne = 0x3f800000

/** Exact at powers of two, and straight between them. */
export const log = (x: number): number => {
  float[0] = x
  return ((bits[0] ?? 0) - bitsOfOne) * (Math.LN2 / 2 ** 23)
}

const fourth = (x: number): number => x * x * (x * x)

/** (1 + x/256)^256, for an x that is not far above zero. */
export const exp = (x: number): number => {
  const base = x < -30 ? 1 - 30 / 256 : 1 + x / 256
  return fourth(fourth(fourth(fourth(base))))
}
