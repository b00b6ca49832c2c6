/** Where dipecs keeps its files, and where the paths in its settings lead. */
import * as Effect from "effect/Effect"
import * as UserDirectories from "effect/persistence/UserDirectories"
import * as Record from "effect/Record"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import type { Program } from "../../schema/AciConfig.ts"
import type { Config } from "../../schema/Config.ts"

const directories = UserDirectories.make()

export const configFolder = Effect.orElseSucceed(directories.config("dipecs"), () => join(homedir(), ".config/dipecs"))

export const dataFolder = Effect.orElseSucceed(directories.data("dipecs"), () => join(homedir(), ".local/share/dipecs"))

/** A path in the file is taken from the file's folder, so that it means the same wherever a command is run. */
export const located = (path: string, folder: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, homedir()))

const locatedProgram = <P extends Program>(program: P, folder: string): P => ({
  ...program,
  command: program.command.includes("/") ? located(program.command, folder) : program.command,
  cwd: located(program.cwd, folder)
})

/** `folderOf` says where a key's relative paths start. */
export const withWholePaths: (config: Config, folderOf: (key: string) => string) => Effect.Effect<Config> =
  Effect.fnUntraced(function* (config, folderOf) {
    const data_dir = config.data_dir ? located(config.data_dir, folderOf("data_dir")) : yield* dataFolder
    const sources = config.sources.map((source) =>
      source.replace(/^(file:|socket:)(.+)$/is, (_, kind, at) => kind + located(at, folderOf("sources")))
    )
    const file_sets = Record.map(config.file_sets, (set) => ({
      ...set,
      paths: set.paths.map((each) => (/^\w+:\/\//.test(each) ? each : located(each, folderOf("file_sets"))))
    }))
    const aci = {
      ...config.aci,
      mcp_servers: Record.map(config.aci.mcp_servers, (each) => locatedProgram(each, folderOf("aci.mcp_servers"))),
      commands: Record.map(config.aci.commands, (each) => locatedProgram(each, folderOf("aci.commands")))
    }
    return { ...config, aci, data_dir, file_sets, sources }
  })
