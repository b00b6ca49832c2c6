import * as Command from "effect/cli/Command"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as StatusReport from "../print/StatusReport.ts"

export const status = Command.make(
  "status",
  { json: Flags.json, place: Flags.place },
  Effect.fnUntraced(function* ({ json, place }) {
    const status = yield* (yield* Lazy.folder).status(place)
    yield* Console.log(json ? JSON.stringify(status) : StatusReport.render(status))
  })
).pipe(
  Command.withDescription("Say how the daemon, its sources, its store and its forecasts stand"),
  Command.withExamples([
    { command: "dipecs status --json | jq .daemon.sources", description: "Check the sources from a script" }
  ])
)
