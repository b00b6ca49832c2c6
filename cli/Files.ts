/** A command's input and output, where `-` is stdin or stdout. */
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import type * as PlatformError from "effect/PlatformError"
import * as Predicate from "effect/Predicate"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import type * as Sink from "effect/Sink"
import * as Stdio from "effect/Stdio"
import * as Stream from "effect/Stream"
import { cannot, CommandError } from "./Failure.ts"

export interface Input {
  readonly name: string
  readonly bytes: Stream.Stream<Uint8Array, CommandError>
  readonly info: FileSystem.File.Info | undefined
}

export interface Output {
  readonly write: (data: string | Uint8Array) => Effect.Effect<void, CommandError>
  /** Waits until all is written. */
  readonly close: Effect.Effect<void, CommandError>
}

type Services = FileSystem.FileSystem | Stdio.Stdio

const chunkSize = 256 * 1024

export const input: (path: string) => Effect.Effect<Input, CommandError, Services> = Effect.fnUntraced(
  function* (path) {
    const fs = yield* FileSystem.FileSystem
    const stdio = yield* Stdio.Stdio
    const name = path === "-" ? "stdin" : path
    const failure = cannot(`read ${name}`)
    const info = yield* path === "-"
      ? Effect.orElseSucceed(fs.stat("/dev/stdin"), () => undefined)
      : Effect.mapError(fs.stat(path), failure)
    if (info?.type === "Directory") return yield* new CommandError({ message: `Cannot read ${name}: it is a folder` })
    const bytes = path === "-" ? stdio.stdin : fs.stream(path, { chunkSize })
    // The buffer lets the next chunk be read while this one is worked on.
    return { name, info, bytes: bytes.pipe(Stream.mapError(failure), Stream.bufferArray({ capacity: 2 })) }
  }
)

const isSameFile = (a: FileSystem.File.Info, b: FileSystem.File.Info | undefined): boolean =>
  a.dev === b?.dev && Option.getOrUndefined(a.ino) === Option.getOrUndefined(b.ino)

/** Feeds a sink from a fiber of its own, so that the caller does not wait for each write. */
const feed = Effect.fnUntraced(function* (
  sink: Sink.Sink<void, Uint8Array, never, PlatformError.PlatformError>,
  name: string
): Effect.fn.Return<Output, never, Scope.Scope> {
  const queue = yield* Queue.bounded<Uint8Array, Cause.Done>(4)
  const writing = yield* Stream.run(Stream.fromQueue(queue), sink).pipe(
    // As with any filter in a pipe, a reader that has seen enough ends the command, quietly.
    Effect.catchIf(
      ({ reason: { cause } }) => Predicate.hasProperty(cause, "code") && cause.code === "EPIPE",
      () => Effect.sync(() => process.exit())
    ),
    Effect.mapError(cannot(`write ${name}`)),
    Effect.ensuring(Queue.shutdown(queue)),
    Effect.forkScoped
  )
  return {
    write: (data) =>
      Effect.flatMap(Queue.offer(queue, typeof data === "string" ? Buffer.from(data) : data), (taken) =>
        taken ? Effect.void : Fiber.join(writing)
      ),
    close: Effect.andThen(Queue.end(queue), Fiber.join(writing))
  }
})

export const stdout: Effect.Effect<Output, never, Stdio.Stdio | Scope.Scope> = Stdio.Stdio.use((stdio) =>
  feed(stdio.stdout(), "to stdout")
)

/** A file is written under another name, for its owner alone, and takes its place on `close`: a command that fails overwrites nothing. */
export const output = Effect.fnUntraced(function* (
  path: string,
  source: Input
): Effect.fn.Return<Output, CommandError, Services | Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  if (path === "-") return yield* stdout
  const existing = yield* Effect.orElseSucceed(fs.stat(path), () => undefined)
  if (existing && existing.type !== "File") return yield* feed(fs.sink(path), path)
  if (existing && isSameFile(existing, source.info)) {
    return yield* new CommandError({
      message: `${path} is the input too, and would be overwritten. Name another --output.`
    })
  }
  const target = yield* Effect.orElseSucceed(fs.realPath(path), () => path)
  const partial = `${target}.${process.pid}.partial`
  yield* Effect.addFinalizer(() => Effect.ignore(fs.remove(partial)))
  const { close, write } = yield* feed(fs.sink(partial, { flag: "wx", mode: 0o600 }), path)
  return { write, close: Effect.andThen(close, Effect.mapError(fs.rename(partial, target), cannot(`write ${path}`))) }
})
