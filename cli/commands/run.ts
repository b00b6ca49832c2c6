import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { defaultPort } from "../../schema/Config.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"

const parameters = {
  sources: Flags.sources,
  port: Flags.optional(Flag.Int("port"), `The API's port on 127.0.0.1 (default: ${defaultPort})`),
  cluster: Flags.optional(Flag.String("cluster"), "Join the fleet of DIPECS_DATABASE_URL, at this HOST:PORT"),
  windowSecs: Flags.windowSecs,
  dryRun: Flags.optional(Flag.Boolean("dry-run"), "Simulate every action"),
  ...Flags.place
}

export const run = Command.make("run", parameters, ({ cluster, config, dataDir, dryRun, port, sources, windowSecs }) =>
  Effect.flatMap(Lazy.foreground, (Foreground) =>
    Foreground.run({
      file: config,
      flags: {
        sources,
        port,
        cluster,
        window_secs: windowSecs,
        dry_run: dryRun,
        data_dir: dataDir
      }
    })
  )
).pipe(
  Command.withDescription("Run the daemon in the foreground. SIGHUP reloads its settings."),
  Command.withExamples([
    { command: "dipecs run", description: "Watch this desktop, and act on it" },
    { command: "dipecs run --source file:actions.jsonl", description: "Follow a collector's log" },
    {
      command: "dipecs run --source http --source socket:/run/user/1000/dipecs.sock",
      description: "Take uploads, and rows from local programs"
    }
  ])
)
