/** The `adb` program. It joins its arguments and the phone's shell parses them, so every word is quoted here, and nowhere else. */
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { execFile, spawn } from "node:child_process"
import { once } from "node:events"

export class AdbError extends Schema.TaggedError<AdbError>()("AdbError", {
  /** `no_adb`: it is not installed. `unreachable`: the phone is gone, offline or unauthorized. */
  reason: Schema.Literals(["no_adb", "unreachable", "timeout", "too_long"])
}) {}

export interface Reply {
  readonly status: number
  readonly stdout: string
  readonly stderr: string
}

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`

/** Our own shell text, with each value as one quoted word, or a list as several. */
export class Script {
  readonly text: string

  constructor(parts: TemplateStringsArray, values: ReadonlyArray<string | number | ReadonlyArray<string>>) {
    this.text = String.raw(parts, ...values.map((value) => [value].flat().map(String).map(quoted).join(" ")))
  }
}

export const sh = (
  parts: TemplateStringsArray,
  ...values: ReadonlyArray<string | number | ReadonlyArray<string>>
): Script => new Script(parts, values)

/** Also keeps out a leading dash. */
export const isPackage = (name: string): boolean => /^[A-Za-z]\w*(?:\.[A-Za-z]\w*)*$/.test(name)

export const program = (): string => process.env.ADB || "adb"

const maxBytes = 32 * 2 ** 20

/** adb's own failures and a remote `exit 1` have the same status. */
const ownFailure =
  /^(?:adb: |error: )(?:error: )?(?:device |no devices|closed|protocol fault|cannot connect|failed to|insufficient permissions)/m

export const run = (args: ReadonlyArray<string>, timeoutMs: number = 15_000): Effect.Effect<Reply, AdbError> =>
  Effect.callback((resume, signal) => {
    const options = { signal, timeout: timeoutMs, maxBuffer: maxBytes, killSignal: "SIGKILL" } as const
    const fail = (reason: AdbError["reason"]): void => resume(Effect.fail(new AdbError({ reason })))
    execFile(program(), args, options, (error, stdout, stderr) => {
      if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return fail("too_long")
      if (error?.killed) return fail("timeout")
      if (typeof error?.code === "string") return fail("no_adb")
      if (error && (error.signal || ownFailure.test(stderr))) return fail("unreachable")
      resume(Effect.succeed({ status: Number(error?.code ?? 0), stdout: stdout.replaceAll("\r\n", "\n"), stderr }))
    }).stdin?.end()
  })

export const shell = (serial: string, { text }: Script, timeoutMs?: number): Effect.Effect<Reply, AdbError> =>
  run(["-s", serial, "shell", text], timeoutMs)

/** The status of a shell whose link dropped. Some of the phone's commands fail with it too. */
export const linkDropped = 255

export const isDropped = ({ status, stderr, stdout }: Reply): boolean =>
  status === linkDropped && !/exception|^(?:Error|Failed|Unknown command)/im.test(stderr + stdout.slice(0, 200))

/** All that a command prints. */
export const output = (serial: string, script: Script): Effect.Effect<string, AdbError> =>
  Effect.flatMap(shell(serial, script), (reply) =>
    isDropped(reply) ? Effect.fail(new AdbError({ reason: "unreachable" })) : Effect.succeed(reply.stdout)
  )

/** What a command prints for as long as it runs. It is ended with the stream, and fails unless its status is 0. */
export const stream = (args: ReadonlyArray<string>): Stream.Stream<Uint8Array, AdbError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const unreachable = new AdbError({ reason: "unreachable" })
      const child = yield* Effect.acquireRelease(
        Effect.sync(() => spawn(program(), args, { stdio: ["ignore", "pipe", "ignore"] }).on("error", () => {})),
        (started) => Effect.sync(() => started.pid !== undefined && started.kill())
      )
      if (child.pid === undefined) return yield* new AdbError({ reason: "no_adb" })
      const exited = once(child, "exit").catch(() => [])
      const end = Effect.flatMap(
        Effect.promise(() => exited),
        ([status]) => (status === 0 ? Effect.void : Effect.fail(unreachable))
      )
      return Stream.onEnd(NodeStream.fromReadable({ evaluate: () => child.stdout, onError: () => unreachable }), end)
    })
  )
