/** How the controller starts other programs: with fixed arguments, no shell, and none of the daemon's secrets. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { once } from "node:events"
import type { Readable } from "node:stream"
import type { Program } from "../../../schema/AciConfig.ts"
import { minuteMs } from "../../../schema/Time.ts"
import { attempt } from "../../host/Proc.ts"

export const environment = (own: Program["env"]): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(?:DIPECS|OTEL)_/.test(name))),
  ...own
})

const startsPerMinute = 5

/** Counts a start, unless there have been too many. */
export const allowance = (): (() => boolean) => {
  let starts: Array<number> = []
  return () => {
    starts = starts.filter((ms) => performance.now() - ms < minuteMs)
    return starts.length < startsPerMinute && starts.push(performance.now()) > 0
  }
}

export const tooOften = `it was started ${startsPerMinute} times in the last minute`

const causes: Readonly<Record<string, string>> = {
  ENOENT: ": it, or the folder to run it in, was not found",
  EACCES: ": it may not be run"
}

/** Node's own message could quote an argument. */
export const cannotStart = (command: string, error: unknown): string => {
  const { code } = Object(error)
  return `${command} could not be started${causes[code] ?? ""} (${code})`
}

/** For each output. Two fit in a message even when JSON escapes every byte. */
export const maxOutputBytes = 64 * 1024

/** Reads on past the bound, so that the program is not held up. */
export const collect = (output: Readable): (() => Buffer) => {
  const chunks: Array<Buffer> = []
  let size = 0
  output.on("data", (chunk: Buffer) => {
    if (size <= maxOutputBytes) chunks.push(chunk)
    size += chunk.length
  })
  return () => Buffer.concat(chunks)
}

/** The line that likeliest says why a program did not start. The lines of a stack trace are indented. */
export const complaintOn = (stderr: Readable): (() => string) => {
  const written = collect(stderr)
  return () => {
    const lines = String(written()).match(/^\S.*/gm) ?? []
    return (lines.findLast((line) => /error|exception/i.test(line)) ?? lines.at(-1) ?? "").slice(0, 300)
  }
}

const graceMs = 500

/** Starts a program in a process group of its own, which ends with the scope. */
export const start = ({
  args,
  command,
  cwd,
  env
}: Program): Effect.Effect<ChildProcessWithoutNullStreams, string, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.tryPromise({
      try: async () => {
        const child = spawn(command, args, { cwd, env: environment(env), detached: true })
        await once(child, "spawn")
        child.stdin.on("error", () => {})
        return child
      },
      catch: (error) => cannotStart(command, error)
    }),
    (child) =>
      Effect.promise(async () => {
        const signal = (name: string): unknown => attempt(() => process.kill(-Number(child.pid), name))
        const runs = (): boolean => child.exitCode === null && child.signalCode === null
        const grace = (): Promise<unknown> =>
          once(child, "exit", { signal: AbortSignal.timeout(graceMs) }).catch(() => {})
        // MCP asks for this order, and a server in a container may hear nothing else.
        if (runs() && child.stdin.writable && child.stdin.end()) await grace()
        if (runs() && signal("SIGTERM")) await grace()
        signal("SIGKILL")
        for (const pipe of child.stdio) pipe?.destroy()
      })
  )
