/** A command's input and output, where `-` is stdin or stdout. */
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import * as Stdio from "effect/Stdio"
import * as Stream from "effect/Stream"
import { cannot, CommandError } from "./Failure.ts"

export interface Input {
  readonly name: string
  readonly bytes: Stream.Stream<Uint8Array, CommandError>
  readonly info: FileSystem.File.Info | undefined
}

export interface Output {
  readonly write: (text: string) => Effect.Effect<void, CommandError>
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
  a.type === "File" && a.dev === b?.dev && Option.getOrUndefined(a.ino) === Option.getOrUndefined(b.ino)

/** Writes beside the caller, to a file that only its owner can read. It refuses to overwrite the input. */
export const output: (path: string, source: Input) => Effect.Effect<Output, CommandError, Services | Scope.Scope> =
  Effect.fnUntraced(function* (path, source) {
    const fs = yield* FileSystem.FileSystem
    const stdio = yield* Stdio.Stdio
    const existing = path === "-" ? Option.none() : yield* Effect.option(fs.stat(path))
    if (Option.isSome(existing) && isSameFile(existing.value, source.info)) {
      return yield* new CommandError({
        message: `${path} is the input too, and would be overwritten. Name another --output.`
      })
    }
    const sink = path === "-" ? stdio.stdout() : fs.sink(path, { mode: 0o600 })
    const queue = yield* Queue.bounded<Uint8Array, Cause.Done>(4)
    const writing = yield* Stream.run(Stream.fromQueue(queue), sink).pipe(
      Effect.mapError(cannot(`write ${path === "-" ? "to stdout" : path}`)),
      Effect.ensuring(Queue.shutdown(queue)),
      Effect.forkScoped
    )
    return {
      write: (text) =>
        Effect.flatMap(Queue.offer(queue, Buffer.from(text)), (taken) => (taken ? Effect.void : Fiber.join(writing))),
      close: Effect.andThen(Queue.end(queue), Fiber.join(writing))
    }
  })
