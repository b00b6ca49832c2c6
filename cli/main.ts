import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as NodeServices from "@effect/platform-node/NodeServices"
import * as CliConfig from "effect/cli/CliConfig"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import manifest from "../package.json" with { type: "json" }
import { aci } from "./commands/aci.ts"
import { approve } from "./commands/approve.ts"
import { ask } from "./commands/ask.ts"
import { config } from "./commands/config.ts"
import { doctor } from "./commands/doctor.ts"
import { evaluate } from "./commands/evaluate.ts"
import { explain } from "./commands/explain.ts"
import { forget } from "./commands/forget.ts"
import { learn } from "./commands/learn.ts"
import { mcp } from "./commands/mcp.ts"
import { open } from "./commands/open.ts"
import { pause, resume } from "./commands/pause.ts"
import { replay } from "./commands/replay.ts"
import { run } from "./commands/run.ts"
import { status } from "./commands/status.ts"
import { token } from "./commands/token.ts"
import { traces } from "./commands/traces.ts"
import * as Failure from "./Failure.ts"
import * as Log from "./Log.ts"

const builtIns = [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions, GlobalFlag.LogLevel]

/** People type `dipecs help run` and `dipecs version`, as for git and npm. */
const [first, ...rest] = process.argv.slice(2)
const args = first === "help" || first === "version" ? [...rest, `--${first}`] : process.argv.slice(2)

Command.make("dipecs").pipe(
  Command.withDescription(manifest.description),
  Command.withSubcommands([
    run,
    open,
    doctor,
    status,
    traces,
    explain,
    pause,
    resume,
    forget,
    aci,
    approve,
    ask,
    mcp,
    token,
    config,
    replay,
    evaluate,
    learn
  ]),
  (dipecs) => Command.runWith(dipecs, { version: manifest.version })(args),
  Failure.report,
  Effect.provide([NodeServices.layer, CliConfig.layer({ builtIns }), Failure.layerPresenter, Log.layer]),
  // A command that takes a signal for its ordinary end has said so by setting its status.
  NodeRuntime.runMain({
    teardown: (exit, end) =>
      Runtime.defaultTeardown(exit, (code) => end(code === 130 ? Number(process.exitCode ?? code) : code))
  })
)
