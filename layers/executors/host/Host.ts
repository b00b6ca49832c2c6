/** This machine's executor. It starts, stops and deletes nothing. */
import * as Effect from "effect/Effect"
import { hostDevice } from "../../../schema/Primitives.ts"
import * as Finding from "../../Finding.ts"
import * as Desktop from "../../host/Desktop.ts"
import * as Proc from "../../host/Proc.ts"
import * as Deeds from "../Deeds.ts"
import type { Kind } from "../Executors.ts"
import { Cgroups } from "./Cgroups.ts"
import * as Lease from "./Lease.ts"
import * as Protection from "./Protection.ts"
import * as Release from "./Release.ts"
import * as Warming from "./Warming.ts"

export const make: Kind["make"] = Effect.fnUntraced(function* (config) {
  const cgroups = new Cgroups()
  const { prefetch, prewarm, reload } = yield* Warming.make(config)
  const protection = yield* Protection.make(config, cgroups)
  const onLinux = {
    "PreWarmProcess pkg": prewarm,
    "KeepAlive pkg": protection,
    "ReleaseMemory pkg": Release.make(yield* Desktop.Desktop, cgroups)
  }
  const isLinux = process.platform === "linux"
  return {
    serves: (device) => device === hostDevice,
    executor: Deeds.executor(
      { "PrefetchFile set": prefetch, ...(isLinux && onLinux) },
      isLinux ? "dipecs has no cache of its own on this machine" : "this needs Linux"
    ),
    aside: (work) =>
      Effect.andThen(protection.endAll, Effect.ignore(reload)).pipe(
        Effect.andThen(work),
        Effect.ensuring(Effect.ignore(reload))
      )
  }
})

export const reach: Kind["reach"] = (_, sources) =>
  sources.some(({ speaksFor }) => speaksFor === "host") ? "this machine" : undefined

/** What the executor could do for the apps that are running now. */
const findings = (): Array<Finding.Finding> => {
  if (process.platform !== "linux")
    return [Finding.missing("pre-warm", "needs Linux; only sets of files are prefetched here")]
  const [running, cgroups] = [Desktop.make(process.env).running(), new Cgroups()]
  const folders = [...running.keys()].flatMap((app) => cgroups.own(app, running) ?? [])
  const canKeep =
    folders.some((folder) => cgroups.canProtect(folder)) ||
    running.values().some(([first]) => first && Protection.floorFor(Lease.scoreOf(first)) !== undefined)
  const ownUnit =
    "GNOME and KDE give each app one; elsewhere start apps with systemd-run --user --scope --unit app-NAME."
  const release = (): Finding.Finding => {
    if (cgroups.lack)
      return Finding.missing(
        "release memory",
        cgroups.lack,
        "It needs Linux 5.19 or later, booted with the unified cgroup hierarchy."
      )
    return folders.some((folder) => Release.canReclaim(folder))
      ? Finding.works("release memory", "reclaims from a background app's own cgroup")
      : Finding.missing(
          "release memory",
          "no app is running in a cgroup of its own that this user may reclaim from",
          ownUnit
        )
  }
  return [
    Proc.names("/proc/self").includes("pagemap")
      ? Finding.works("pre-warm", "reads the parts of an app's files that it used when it last started")
      : Finding.missing(
          "pre-warm",
          "the kernel does not say which pages a process uses",
          "It needs CONFIG_PROC_PAGE_MONITOR."
        ),
    canKeep
      ? Finding.works("keep alive", "makes an app a later choice when memory runs out")
      : Finding.missing(
          "keep alive",
          "no running app can be protected better than it is",
          "Without privilege, it works for apps that systemd's user manager started."
        ),
    release()
  ]
}

export const check: Kind["check"] = () => Effect.sync(findings)
