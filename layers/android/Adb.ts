/** The `adb` program. It joins its arguments and the phone's shell parses them, so every word is quoted here, and nowhere else. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { execFile } from "node:child_process"

export class AdbError extends Schema.TaggedError<AdbError>()("AdbError", {
  /** `no_adb`: it is not installed. `unreachable`: the phone is gone, offline or unauthorized. */
  reason: Schema.Literals(["no_adb", "unreachable", "timeout", "too_long"])
}) {}

export interface Reply {
  readonly status: number
  readonly stdout: string
  readonly stderr: string
}

export const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`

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
