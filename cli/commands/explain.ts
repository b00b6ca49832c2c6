import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { CallRecord, Decision } from "../../schema/Trace.ts"
import * as Story from "../../src/explain/Story.ts"
import { isDecision } from "../../src/Trace.ts"
import { CommandError } from "../Failure.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import { clock, labelled, moment } from "../print/Text.ts"

const parameters = {
  window: Argument.String("window").pipe(
    Argument.withDescription("A window's or a call's id, as traces shows it (default: the last that closed)"),
    Argument.withDefault(undefined)
  ),
  json: Flags.json,
  place: Flags.place
}

export const explain = Command.make(
  "explain",
  parameters,
  Effect.fnUntraced(function* ({ json, place, window: named }) {
    const { read, Records } = yield* Lazy.folder
    const bodies = yield* read(
      place,
      Effect.gen(function* () {
        // An action's id starts with its window's.
        const window = named?.replace(/(-\d+)(?:\.\d+){1,2}$/, "$1") ?? (yield* Records.lastWindow)
        return window === null ? [] : (yield* Stream.runCollect(Records.pages({ window }, 0, false))).flat()
      })
    )
    const records: ReadonlyArray<Decision | CallRecord> = bodies.map((body) => JSON.parse(body))
    const [[first], firings] = [records, records.filter(isDecision)]
    if (first === undefined) {
      const message = named
        ? `No window ${named} is stored. dipecs traces lists those that are.`
        : "No decision is stored yet."
      return yield* new CommandError({ message })
    }
    if (json) return yield* Console.log(bodies.join("\n"))
    const startMs = firings.find((decision) => decision.firing === "final")?.window_start_ms ?? first.decided_at_ms
    const story = first.type === "call" ? Story.ofCall(first) : Story.of(firings, clock)
    const chapters = story.map(({ lines, title }) => `${title}\n${labelled(lines, "  ")}`)
    yield* Console.log([`${Story.subjectOf(first)}, ${moment(startMs)}`, ...chapters].join("\n\n"))
  })
).pipe(
  Command.withDescription("Tell one window's story: what was seen, who decided, and why each action ran or was denied"),
  Command.withExamples([
    { command: "dipecs explain", description: "The last window" },
    { command: "dipecs explain local-42", description: "One from dipecs traces" }
  ])
)
