/** The installed apps, from their desktop entries. */
import { realpathSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { basename, delimiter, isAbsolute, join } from "node:path"
import type { AppId } from "../../schema/Primitives.ts"
import { idOf } from "../AppNames.ts"
import { attempt, names, text } from "./Proc.ts"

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
const maxFolders = 1000
const maxFileBytes = 256 * 1024

const hosts =
  /^(?:python|pypy|perl|ruby|node|nodejs|java|mono|dotnet|gjs|gjs-console|lua|wish|electron|wine|wine64|wine(?:64)?-preloader|(?:ba|da|z)?sh|env|flatpak|snap|bwrap|firejail|sudo|pkexec|xdg-open|exo-open|gio|gapplication|systemctl|busybox|AppRun)[\d.]*$/

/** Whether a program runs other apps' code, so that it tells nothing of which app a process is. */
export const isHost = (program: string): boolean => hosts.test(basename(program))

/** The first that has an entry of a name hides the others. A service's environment often lacks the sandboxes' folders. */
const folders = (env: NodeJS.ProcessEnv): Array<string> => {
  const own = env.XDG_DATA_HOME || join(homedir(), ".local/share")
  const shared = (env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":")
  const sandboxes = [join(own, "flatpak/exports/share"), "/var/lib/flatpak/exports/share", "/var/lib/snapd/desktop"]
  return [...new Set([own, ...shared, ...sandboxes].filter(isAbsolute).map((each) => join(each, "applications")))]
}

/** The file that a command leads to. */
export const located = (command: string, { PATH = "" }: NodeJS.ProcessEnv): string | undefined => {
  for (const folder of isAbsolute(command) ? [""] : PATH.split(delimiter)) {
    const path = attempt(() => realpathSync.native(join(folder, command)))
    if (path) return path
  }
  return undefined
}

/** A value's own escapes are undone first, and then those of a command's quotes. */
const unescaped = (value: string): string => value.replace(/\\([s\\])/g, (_, letter) => (letter === "s" ? " " : letter))

/** Without field codes, and without `env` and what that takes. */
const wordsOf = (exec: string): Array<string> =>
  [...exec.replace(/^(?:\S*\/)?env(?: +(?:-[uC] +\S+|-\S*))* /, "").matchAll(/"((?:\\.|[^"\\])*)"?|\S+/g)]
    .map(([word, quoted]) => quoted?.replace(/\\(.)/g, "$1") ?? word)
    .filter((word) => !/^(?:(?:\S*\/)?env$|\w+=|%)/.test(word))

const parse = (name: string, file: string, env: NodeJS.ProcessEnv): Entry | undefined => {
  const group = /^\uFEFF?\[Desktop Entry\]([^]*?)(?:^\[|$(?![^]))/m.exec(file)?.[1] ?? ""
  const keys = new Map(
    [...group.matchAll(/^([\w[\]@.-]+)[ \t]*=(.*)$/gm)].map(([, key = "", value = ""]) => [
      key,
      unescaped(value.trim())
    ])
  )
  if (keys.get("Type") !== "Application" || keys.get("Hidden") === "true") return undefined
  const [command, ...rest] = wordsOf(keys.get("Exec") ?? "")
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
  // Links may lead in circles, or to the whole disk.
  const seen = new Set<string | undefined>([undefined])
  const walk = (folder: string, prefix: string): void => {
    const real = attempt(() => (statSync(folder).isDirectory() ? realpathSync.native(folder) : undefined))
    if (seen.has(real) || (prefix !== "" && seen.size > maxFolders)) return
    seen.add(real)
    for (const file of names(folder).sort()) {
      const name = prefix + file.replace(/(?<=.)\.desktop$/, "")
      if (name === prefix + file) walk(join(folder, file), `${name}-`)
      else if (!files.has(name) && files.size < maxFiles) files.set(name, join(folder, file))
    }
  }
  for (const folder of folders(env)) walk(folder, "")
  return [...files]
    .flatMap(([name, path]) => {
      const stat = attempt(() => statSync(path))
      return (stat?.isFile() && stat.size <= maxFileBytes && parse(name, text(path), env)) || []
    })
    .sort((a, b) => a.rank - b.rank || a.name.length - b.name.length)
}

/** Changes when an app is installed or removed. Nix and Guix give all folders one time of modification. */
export const stamp = (env: NodeJS.ProcessEnv): string =>
  folders(env)
    .map((folder) => attempt(() => statSync(folder, { throwIfNoEntry: false })?.ctimeMs))
    .join()
