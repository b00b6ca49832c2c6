import * as Arr from "effect/Array"

const maxRows = 64

/** Cuts rows for multi-row inserts. The sizes are powers of two, so that a few prepared statements serve every commit. */
export const inChunks = <A>(rows: ReadonlyArray<A>): Array<Arr.NonEmptyReadonlyArray<A>> => {
  const chunks: Array<ReadonlyArray<A>> = []
  for (let at = 0, size = maxRows; at < rows.length; at += size) {
    while (size > rows.length - at) size /= 2
    chunks.push(rows.slice(at, at + size))
  }
  return chunks.filter(Arr.isReadonlyArrayNonEmpty)
}
