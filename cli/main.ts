import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as NodeServices from "@effect/platform-node/NodeServices"
import * as CliConfig from "effect/cli/CliConfig"
import * as Command from "effect/cli/Command"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import manifest from "../package.json" with { type: "json" }
import { evaluate } from "./commands/evaluate.ts"
import { replay } from "./commands/replay.ts"
import * as Failure from "./Failure.ts"

const builtIns = [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions, GlobalFlag.LogLevel]

Command.make("dipecs").pipe(
  Command.withDescription(manifest.description),
  Command.withSubcommands([replay, evaluate]),
  Command.run({ version: manifest.version }),
  Failure.report,
  Effect.provide([NodeServices.layer, CliConfig.layer({ builtIns }), Failure.layerPresenter]),
  Effect.provideService(Logger.LogToStderr, true),
  NodeRuntime.runMain
)
