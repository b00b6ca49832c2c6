import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import { dirname } from "node:path"
import * as Configuration from "../../layers/config/Configuration.ts"
import * as Keys from "../../layers/config/Keys.ts"
import * as Starter from "../../layers/config/Starter.ts"
import { cannot, CommandError } from "../Failure.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"

const show = Effect.fnUntraced(function* ({ json, place }: { json: boolean | undefined; place: Flags.Place }) {
  const { config, origins } = yield* Configuration.load({ file: place.config, flags: { data_dir: place.dataDir } })
  const entries = Keys.all.map(({ name }) => ({
    key: name,
    value: Keys.shown(name, Keys.valueAt(config, name)),
    origin: origins.get(name) ?? "default"
  }))
  const lines = entries.map((entry) =>
    json ? JSON.stringify(entry) : `${`${entry.key} = ${Starter.toml(entry.value)}`.padEnd(48)}  # ${entry.origin}`
  )
  yield* Console.log(lines.join("\n"))
})

const init = Command.make(
  "init",
  { config: Flags.config, print: Flags.optional(Flag.Boolean("print"), "Print it instead") },
  Effect.fnUntraced(function* ({ config, print }) {
    if (print) return yield* Console.log(Starter.text())
    const fs = yield* FileSystem.FileSystem
    const { path } = yield* Configuration.pathOf(config)
    yield* fs
      .makeDirectory(dirname(path), { recursive: true })
      .pipe(
        Effect.andThen(fs.writeFileString(path, Starter.text(), { flag: "wx", mode: 0o600 })),
        Effect.mapError(cannot(`write ${path}`))
      )
    yield* Console.log(`Wrote ${path}`)
  })
).pipe(Command.withDescription("Write a commented file with every setting. One that exists is left alone."))

const check = Command.make(
  "check",
  {
    file: Argument.String("file").pipe(
      Argument.withDescription("The same as --config"),
      Argument.withDefault(undefined)
    ),
    config: Flags.config
  },
  Effect.fnUntraced(function* (flags) {
    const { config, file } = yield* Configuration.load({ file: flags.file ?? flags.config, tolerance: "none" })
    yield* (yield* Lazy.sources).parse(config.sources)
    const [stray] = Configuration.strayVariables()
    if (stray) return yield* new CommandError({ message: stray })
    yield* Console.log(file ? `${file} is valid.` : "There is no settings file, and the variables are valid.")
  })
).pipe(Command.withDescription("Check the file and the variables, and name what is misspelt"))

export const config = Command.make("config", { json: Flags.json, place: Flags.place }, show).pipe(
  Command.withDescription("Show the settings that a command would use, and where each came from"),
  Command.withSubcommands([init, check]),
  Command.withExamples([
    { command: "dipecs config init", description: "Start a settings file" },
    { command: "dipecs config check", description: "Check it after a change" }
  ])
)
