/**
 * A place in a file that may be renamed, copied, truncated or replaced. A file is known by its
 * content, not by its name or inode: by digests of its first bytes and of the last ones read.
 */
import * as Schema from "effect/Schema"
import { createHash } from "node:crypto"
import { readSync } from "node:fs"
import { Count } from "../../../schema/Primitives.ts"

const markBytes = 1024

const Mark = Schema.Struct({ at: Count, length: Count, digest: Schema.String, has_time: Schema.Boolean })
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
  after: Schema.NullOr(Age),
  /** How the last few files that were read began, so that a copy of one is known. */
  heads: Schema.Array(Mark)
})
export type Cursor = typeof Cursor.Type

export const start = (after: Age | null, { head, heads }: Partial<Cursor> = {}): Cursor => ({
  offset: 0,
  line: 0,
  head: null,
  tail: null,
  after,
  heads: [...(heads ?? []), ...(head ? [head] : [])].slice(-3)
})

const digestOf = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex").slice(0, 32)

const markOf = (bytes: Uint8Array, at: number): Mark => ({
  at,
  length: bytes.length,
  digest: digestOf(bytes),
  has_time: /\d{13}/.test(Buffer.from(bytes).toString("latin1"))
})

export const readAt = (fd: number, at: number, length: number): Buffer => {
  const bytes = Buffer.allocUnsafe(length)
  return bytes.subarray(0, readSync(fd, bytes, 0, length, at))
}

export const bears = (fd: number, mark: Mark | null): boolean =>
  mark === null || digestOf(readAt(fd, mark.at, mark.length)) === mark.digest

/** The cursor at `offset`. `chunk` was read at `at`, and reaches that far. */
export const advance = (cursor: Cursor, chunk: Uint8Array, at: number, offset: number, lines: number): Cursor => {
  const taken = chunk.subarray(0, offset - at)
  const last = taken.subarray(-markBytes / 2)
  return {
    offset,
    line: cursor.line + lines,
    head: cursor.head ?? markOf(taken.subarray(0, markBytes), at),
    tail: markOf(last, offset - last.length),
    after: cursor.after,
    heads: cursor.heads
  }
}

const maxSearchedBytes = 256 * 2 ** 20

/** The same place in a file that was trimmed or edited further up, if its last bytes are still there. Without a time in them, they could be any row's. */
export const relocate = (cursor: Cursor, fd: number, size: number): Cursor | undefined => {
  const { tail } = cursor
  if (!tail?.has_time || size > maxSearchedBytes) return undefined
  const bytes = readAt(fd, 0, size)
  for (let end = bytes.indexOf(0x0a) + 1, line = 1; end > 0; end = bytes.indexOf(0x0a, end) + 1, line++) {
    if (end >= tail.length && digestOf(bytes.subarray(end - tail.length, end)) === tail.digest)
      return advance(start(cursor.after, cursor), bytes, 0, end, line)
  }
  return undefined
}
