/** Follows a file by its name, from its start. With its cursor stored beside its events, each line is taken exactly once. */
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { closeSync, existsSync, fstatSync, realpathSync, watch } from "node:fs"
import { access, constants } from "node:fs/promises"
import { basename, dirname, join, resolve } from "node:path"
import * as Lines from "../../../src/ingress/Lines.ts"
import * as Live from "../../../src/live/Live.ts"
import * as Finding from "../../Finding.ts"
import { failure, Inlet, type Source, type SourceError } from "../Source.ts"
import * as Cursor from "./Cursor.ts"
import * as Rotation from "./Rotation.ts"

const usualRowBytes = 320

/** For what sends no notice: a network file system, a folder that is not there yet, a file that was moved away. */
const pollMs = 2000

const attempt = <A>(work: () => A): Effect.Effect<A, SourceError> => Effect.try({ try: work, catch: failure })

const decodeCursor = Schema.decodeUnknownOption(Schema.fromJsonString(Cursor.Cursor))
const decodeJson = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Unknown))

/** A half-written row is never valid JSON, so a last line that is needs no line end. */
const isWholeRow = (fd: number, at: number, length: number): boolean =>
  length > 0 &&
  length <= Lines.maxLineBytes &&
  Cursor.readAt(fd, at + length - 1, 1).toString() === "}" &&
  Option.isSome(decodeJson(new TextDecoder().decode(Cursor.readAt(fd, at, length))))

/** Returns the effect that waits until the path may have changed. */
const watching = Effect.fnUntraced(function* (path: string) {
  const changed = yield* Latch.make(false)
  const notice = (_: string, name: string | null): boolean => name === basename(path) && changed.openUnsafe()
  yield* Effect.acquireRelease(
    attempt(() => watch(dirname(path), notice).on("error", () => {})),
    (watcher) => Effect.sync(() => watcher.close())
  ).pipe(Effect.ignore)
  return Effect.andThen(Effect.timeoutOption(changed.await, pollMs), changed.close)
})

/** Reads one file until the log has moved on from it, and returns the cursor to go on with. */
const readFile = Effect.fnUntraced(function* (
  path: string,
  { cursor, fd }: Rotation.Found,
  change: Effect.Effect<unknown>
) {
  const inlet = yield* Inlet
  const read = yield* inlet.reader(cursor.line)
  const splitter = new Lines.Splitter()
  const offer = (lines: ReadonlyArray<Lines.Line>, next: Cursor.Cursor): Effect.Effect<unknown> =>
    Live.insist(inlet.offer(read(lines), { cursor: JSON.stringify((cursor = next)) }))
  let isSuperseded = false

  while (true) {
    const at = cursor.offset + splitter.held
    const chunk = yield* attempt(() => Cursor.readAt(fd, at, inlet.rowsPerBatch() * usualRowBytes))
    const stats = yield* attempt(() => fstatSync(fd))
    // Checked after reading, so that the chunk is known to follow on.
    const isTruncated = stats.size < at || !(yield* attempt(() => Cursor.bears(fd, cursor.tail)))
    if (isTruncated && !(yield* attempt(() => Rotation.isSuperseded(path, fd)))) return cursor
    if (at === 0 && (yield* attempt(() => Rotation.isPreceded(path, fd, cursor)))) return cursor

    if (chunk.length > 0 && !isTruncated) {
      // The line end of a row that was taken without it is no line of its own.
      const skip = Number(
        splitter.held === 0 && chunk[0] === 0x0a && at > 0 && Cursor.readAt(fd, at - 1, 1)[0] !== 0x0a
      )
      const lines = splitter.push(chunk).slice(skip)
      const offset = at + chunk.length - splitter.held
      if (offset > cursor.offset) yield* offer(lines, Cursor.advance(cursor, chunk, at, offset, lines.length))
    } else if (isSuperseded || isTruncated) {
      // A file that was replaced by a longer copy of itself goes on where it was.
      if (yield* attempt(() => Rotation.isContinued(path, cursor, stats.nlink === 0))) return cursor
      yield* offer(splitter.end(), Rotation.past(stats, cursor))
      return cursor
    } else if (yield* attempt(() => isWholeRow(fd, cursor.offset, splitter.held))) {
      const row = yield* attempt(() => Cursor.readAt(fd, cursor.offset, splitter.held))
      yield* offer(splitter.end(), Cursor.advance(cursor, row, cursor.offset, at, 1))
    } else {
      isSuperseded = yield* attempt(() => Rotation.isSuperseded(path, fd))
      if (!isSuperseded) yield* change
    }
  }
})

const follow = Effect.fnUntraced(function* (path: string) {
  const inlet = yield* Inlet
  const hasFolder = (): boolean => existsSync(dirname(path))
  let cursor = Option.getOrUndefined(decodeCursor(inlet.cursor()))
  if (cursor === undefined) {
    cursor = hasFolder() ? yield* attempt(() => Rotation.first(path)) : Cursor.start(null)
    yield* Live.insist(inlet.offer({ items: [], skipped: 0 }, { cursor: JSON.stringify(cursor) }))
  }
  while (true) {
    const from: Cursor.Cursor = cursor
    cursor = yield* Effect.scoped(
      Effect.gen(function* () {
        const change = yield* watching(path)
        const found = hasFolder() ? yield* attempt(() => Rotation.find(path, from)) : null
        if (found === "moving") return yield* Effect.as(Effect.sleep(10), from)
        yield* inlet.waitFor(found ? null : "the file to appear")
        if (found === null) return yield* Effect.as(change, from)
        yield* Effect.addFinalizer(() => Effect.sync(() => closeSync(found.fd)))
        if (from.offset > 0 && found.cursor.offset === 0)
          yield* Effect.logWarning(
            `${path} no longer holds the last rows that were read, so it is read from its start. Rows that were taken out of it unread are lost.`
          )
        return yield* readFile(path, found, change)
      })
    )
  }
})

/** However its folder is reached, a file has one name, and so one position. */
export const source = (given: string): Source => {
  const path = existsSync(dirname(given)) ? join(realpathSync(dirname(given)), basename(given)) : resolve(given)
  const name = `file:${path}`
  const check = Effect.promise(() =>
    access(path, constants.R_OK).then(
      () => [Finding.works(name, "can be read")],
      ({ code }) => [
        code === "ENOENT"
          ? Finding.missing(name, "is not there yet", "It is read when it appears.")
          : Finding.broken(name, "cannot be read", "Check its permissions.")
      ]
    )
  )
  return { name, check, run: follow(path) }
}
