import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { Settings as InForce } from "../../src/Settings.ts"
import { isDecision } from "../../src/Trace.ts"
import { CommandError } from "../Failure.ts"
import * as Files from "../Files.ts"
import * as Flags from "../Flags.ts"
import * as EvaluationReport from "../print/EvaluationReport.ts"
import * as ReplayReport from "../print/ReplayReport.ts"
import { Scoreboard } from "../print/Scoreboard.ts"
import { Tally } from "../print/Tally.ts"
import * as Recording from "../Recording.ts"
import * as Settings from "../Settings.ts"

const parameters = {
  file: Argument.String("file").pipe(Argument.withDescription("The usage log or recording, or - for stdin")),
  recording: Recording.flags("told by its content"),
  timezone: Flags.optional(
    Flag.String("timezone"),
    "The user's zone, for times in UTC or since 1970, such as Europe/Berlin (default: UTC)"
  ),
  config: Flags.config,
  json: Flags.json
}

export const evaluate = Command.make(
  "evaluate",
  parameters,
  Effect.fnUntraced(function* (flags) {
    const settings = yield* Settings.of(flags.config, { timezone: flags.timezone })
    const input = yield* Files.input(flags.file)
    const scoreboard = new Scoreboard(settings)
    const tally = new Tally()
    const notes: Array<string> = []

    const rows = Recording.rows(input, {
      ...flags.recording,
      timezone: settings.timezone,
      onNote: (note) => notes.push(note)
    })
    const totals = yield* Recording.replay(input, rows, tally, {
      write: (records) => Effect.sync(() => records.filter(isDecision).forEach((each) => scoreboard.add(each))),
      end: Effect.succeed
    }).pipe(Effect.provideService(InForce, settings))

    const evaluation = scoreboard.evaluation()
    if (evaluation.switches === 0) {
      const read = [ReplayReport.lineFates(totals), ...notes].join(". ")
      return yield* new CommandError({
        message: `${input.name} is too short to score: no user switches from one app to another twice. (${read})`
      })
    }
    if (!flags.json)
      return yield* Console.log(EvaluationReport.render(input.name, evaluation, { notes, tally, totals }))
    yield* Console.log(JSON.stringify({ ...evaluation, ...totals }))
    if (totals.lines_rejected > 0) yield* Console.error(ReplayReport.faultSections(tally).join("\n").trimStart())
  })
).pipe(
  Command.withDescription("See how well dipecs would have foreseen the apps in your own usage log"),
  Command.withExamples([
    { command: "dipecs evaluate usage.csv", description: "Score an export of a phone usage app" },
    { command: "dipecs evaluate usage.csv --date-order dmy", description: "Say that 01/02/2026 is in February" },
    {
      command: "dipecs evaluate study.tsv --user-column who --time-column 3 --json",
      description: "Name the columns, and print the figures as JSON"
    }
  ])
)
