/** The providers that the configuration declares. */
import * as Effect from "effect/Effect"
import { accessSync, constants, statSync } from "node:fs"
import { delimiter, resolve } from "node:path"
import type { Program } from "../../../schema/AciConfig.ts"
import type { Config } from "../../../schema/Config.ts"
import * as Adb from "../../android/Adb.ts"
import * as Finding from "../../Finding.ts"
import { attempt } from "../../host/Proc.ts"
import type { Provider } from "../controller/Provider.ts"
import * as Android from "./Android.ts"
import * as Bridge from "./Bridge.ts"
import * as Command from "./Command.ts"

const server = (name: string, program: Program): Provider => ({
  name,
  kind: "mcp",
  permissions: [],
  identity: JSON.stringify(program),
  open: (changed) =>
    Effect.flatMap(
      Effect.promise(() => import("./Mcp.ts")),
      (Mcp) => Mcp.open(name, program, changed)
    )
})

export const providers = ({ aci }: Config): Array<Provider> => [
  ...Object.entries(aci.commands).map(([id, declared]) => Bridge.provider(id, declared, Command)),
  ...Object.entries(aci.intents).map(([id, declared]) => Bridge.provider(id, declared, Android.intents)),
  ...Object.entries(aci.queries).map(([id, declared]) => Bridge.provider(id, declared, Android.queries)),
  ...Object.entries(aci.mcp_servers).map(([name, program]) => server(name, program))
]

const isProgram = (path: string): boolean =>
  attempt(() => (accessSync(path, constants.X_OK), statSync(path).isFile())) ?? false

const finding = (part: string, { command, cwd, env }: Omit<Program, "args">): Finding.Finding => {
  const folders = command.includes("/") ? [""] : (env.PATH ?? process.env.PATH ?? "").split(delimiter)
  const path = folders.map((folder) => resolve(cwd, folder, command)).find(isProgram)
  return path
    ? Finding.works(part, `runs ${path}`)
    : Finding.broken(part, `${command} was not found, or may not be run`, "Install it, or give its whole path.")
}

/** Whether their programs are there. It starts none. */
export const check = ({ aci }: Config): Effect.Effect<Array<Finding.Finding>> =>
  Effect.sync(() => [
    ...Object.entries({ ...aci.mcp_servers, ...aci.commands }).map(([name, program]) => finding(name, program)),
    ...Object.keys({ ...aci.intents, ...aci.queries }).map((id) =>
      finding(id, { command: Adb.program(), cwd: ".", env: {} })
    )
  ])
