import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Prompt from "effect/cli/Prompt"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Requests from "../../src/explain/Requests.ts"
import { CommandError } from "../Failure.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"

const parameters = {
  selection: Flags.scope,
  all: Flags.optional(Flag.Boolean("all"), "Everything, which is also what no other flag means"),
  yes: Flags.optional(Flag.withAlias(Flag.Boolean("yes"), "y"), "Do not ask first"),
  json: Flags.json,
  place: Flags.place
}

export const forget = Command.make(
  "forget",
  parameters,
  Effect.fnUntraced(function* ({ all, json, place, selection, yes }) {
    const what = Requests.ofSelection(selection)
    if (all && what !== "everything")
      return yield* new CommandError({ message: "--all cannot go with --app, --device, --since or --until." })
    const warning = Requests.warningOf(selection)
    if (!yes && !process.stdin.isTTY)
      return yield* new CommandError({ message: `Add --yes to forget ${what}. ${warning}` })
    if (
      !yes &&
      !(yield* Effect.orElseSucceed(Prompt.run(Prompt.Confirm({ message: `Forget ${what}? ${warning}` })), () => false))
    )
      return yield* new CommandError({ message: "Nothing was forgotten." })
    const payload = { ...selection, all: all ?? what === "everything" }
    const forgotten = yield* (yield* Lazy.folder).operate(place, (operations) => operations.forget({ payload }))
    yield* Console.log(json ? JSON.stringify(forgotten) : Requests.ofForgotten(selection, forgotten))
  })
).pipe(
  Command.withDescription(
    "Remove an app, a device, a time or everything, from the store's files and from what was learned"
  ),
  Command.withExamples([
    { command: "dipecs forget --app org.example.diary", description: "One app, on every device" },
    { command: "dipecs forget --since 2h", description: "The last two hours" },
    { command: "dipecs forget --yes", description: "Everything, without asking" }
  ])
)
