/** Gives an app one id, by whatever name it is seen: that of its desktop entry, or else its name in lower case. */
import { basename } from "node:path"
import type { AppId } from "../../schema/Primitives.ts"
import { discreetIdOf, idOf } from "../AppNames.ts"
import type { Entry } from "./Entries.ts"

/** The names of an entry, from the surest on. */
const aliases: ReadonlyArray<(entry: Entry) => ReadonlyArray<string | undefined>> = [
  ({ name, rank }) => (rank < 100 ? [name] : []),
  ({ sandbox, windowClass }) => [windowClass, sandbox],
  ({ command, program }) => [command, program && basename(program)],
  // `firefox_firefox` is a snap's entry, and `org.gnome.Nautilus` is often just `nautilus`.
  ({ name, sandbox }) => [
    name,
    sandbox?.startsWith("snap.") ? name.split("_").at(-1) : /\..+\.([^.]+)$/.exec(name)?.[1]
  ],
  ({ titles }) => titles
]

/** A browser names the window of a site after its address. */
const site = /^(chrome|chromium|brave|msedge|vivaldi|opera)-.*(?:__|-(?:Default|Profile_\d+)$)/i

const keyOf = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/\.desktop$/, "")

/** An app's name has its domain first, and a site's address has it last. */
const reversed = /^(?:org|com|net|io|dev|app)\.(?!.*__)/
const address = /__|^webapp-|^.+\.(?:com|org|net|edu|gov|io|info|co\.\w\w|de|fr|uk|ru|cn|jp|br|in)$/

const discreet = (key: string, isPersonal: boolean): AppId => discreetIdOf(key || "unnamed", key !== "" && isPersonal)

export class Apps {
  readonly #byName = new Map<string, AppId>()
  readonly #byClass = new Map<string, AppId>()
  readonly #byProgram = new Map<string, AppId>()

  constructor(entries: ReadonlyArray<Entry>) {
    const add = (map: Map<string, AppId>, key: string | undefined, id: AppId): unknown =>
      key && !map.has(key) && map.set(key, id)
    for (const namesOf of aliases)
      for (const entry of entries) for (const name of namesOf(entry)) add(this.#byName, name && keyOf(name), entry.id)
    for (const { id, program, windowClass } of entries) {
      add(this.#byClass, windowClass, id)
      add(this.#byProgram, program, id)
    }
  }

  installed(name: string): AppId | undefined {
    return this.#byName.get(keyOf(name)) ?? this.#byName.get(keyOf(name).replaceAll(" ", "-"))
  }

  /** By a window's class, or a name that an app gave itself. X11 has an instance too, by which web apps are told apart. */
  named(name: string, instance: string = ""): AppId {
    const known = this.#byClass.get(instance) ?? this.installed(name)
    if (known) return known
    const browser = site.exec(name)?.[1]
    if (browser) return this.installed(`google-${browser}`) ?? this.named(browser)
    // Elsewhere a name is the system's, and here it is whatever a window calls itself.
    if (process.platform !== "linux") return idOf(name.trim().toLowerCase())
    return discreet(keyOf(name), address.test(keyOf(name)) && !reversed.test(keyOf(name)))
  }

  /** A notification's name may be anything, such as a contact's. It passes only if something else shows it to be an app's. */
  ofSender(name: string, entry: string, isApp: (name: string) => boolean): AppId {
    const key = keyOf(entry) || keyOf(name)
    const isPlain = (): boolean => (reversed.test(key) && !address.test(key)) || isApp(key)
    return this.installed(entry) ?? this.installed(name) ?? discreet(key, !isPlain())
  }

  ofProgram(path: string): AppId | undefined {
    return this.#byProgram.get(path) ?? this.#byName.get(basename(path).toLowerCase())
  }

  /** The entry that a desktop started in this unit. It holds for the unit's first process, since the rest may be anything. */
  ofLaunch(cgroup: string): AppId | undefined {
    const unit = /\/app-([^/]+?)(?:-\w+\.scope|(?:@[^/]*)?\.service)$/.exec(cgroup)?.[1] ?? ""
    const names = [unit, unit.replace(/^[^-]+-/, "")].map((name) => name.replaceAll("\\x2d", "-"))
    return names.map((name) => this.installed(name)).find(Boolean)
  }

  /** Only a sandbox's unit is sure to hold one app. Another's holds whatever was started from it. */
  ofSandbox(cgroup: string): AppId | undefined {
    const unit = cgroup.replaceAll("\\x2d", "-")
    const flatpak = /\/app-flatpak-([^/]+)(?:-\w+\.scope|@\w+\.service)/.exec(unit)?.[1]
    const snap = /\/(snap\.[^./]+\.[^./]+?)[.-][\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.scope/.exec(unit)?.[1]
    if (flatpak) return this.installed(flatpak) ?? idOf(flatpak)
    return snap === undefined ? undefined : (this.installed(snap) ?? this.named(snap.split(".")[1] ?? snap))
  }
}
