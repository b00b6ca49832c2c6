/** The user's own files as they are opened and written, from `fatrace`, which needs CAP_SYS_ADMIN. */
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { type ChildProcessByStdio, spawn } from "node:child_process"
import { realpathSync, statSync } from "node:fs"
import { homedir } from "node:os"
import type { Readable } from "node:stream"
import * as Lines from "../../../src/ingress/Lines.ts"
import * as Finding from "../../Finding.ts"
import * as Proc from "../../host/Proc.ts"
import { failure, Inlet, type Source, type SourceError } from "../Source.ts"
import * as Outlet from "./Outlet.ts"

const part = "file access"
const patienceMs = 1500
const maxLineBytes = 8192

/** Between two reads of its output. During a build `fatrace` then stands still, and the kernel drops what is too much. */
const restMs = 500

/** If the daemon is killed, it dies at the next line that it writes. */
const fatrace = (
  env: NodeJS.ProcessEnv,
  home: string,
  ...args: Array<string>
): Effect.Effect<ChildProcessByStdio<null, Readable, null>, SourceError, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.try({
      try: () =>
        spawn("fatrace", ["--current-mount", "--filter=OW", ...args], {
          cwd: home,
          env: { PATH: `${env.PATH ?? "/usr/bin"}:/usr/sbin` },
          stdio: ["ignore", "pipe", "ignore"]
        }).on("error", () => {}),
      catch: failure
    }),
    (child) => Effect.sync(() => child.pid !== undefined && child.kill("SIGKILL"))
  )

/** It says nothing when it is ready, so the home is opened until it reports something or gives up. */
const trial = (env: NodeJS.ProcessEnv, home: string): Effect.Effect<Finding.Finding> => {
  const remedy = "It is optional, and needs fatrace with CAP_SYS_ADMIN, which shows the accesses of every user."
  const refused = Finding.missing(part, "fatrace may not watch files", remedy)
  const absent = Finding.missing(part, "fatrace is not installed", remedy)
  return Effect.flatMap(fatrace(env, home), (child) =>
    Effect.callback<Finding.Finding>((resume) => {
      child.on("error", () => resume(Effect.succeed(absent))).on("exit", () => resume(Effect.succeed(refused)))
      child.stdout.once("data", () => resume(Effect.succeed(Finding.works(part, "from fatrace"))))
    })
  ).pipe(
    Effect.raceFirst(
      Effect.forever(
        Effect.delay(
          Effect.sync(() => Proc.names(home)),
          20
        )
      )
    ),
    Effect.timeout(patienceMs),
    Effect.orElseSucceed(() => refused),
    Effect.scoped
  )
}

/** Makes the function that takes a line such as `gimp(412): CW /home/ada/cat.png`. */
export const listener = (home: string, emit: Outlet.Emit): ((line: string) => void) => {
  const allows = Outlet.allowance(5, 10_000)
  let last = ""
  return (line) => {
    const [, digits, kinds = "", file_path = ""] = /^.{0,16}?\((\d+)\): ([A-Z+<>]+) +(\/.*)$/.exec(line) ?? []
    if (!file_path.startsWith(`${home}/`) || /\/\.|\/dipecs\.db/.test(file_path.slice(home.length))) return
    const access_type = kinds.includes("W") ? "OpenWrite" : "OpenRead"
    if (access_type + file_path === last) return
    const { parent, pid } = Proc.find(Number(digits)) ?? {}
    if (pid === undefined || pid === process.pid || parent === process.pid) return
    if (!Proc.attempt(() => statSync(file_path).isFile()) || !allows()) return
    last = access_type + file_path
    const uid = process.getuid?.() ?? 0
    emit((timestamp_ms) => [{ FileSystemAccess: { timestamp_ms, pid, uid, file_path, access_type } }])
  }
}

export const source = (env: NodeJS.ProcessEnv): Source => {
  const homeOf = (): string => Proc.attempt(() => realpathSync(env.HOME || homedir())) ?? "/"
  const tried = Effect.runSync(Effect.cached(Effect.suspend(() => trial(env, homeOf()))))
  return {
    name: "linux:files",
    check: Effect.map(tried, (finding) => [finding]),
    run: Effect.gen(function* () {
      const inlet = yield* Inlet
      if ((yield* tried).state !== "works")
        return yield* Effect.andThen(inlet.waitFor("a fatrace that may watch files"), Effect.never)
      const hear = listener(homeOf(), yield* Outlet.make)
      const { stdout } = yield* fatrace(env, homeOf(), `--ignore-pid=${process.pid}`)
      const lines = new Lines.Splitter(maxLineBytes)
      yield* inlet.waitFor(null)
      yield* Stream.runForEach(NodeStream.fromReadable({ evaluate: () => stdout, onError: failure }), (chunk) => {
        for (const line of lines.push(chunk)) if (line !== Lines.tooLong) hear(line)
        return Effect.sleep(restMs)
      })
      return yield* failure("fatrace ended")
    })
  }
}
