/**
 * A place in a file that may be renamed, copied, truncated or replaced. A file is known by its
 * content, not by its name or inode: by digests of its first bytes and of the last ones read.
 */
import * as Schema from "effect/Schema"
import { createHash } from "node:crypto"
import { readSync } from "node:fs"
import { Count } from "../../../schema/Primitives.ts"

const markBytes = 1024

const Mark = Schema.Struct({ at: Count, length: Count, digest: Schema.String })
type Mark = typeof Mark.Type

/** Orders the files of one log: when each was made, and then when it was last written. */
export const Age = Schema.Struct({ born_ms: Schema.Finite, written_ms: Schema.Finite, inode: Schema.Finite })
export type Age = typeof Age.Type

export const Cursor = Schema.Struct({
  offset: Count,
  line: Count,
  /** Null at a file's start. */
  head: Schema.NullOr(Mark),
  tail: Schema.NullOr(Mark),
  /** The newest rotated file that is done with. */
  after: Schema.NullOr(Age)
})
export type Cursor = typeof Cursor.Type

export const start = (after: Age | null): Cursor => ({ offset: 0, line: 0, head: null, tail: null, after })

const digestOf = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex").slice(0, 32)

export const markOf = (bytes: Uint8Array, at: number): Mark => ({ at, length: bytes.length, digest: digestOf(bytes) })

export const readAt = (fd: number, at: number, length: number): Buffer => {
  const bytes = Buffer.allocUnsafe(length)
  return bytes.subarray(0, readSync(fd, bytes, 0, length, at))
}

export const bears = (fd: number, mark: Mark | null): boolean =>
  mark === null || digestOf(readAt(fd, mark.at, mark.length)) === mark.digest

/** The cursor at `offset`. `chunk` was read at `at`, and reaches that far. */
export const advance = (cursor: Cursor, chunk: Uint8Array, at: number, offset: number, lines: number): Cursor => {
  const taken = chunk.subarray(0, offset - at)
  const last = taken.subarray(-markBytes)
  return {
    offset,
    line: cursor.line + lines,
    head: cursor.head ?? markOf(taken.subarray(0, markBytes), at),
    tail: markOf(last, offset - last.length),
    after: cursor.after
  }
}
