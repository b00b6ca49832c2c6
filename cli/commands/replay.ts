import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Telemetry from "../../layers/telemetry/Telemetry.ts"
import * as NdjsonTrace from "../../layers/trace/NdjsonTrace.ts"
import { Settings as InForce } from "../../src/Settings.ts"
import { CommandError } from "../Failure.ts"
import * as Files from "../Files.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as ReplayReport from "../print/ReplayReport.ts"
import { Tally } from "../print/Tally.ts"
import * as Recording from "../Recording.ts"
import * as Settings from "../Settings.ts"

const parameters = {
  file: Argument.String("file").pipe(Argument.withDescription("The recording, or - for stdin")),
  recording: Recording.flags("jsonl"),
  output: Flags.optional(
    Flag.String("output").pipe(Flag.withAlias("o"), Flag.withMetavar("FILE")),
    "Write the trace as NDJSON to this file, or - for stdout"
  ),
  windowSecs: Flags.windowSecs,
  early: Flags.optional(
    Flag.Boolean("early"),
    "Also decide at once on each trigger (default); --no-early waits for each window"
  ),
  timezone: Flags.optional(
    Flag.String("timezone"),
    "The zone of a device that names none, such as Europe/Berlin (default: UTC)"
  ),
  cloud: Flags.optional(Flag.Boolean("cloud"), "Ask the configured cloud model too, which makes the result vary"),
  serve: Flags.optional(Flag.Boolean("serve"), "Then show it in the dashboard, until Ctrl-C"),
  config: Flags.config,
  json: Flags.json
}

export const replay = Command.make(
  "replay",
  parameters,
  Effect.fnUntraced(function* (flags) {
    const settings = yield* Settings.of(flags.config, {
      window_secs: flags.windowSecs,
      early_firings: flags.early,
      timezone: flags.timezone
    })
    if (flags.cloud && settings.cloud_llm.endpoint === "")
      return yield* new CommandError({ message: "--cloud needs a model: set cloud_llm.endpoint and cloud_llm.model." })
    const cloud = flags.cloud ? (yield* Lazy.cloud).layer : Layer.empty
    const input = yield* Files.input(flags.file)
    const output = flags.output === undefined ? undefined : yield* Files.output(flags.output, input)
    const ndjson = NdjsonTrace.make(output?.write ?? (() => Effect.void))
    const shown = flags.serve ? yield* (yield* Lazy.showing).prepare(input.name, settings) : undefined
    const write: typeof ndjson.write = (records) =>
      Effect.andThen(ndjson.write(records), shown?.write(records) ?? Effect.void)
    const tally = new Tally()

    const { format = "jsonl" } = flags.recording
    const onNote = format === "logcat" ? console.error : undefined
    const rows = Recording.rows(input, { ...flags.recording, format, onNote, timezone: settings.timezone })
    const summary = yield* Recording.replay(input, rows, tally, { ...ndjson, write }).pipe(
      Effect.provide([cloud, Telemetry.layer]),
      Effect.provideService(InForce, settings)
    )

    yield* output?.close ?? Effect.void
    const print = Files.isStdout(flags.output) ? Console.error : Console.log
    yield* print(flags.json ? JSON.stringify(summary) : ReplayReport.render(input.name, summary, tally))
    yield* shown?.serve ?? Effect.void
  }, Effect.scoped)
).pipe(
  Command.withDescription("Run a recording through the pipeline from fresh state, acting on nothing"),
  Command.withExamples([
    { command: "dipecs replay actions.jsonl", description: "See what dipecs would have done" },
    { command: "dipecs replay actions.jsonl --serve", description: "Look through it in a browser" },
    { command: "dipecs replay actions.jsonl --output - | jq .forecast", description: "Read the trace" }
  ])
)
