import * as Command from "effect/cli/Command"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { CommandError } from "../Failure.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as Findings from "../print/Findings.ts"

export const doctor = Command.make(
  "doctor",
  { sources: Flags.sources, json: Flags.json, ...Flags.place },
  Effect.fnUntraced(function* ({ config, dataDir, json, sources }) {
    const sections = yield* (yield* Lazy.checkup).run({ file: config, flags: { sources, data_dir: dataDir } })
    const all = Object.values(sections).flat()
    yield* Console.log(json ? all.map((finding) => JSON.stringify(finding)).join("\n") : Findings.render(sections))
    const broken = new Set(all.flatMap(({ part, state }) => (state === "broken" ? [part] : [])))
    if (broken.size > 0) return yield* new CommandError({ message: `Broken: ${[...broken].join(", ")}.` })
  })
).pipe(
  Command.withDescription(
    "Check each source, each action, the store, the cloud model and telemetry, and say how to get what is missing"
  ),
  Command.withExamples([
    { command: "dipecs doctor", description: "Check what dipecs run would use" },
    { command: "dipecs doctor --source activitywatch", description: "Check another source" }
  ])
)
