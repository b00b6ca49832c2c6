/** For a format that cannot be read a line at a time. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { FormatError } from "./Format.ts"

export const read = Effect.fnUntraced(function* <E, R>(
  bytes: Stream.Stream<Uint8Array, E, R>,
  maxBytes: number,
  tooLarge: FormatError,
  shrink: (chunk: Uint8Array) => Uint8Array = (chunk) => chunk
) {
  const chunks: Array<Uint8Array> = []
  let size = 0
  yield* Stream.runForEach(bytes, (chunk) => {
    chunks.push(shrink(chunk))
    return (size += chunk.length) > maxBytes ? Effect.fail(tooLarge) : Effect.void
  })
  return Buffer.concat(chunks.splice(0))
})
