/** The installed apps, from their desktop entries. */
import { readdirSync, realpathSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { basename, delimiter, isAbsolute, join } from "node:path"
import type { AppId } from "../../schema/Primitives.ts"
import { idOf } from "../AppNames.ts"
import { attempt, text } from "./Proc.ts"

export interface Entry {
  readonly id: AppId
  /** The file's name, which is what other programs call the entry. */
  readonly name: string
  /** In every language. */
  readonly titles: ReadonlyArray<string>
  readonly windowClass: string | undefined
  /** Its Flatpak id, or `snap.NAME.APP`. */
  readonly sandbox: string | undefined
  /** The command's name, and the file that it leads to. Absent where it starts something else, as `python3` does. */
  readonly command: string | undefined
  readonly program: string | undefined
  /** Among entries that share a name, the lowest stands for the app. */
  readonly rank: number
}

const maxFiles = 10_000
const maxFileBytes = 256 * 1024

const hosts =
  /^(?:python|pypy|perl|ruby|node|nodejs|java|mono|dotnet|gjs|gjs-console|lua|wish|electron|wine|wine64|wine(?:64)?-preloader|(?:ba|da|z)?sh|env|flatpak|snap|bwrap|firejail|sudo|pkexec|xdg-open|exo-open|gio|gapplication|systemctl|busybox|AppRun)[\d.]*$/

/** Whether a program runs other apps' code, so that it tells nothing of which app a process is. */
export const isHost = (program: string): boolean => hosts.test(basename(program))

/** The first that has an entry of a name hides the others. A service's environment often lacks the sandboxes' folders. */
export const folders = (env: NodeJS.ProcessEnv): Array<string> => {
  const own = env.XDG_DATA_HOME || join(homedir(), ".local/share")
  const shared = (env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":")
  const sandboxes = [join(own, "flatpak/exports/share"), "/var/lib/flatpak/exports/share", "/var/lib/snapd/desktop"]
  return [...new Set([own, ...shared, ...sandboxes].filter(isAbsolute).map((each) => join(each, "applications")))]
}

const located = (command: string, { PATH = "" }: NodeJS.ProcessEnv): string | undefined => {
  for (const folder of isAbsolute(command) ? [""] : PATH.split(delimiter)) {
    const path = attempt(() => realpathSync.native(join(folder, command)))
    if (path) return path
  }
  return undefined
}

const parse = (name: string, file: string, env: NodeJS.ProcessEnv): Entry | undefined => {
  const group = /^\uFEFF?\[Desktop Entry\]([^]*?)(?:^\[|$(?![^]))/m.exec(file)?.[1] ?? ""
  const keys = new Map(
    [...group.matchAll(/^([\w[\]@.-]+)[ \t]*=(.*)$/gm)].map(([, key = "", value = ""]) => [key, value.trim()])
  )
  if (keys.get("Type") !== "Application" || keys.get("Hidden") === "true") return undefined
  const [command, ...rest] = [...(keys.get("Exec") ?? "").matchAll(/"([^"]*)"|\S+/g)]
    .map(([word, quoted]) => quoted ?? word)
    .filter((word) => !/^(?:(?:\S*\/)?env$|\w+=|%)/.test(word))
  const snap = keys.has("X-SnapInstanceName") ? `snap.${name.replace(/_(?!.*_)/, ".")}` : undefined
  const isOwn = command !== undefined && !isHost(command)
  const program = isOwn ? located(command, env) : undefined
  return {
    id: idOf(/^\d/.test(name) ? `app-${name}` : name),
    name,
    titles: [...keys].flatMap(([key, value]) => (/^Name(?:\[|$)/.test(key) ? [value] : [])),
    windowClass: keys.get("StartupWMClass"),
    sandbox: keys.get("X-Flatpak") ?? snap,
    command: isOwn ? basename(command) : undefined,
    program: program && !isHost(program) ? program : undefined,
    rank: (keys.get("NoDisplay") === "true" ? 100 : 0) + rest.length
  }
}

/** Best first. */
export const read = (env: NodeJS.ProcessEnv): Array<Entry> => {
  const files = new Map<string, string>()
  for (const folder of folders(env)) {
    for (const path of attempt(() => readdirSync(folder, { recursive: true, encoding: "utf8" }))?.sort() ?? []) {
      const name = /^(.+)\.desktop$/.exec(path)?.[1]?.replaceAll("/", "-")
      if (name && !files.has(name) && files.size < maxFiles) files.set(name, join(folder, path))
    }
  }
  return [...files]
    .flatMap(([name, path]) => {
      const stat = attempt(() => statSync(path))
      return (stat?.isFile() && stat.size <= maxFileBytes && parse(name, text(path), env)) || []
    })
    .sort((a, b) => a.rank - b.rank || a.name.length - b.name.length)
}

/** Changes when an app is installed or removed. */
export const stamp = (env: NodeJS.ProcessEnv): string =>
  folders(env)
    .map((folder) => attempt(() => statSync(folder, { throwIfNoEntry: false })?.mtimeMs))
    .join()
