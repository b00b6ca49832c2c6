/** The formats of recordings. Each is loaded when it is used, so that none slows the start of a command. */
import * as Bytes from "effect/Bytes"
import * as Effect from "effect/Effect"
import * as Pull from "effect/Pull"
import * as Stream from "effect/Stream"
import * as Struct from "effect/Struct"
import type { Format } from "./Format.ts"

interface Entry {
  /** Matches the start of such a recording. The first entry that matches is taken. */
  readonly sign: RegExp
  readonly load: () => Promise<{ readonly read: Format }>
}

const table = {
  trace: { sign: /^\W*"type":"(?:decision|error)"/, load: () => import("./StoredTrace.ts") },
  activitywatch: {
    sign: /^\s*(?:\{\s*"buckets"\s*:|[[{](?![^]*"raw_?event")[^]*"(?:duration|hostname)"\s*:)/i,
    load: () => import("../activitywatch/Export.ts")
  },
  logcat: {
    sign: /^ *\d[\d :.-]+\.\d{3,9}(?: [+-]\d{4})? +(?:(?:\w+ +){2,3}[A-Z] |[A-Z]\/)\S.*:/m,
    load: async () => ({ read: (await import("../android/Recordings.ts")).logcat })
  },
  usagestats: {
    sign: /^\s*(?:Last 24 hour events|time=(?:".*"|\d+) type=)/m,
    load: async () => ({ read: (await import("../android/Recordings.ts")).usagestats })
  },
  jsonl: { sign: /^[ \t[]*\{\s*"/m, load: () => import("./Jsonl.ts") },
  csv: { sign: /^/, load: () => import("./csv/UsageLog.ts") }
} satisfies Record<string, Entry>

export type Name = keyof typeof table
export const names: ReadonlyArray<Name> = Struct.keys(table)

const headBytes = 4096

export const named =
  (name: Name): Format =>
  (bytes, options) => {
    const { load }: Entry = table[name]
    return Stream.unwrap(Effect.map(Effect.promise(load), ({ read }) => read(bytes, options)))
  }

/** Tells the format by the recording's first bytes. */
export const detected: Format = (bytes, options) =>
  Stream.unwrap(
    Effect.gen(function* () {
      const pull = yield* Stream.toPull(bytes)
      const next = Pull.catchDone(pull, () => Effect.succeed(null))
      let head: Uint8Array = new Uint8Array()
      let chunks: ReadonlyArray<Uint8Array> | null = []
      while (head.length < headBytes && (chunks = yield* next)) head = Bytes.concat([head, ...chunks])
      const text = new TextDecoder().decode(head.subarray(0, headBytes))
      const name = names.find((each) => table[each].sign.test(text)) ?? "jsonl"
      const rest = chunks ? Stream.fromPull(Effect.succeed(pull)) : Stream.empty
      return named(name)(Stream.concat(Stream.make(head), rest), options)
    })
  )
