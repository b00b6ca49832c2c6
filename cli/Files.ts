/** A command's input and output, where `-` is stdin or stdout. */
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import * as PlatformError from "effect/PlatformError"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import * as Stdio from "effect/Stdio"
import * as Stream from "effect/Stream"
import { dirname, resolve } from "node:path"
import { promisify } from "node:util"
import { cannot, CommandError } from "./Failure.ts"

export interface Input {
  readonly name: string
  readonly bytes: Stream.Stream<Uint8Array, CommandError>
  readonly info: FileSystem.File.Info | undefined
}

export interface Output {
  readonly write: (texts: ReadonlyArray<string>) => Effect.Effect<void, CommandError>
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

/** Writes behind the caller's back, from one buffer: a new one for each write would keep the collector busy. */
const buffered = Effect.fnUntraced(function* (
  writeAll: (bytes: Uint8Array) => Effect.Effect<void, PlatformError.PlatformError>,
  name: string
): Effect.fn.Return<Output, never, Scope.Scope> {
  const scope = yield* Effect.scope
  let buffer = Buffer.alloc(0)
  let written: Effect.Effect<void, CommandError> = Effect.void
  return {
    write: Effect.fnUntraced(function* (texts) {
      yield* written
      const mostBytes = texts.reduce((sum, text) => sum + 3 * text.length, 0)
      if (buffer.length < mostBytes) buffer = Buffer.alloc(2 * mostBytes)
      const length = texts.reduce((at, text) => at + buffer.write(text, at), 0)
      const writing = yield* writeAll(buffer.subarray(0, length)).pipe(
        // As with any filter in a pipe, a reader that has seen enough ends the command, quietly.
        Effect.catchIf(
          ({ reason: { cause } }) => Predicate.hasProperty(cause, "code") && cause.code === "EPIPE",
          () => Effect.sync(() => process.exit())
        ),
        Effect.mapError(cannot(`write ${name}`)),
        Effect.forkIn(scope, { startImmediately: true })
      )
      written = Fiber.join(writing)
    }),
    close: Effect.suspend(() => written)
  }
})

/** Not `Stdio`'s sink, which does not say when it is done with the bytes. */
export const stdout: Effect.Effect<Output, never, Scope.Scope> = Effect.suspend(() => {
  // Each write hears of its own failure.
  process.stdout.on("error", () => {})
  const write = promisify<Uint8Array, void>(process.stdout.write.bind(process.stdout))
  return buffered(
    (bytes) =>
      Effect.tryPromise({
        try: () => write(bytes),
        catch: (cause) => PlatformError.systemError({ _tag: "Unknown", module: "Stdio", method: "stdout", cause })
      }),
    "to stdout"
  )
})

/** Names a file that the shell has opened, and may have written to. */
const descriptor = /^\/(?:dev\/(?:stdout|stderr|fd\/\d+)|proc\/\w+\/fd\/\d+)$/

export const isStdout = (path: string = ""): boolean =>
  path === "-" || (descriptor.test(path) && /(?:out|\/1)$/.test(path))

/** A file is written under another name, for its owner alone, and takes its place on `close`: a command that fails overwrites nothing. */
export const output = Effect.fnUntraced(function* (
  path: string,
  source: Input
): Effect.fn.Return<Output, CommandError, Services | Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  if (isStdout(path)) return yield* stdout
  const existing = yield* Effect.orElseSucceed(fs.stat(path), () => undefined)
  const failure = cannot(`write ${path}`)
  const open = (name: string, flag: FileSystem.OpenFlag): Effect.Effect<Output, CommandError, Scope.Scope> =>
    Effect.flatMap(Effect.mapError(fs.open(name, { flag, mode: 0o600 }), failure), (file) =>
      buffered((bytes) => file.writeAll(bytes), path)
    )
  // A write that waits for a pipe's reader would hold up an orderly end for ever.
  if (existing?.type === "FIFO") process.removeAllListeners("SIGINT").removeAllListeners("SIGTERM")
  if (existing && (existing.type !== "File" || descriptor.test(path))) return yield* open(path, "a")
  if (existing && isSameFile(existing, source.info)) {
    return yield* new CommandError({
      message: `${path} is the input too, and would be overwritten. Name another --output.`
    })
  }
  const target = yield* fs.realPath(path).pipe(
    Effect.catch(() => Effect.map(fs.readLink(path), (link) => resolve(dirname(path), link))),
    Effect.orElseSucceed(() => path)
  )
  const partial = `${target}.${process.pid}.partial`
  yield* Effect.addFinalizer(() => Effect.ignore(fs.remove(partial)))
  const { close, write } = yield* open(partial, "wx")
  return { write, close: Effect.andThen(close, Effect.mapError(fs.rename(partial, target), failure)) }
})
