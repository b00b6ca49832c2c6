/** Weights that AdaGrad trains. Each is stored beside the sum of its squared gradients. */
import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"

export const Weights = Schema.Uint8ArrayFromBase64.pipe(
  Schema.decodeTo(
    Schema.instanceOf(Float32Array),
    SchemaTransformation.transform<Float32Array<ArrayBuffer>, Uint8Array>({
      decode: (bytes) => new Float32Array(Uint8Array.from(bytes).buffer),
      encode: (weights) => new Uint8Array(weights.buffer)
    })
  )
)

/** Room for 16 signals: once for all modes, and once more for each of the four. */
export const shared = { signals: 16, size: 16 * 5 }

/** Where an app's own tables start: by how long it was away, by hour, by its rank, and by mode and the rank of the app that follows it. */
export const ofApp = { byAge: 0, byHour: 8, byRank: 20, byNextRank: 23, size: 51 }

export const make = (size: number): Float32Array<ArrayBuffer> => new Float32Array(2 * size)

export const withRoom = (weights: Float32Array<ArrayBuffer>, size: number): Float32Array<ArrayBuffer> => {
  if (weights.length >= 2 * size) return weights
  const grown = make(size)
  grown.set(weights)
  return grown
}

export const clear = (weights: Float32Array, from: number, size: number): void =>
  void weights.fill(0, 2 * from, 2 * (from + size))

export const read = (weights: Float32Array, index: number): number => weights[2 * index] ?? 0

/** Squared gradients add up no further than this, so learning never stops and changed habits are followed. */
const maxSquares = 1000

export const nudge = (weights: Float32Array, index: number, gradient: number, rate: number, damping: number): void => {
  const squares = Math.min((weights[2 * index + 1] ?? 0) + gradient * gradient, maxSquares)
  weights[2 * index + 1] = squares
  weights[2 * index] = read(weights, index) + (rate * gradient) / Math.sqrt(squares + damping)
}
