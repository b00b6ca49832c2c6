/** Finds which of a log's files to read next: the one at its path, or one that rotation has moved beside it. */
import { closeSync, constants, fstatSync, openSync, readdirSync, type Stats, statSync } from "node:fs"
import { basename, dirname, join, parse } from "node:path"
import * as Cursor from "./Cursor.ts"

interface Entry {
  readonly path: string
  readonly size: number
  readonly age: Cursor.Age
}

const ageOf = ({ birthtimeMs, ino, mtimeMs }: Stats): Cursor.Age => ({
  // A file system that keeps no time of birth reports none, or the last change.
  born_ms: Math.min(birthtimeMs || mtimeMs, mtimeMs),
  written_ms: mtimeMs,
  inode: ino
})

const compare = (a: Cursor.Age, b: Cursor.Age): number => a.born_ms - b.born_ms || a.written_ms - b.written_ms

const isLater = (age: Cursor.Age, than: Cursor.Age | null): boolean =>
  than === null || (compare(age, than) > 0 && !(age.inode === than.inode && age.born_ms === than.born_ms))

const rotationMark = /^[-._](?:\d[\d_.:TZ-]*|old)$/

/** `log.jsonl.1` and `log.jsonl-20270104` are rotations of `log.jsonl`. `log-2.jsonl` may as well be another log. */
const isSuffixed = (path: string, { path: other }: Entry): boolean =>
  other.startsWith(path) && rotationMark.test(other.slice(path.length))

const isInfixed = (path: string, { path: other }: Entry): boolean => {
  const stem = path.length - parse(path).ext.length
  return other.endsWith(path.slice(stem)) && rotationMark.test(other.slice(stem, stem - path.length))
}

const list = (path: string): Array<Entry> =>
  readdirSync(dirname(path))
    .filter((name) => name.startsWith(parse(path).name))
    .flatMap((name) => {
      const stats = statSync(join(dirname(path), name), { throwIfNoEntry: false })
      if (name === basename(path) && stats?.isFile() === false)
        throw new Error("it is no regular file; for a pipe, use --source stdin")
      return stats?.isFile() ? [{ path: join(dirname(path), name), size: stats.size, age: ageOf(stats) }] : []
    })
    .sort((a, b) => compare(a.age, b.age))

const layout = (entries: ReadonlyArray<Entry>): string =>
  entries
    .map(({ age, path }) => `${age.inode} ${path}`)
    .sort()
    .join()

const within = <A>({ path }: Entry, look: (fd: number) => A): A => {
  const fd = openSync(path, constants.O_RDONLY)
  try {
    return look(fd)
  } finally {
    closeSync(fd)
  }
}

/** Whether a file holds what the cursor has passed. A rotated copy may end before it: the rest was read before the truncation. */
const holds = (entry: Entry, cursor: Cursor.Cursor, isCopy: boolean): boolean =>
  within(
    entry,
    (fd) => Cursor.bears(fd, cursor.head) && (Cursor.bears(fd, cursor.tail) || (isCopy && entry.size < cursor.offset))
  )

/** The cursor for a log that was never read. Files that were rotated before now are history. */
export const first = (path: string): Cursor.Cursor =>
  Cursor.start(list(path).findLast((entry) => isSuffixed(path, entry))?.age ?? null)

/** The cursor for whatever follows a file that is done with. */
export const past = (stats: Stats, cursor: Cursor.Cursor): Cursor.Cursor =>
  Cursor.start(isLater(ageOf(stats), cursor.after) ? ageOf(stats) : cursor.after, cursor)

export interface Found {
  readonly fd: number
  readonly cursor: Cursor.Cursor
}

/** The rotations that follow a file, oldest first. They are named in the way that it is. */
const rotatedAfter = (path: string, entries: ReadonlyArray<Entry>, after: Cursor.Age | null): Array<Entry> => {
  const own = entries.find(({ age }) => age.inode === after?.inode && age.born_ms === after.born_ms)
  const isRotation = own && isInfixed(path, own) ? isInfixed : isSuffixed
  return entries.filter((entry) => isRotation(path, entry) && isLater(entry.age, after))
}

const choose = (
  path: string,
  entries: ReadonlyArray<Entry>,
  cursor: Cursor.Cursor
): [Entry | undefined, Cursor.Cursor] => {
  const current = entries.find((entry) => entry.path === path)
  if (cursor.head !== null) {
    // A backup may hold it too, but the rotated file goes on for longer.
    const candidates = [
      ...(current ? [current] : []),
      ...entries.filter((entry) => entry !== current).sort((a, b) => b.size - a.size)
    ]
    const own =
      candidates.find((entry) => holds(entry, cursor, false)) ??
      candidates.find((entry) => entry !== current && holds(entry, cursor, true))
    if (own) return [own, cursor]
    const moved = current && within(current, (fd) => Cursor.relocate(cursor, fd, current.size))
    if (moved) return [current, moved]
  }
  const next = rotatedAfter(path, entries, cursor.after).find(
    (entry) => !within(entry, (fd) => cursor.heads.some((head) => Cursor.bears(fd, head)))
  )
  return [next ?? current, Cursor.start(cursor.after, cursor)]
}

/** Opens the file to go on with. Returns null if there is none yet, and `moving` if a rotation is under way. */
export const find = (path: string, cursor: Cursor.Cursor): Found | null | "moving" => {
  const entries = list(path)
  try {
    const [entry, from] = choose(path, entries, cursor)
    if (entry === undefined) return null
    const fd = openSync(entry.path, constants.O_RDONLY)
    if (fstatSync(fd).ino === entry.age.inode && layout(list(path)) === layout(entries)) return { fd, cursor: from }
    closeSync(fd)
  } catch (error) {
    if (layout(list(path)) === layout(entries)) throw error
  }
  return "moving"
}

/** Whether the writer has gone on to another file. Until it does, it may still add to the one that was moved. */
export const isSuperseded = (path: string, fd: number): boolean => {
  const own = ageOf(fstatSync(fd))
  const current = statSync(path, { throwIfNoEntry: false })
  if (current?.ino === own.inode) return false
  return (current?.size ?? 0) > 0 || rotatedAfter(path, list(path), own).some(({ size }) => size > 0)
}

/** Whether a file that is still unread was copied and truncated, so that the copy comes first. */
export const isPreceded = (path: string, fd: number, cursor: Cursor.Cursor): boolean => {
  const [next] = choose(path, list(path), cursor)
  return next !== undefined && next.path !== path && next.age.inode !== fstatSync(fd).ino
}

/** Whether the file now at the path holds what the cursor has passed. It may be an edited copy, if the old one is gone. */
export const isContinued = (path: string, cursor: Cursor.Cursor, isOldGone: boolean): boolean => {
  const current = list(path).find((entry) => entry.path === path)
  if (cursor.head === null || current === undefined) return false
  return (
    holds(current, cursor, false) ||
    (isOldGone && within(current, (fd) => Cursor.relocate(cursor, fd, current.size)) !== undefined)
  )
}
