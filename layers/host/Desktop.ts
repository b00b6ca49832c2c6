/** What this machine's sources and its executor both need to know: which app a window is, and which processes an app has. */
import * as Context from "effect/Context"
import type { AppId } from "../../schema/Primitives.ts"
import { Apps } from "./Apps.ts"
import * as Entries from "./Entries.ts"
import * as Proc from "./Proc.ts"
import { Recent } from "./Recent.ts"

/** It has no title, because nothing needs one. */
export interface Window {
  /** X11's class, Wayland's app id, or ActivityWatch's app. */
  readonly name: string
  readonly instance?: string | undefined
  readonly pid?: number | undefined
}

export type Families = ReadonlyMap<AppId, ReadonlyArray<Proc.Process>>

export class Desktop extends Context.Service<
  Desktop,
  {
    readonly apps: () => Apps
    /** A source says that a window has the focus now, and learns whose it is. */
    readonly focused: (window: Window) => AppId
    /** Whose a notification is, by the name and the desktop entry that it gives. */
    readonly sender: (name: string, entry: string) => AppId
    readonly onFocus: (listener: (app: AppId) => void) => void
    /** Every app's processes, parents first. It reads all of `/proc`, which takes some milliseconds. */
    readonly running: () => Families
    /** The same, at no cost unless an app has started since, or a minute has passed. Some may have ended. */
    readonly lastSeen: () => Families
  }
>()("dipecs/Desktop") {}

const maxRemembered = 1024

const byUnit = (apps: Apps, { parent, pid }: Proc.Process): AppId | undefined => {
  const cgroup = Proc.cgroupOf(pid) ?? ""
  const launched = apps.ofLaunch(cgroup)
  return apps.ofSandbox(cgroup) ?? (launched && Proc.cgroupOf(parent) !== cgroup ? launched : undefined)
}

export const make = (env: NodeJS.ProcessEnv): Desktop["Service"] => {
  let installed: { readonly stamp: string; readonly apps: Apps } | undefined
  const owners = new Recent<string, AppId>(maxRemembered)
  const programs = new Recent<string, AppId>(maxRemembered)
  const listeners: Array<(app: AppId) => void> = []

  const last: { families: Families; ticks: number } = { families: new Map(), ticks: -Infinity }

  const apps = (): Apps => {
    const stamp = Entries.stamp(env)
    if (installed?.stamp !== stamp) installed = { stamp, apps: new Apps(Entries.read(env)) }
    return installed.apps
  }

  const keyOf = ({ pid, started }: Proc.Identity): string => `${pid} ${started}`

  const focused = ({ instance, name, pid }: Window): AppId => {
    const owner = pid === undefined ? undefined : Proc.find(pid)
    const known = apps()
    const app = (owner && !known.installed(name) && byUnit(known, owner)) || known.named(name, instance)
    // A web app's window does not take its browser's process away.
    if (owner && (!owners.has(keyOf(owner)) || known.ofProgram(owner.exe) === app)) owners.set(keyOf(owner), app)
    if (owner?.exe && !Entries.isHost(owner.exe)) programs.set(owner.exe, app)
    else if (!owner) programs.set(name.toLowerCase(), app)
    if (!last.families.get(app)?.slice(0, 1).some(Proc.isAlive)) last.ticks = -Infinity
    for (const listener of listeners) listener(app)
    return app
  }

  const isApp = (name: string): boolean =>
    [...owners.values(), ...programs.values()].some((app) => app === name) || Entries.located(name, env) !== undefined

  const running = (): Families => {
    const known = apps()
    const byProgram = (exe: string): AppId | undefined =>
      exe === "" || Entries.isHost(exe)
        ? undefined
        : (known.ofProgram(exe) ?? programs.get(exe) ?? programs.get(exe.replace(/.*\//, "").toLowerCase()))
    const seen = new Map<number, readonly [Proc.Process, AppId]>()
    const families = new Map<AppId, Array<Proc.Process>>()
    for (const each of Proc.all().sort((a, b) => a.started - b.started || a.pid - b.pid)) {
      if (each.pid === process.pid) continue
      const [parent, parentsApp] = seen.get(each.parent) ?? []
      // What a terminal runs has a session of its own, and is not the terminal.
      const inherited = parent?.session === each.session || parent?.exe === each.exe ? parentsApp : undefined
      const app =
        owners.get(keyOf(each)) ??
        byUnit(known, each) ??
        (parent?.exe === each.exe ? inherited : (byProgram(each.exe) ?? inherited))
      if (app === undefined) continue
      seen.set(each.pid, [each, app])
      families.getOrInsert(app, []).push(each)
    }
    return Object.assign(last, { families, ticks: Proc.ticks() }).families
  }

  return {
    apps,
    focused,
    sender: (name, entry) => apps().ofSender(name, entry, isApp),
    running,
    lastSeen: () => (Proc.ticks() - last.ticks < 6000 ? last.families : running()),
    onFocus: (listener) => void listeners.push(listener)
  }
}
