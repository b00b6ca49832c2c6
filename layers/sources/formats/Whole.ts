/** For a format that cannot be read a line at a time. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { getHeapStatistics } from "node:v8"
import { FormatError } from "./Format.ts"

/** The heap's limit includes the young generation, in which nothing stays. */
const youngBytes = 96 * 2 ** 20
const limitBytes = getHeapStatistics().heap_size_limit

/** What a recording may take of the heap. Node aborts when that is full, so a format refuses first. */
export const heapBytes = 0.7 * Math.max(limitBytes - youngBytes, limitBytes / 4)

export const pastHeap = new FormatError({
  message: "it needs more memory than Node has. Split it, or set NODE_OPTIONS=--max-old-space-size=8192."
})

/** `refusal` is asked with the size so far. */
export const read = Effect.fnUntraced(function* <E, R>(
  bytes: Stream.Stream<Uint8Array, E, R>,
  refusal: (size: number) => FormatError | undefined
) {
  const chunks: Array<Uint8Array> = []
  let size = 0
  yield* Stream.runForEach(bytes, (chunk) => {
    chunks.push(chunk)
    return refusal((size += chunk.length)) ?? Effect.void
  })
  return Buffer.concat(chunks.splice(0))
})
