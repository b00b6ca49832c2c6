import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { DecisionRoute } from "../../schema/Route.ts"
import { Outcome } from "../../schema/Trace.ts"
import { Count } from "../../schema/Primitives.ts"
import * as Files from "../Files.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as TraceLine from "../print/TraceLine.ts"

const shownByDefault = 40

const parameters = {
  filter: {
    ...Flags.scope,
    type: Flags.optional(Flag.Literals("type", ["decision", "call", "error"]), "Only this type of record"),
    window: Flags.optional(Flag.String("window"), "Only this window"),
    route: Flags.optional(Flag.Literals("route", DecisionRoute.literals), "Only what this backend answered"),
    outcome: Flags.optional(Flag.Literals("outcome", Outcome.literals), "Only this outcome"),
    dead_letters: Flags.optional(
      Flag.Boolean("dead-letters"),
      "Only decisions with an action that failed on every retry"
    )
  },
  last: Flags.optional(
    Flag.Int("last").pipe(Flag.withAlias("n"), Flag.withSchema(Count)),
    `Only the last so many (default: all, or ${shownByDefault} on a terminal with neither --json nor --since)`
  ),
  follow: Flags.optional(Flag.withAlias(Flag.Boolean("follow"), "f"), "Go on printing records as they are stored"),
  json: Flags.json,
  place: Flags.place
}

export const traces = Command.make(
  "traces",
  parameters,
  Effect.fnUntraced(function* ({ filter, follow = false, json, last, place }) {
    const { read, Records } = yield* Lazy.folder
    const output = yield* Files.stdout
    const count = last ?? (process.stdout.isTTY && !json && filter.since_ms === undefined ? shownByDefault : undefined)
    const line = json ? (body: string): string => body : (body: string): string => TraceLine.render(JSON.parse(body))
    const start = count === undefined ? Effect.succeed(0) : Records.beforeLast(filter, count)
    const pages = Stream.unwrap(Effect.map(start, (after) => Records.pages(filter, after, follow)))
    yield* read(
      place,
      Stream.runForEach(pages, (bodies) => output.write(bodies.map((body) => `${line(body)}\n`)))
    )
    yield* output.close
  }, Effect.scoped)
).pipe(
  Command.withDescription("List the stored decisions, calls and errors, oldest first"),
  Command.withExamples([
    { command: "dipecs traces --follow", description: "Watch it decide" },
    { command: "dipecs traces --since today --outcome effective", description: "See what it did today" },
    {
      command: "dipecs traces --json | dipecs replay - --format trace --window-secs 5",
      description: "Try other settings on your history"
    }
  ])
)
