/** An app's own cgroup, as desktops make one for each app that they start. Only version 2 lets a user at its memory. */
import { accessSync, constants, readdirSync } from "node:fs"
import { dirname, join } from "node:path"
import type { AppId } from "../../../schema/Primitives.ts"
import type { Families } from "../../host/Desktop.ts"
import * as Mounts from "../../host/Mounts.ts"
import * as Proc from "../../host/Proc.ts"

export const isWritable = (file: string): boolean =>
  Proc.attempt(() => (accessSync(file, constants.W_OK), true)) ?? false

export const bytesIn = (folder: string, file: string): number =>
  Number(Proc.text(join(folder, file)).replace("max", "Infinity"))

/** A terminal's unit holds what runs in it, such as a build. Konsole keeps each tab in a cgroup below it. */
const hasJobs = (folder: string): boolean =>
  (Proc.attempt(() => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? [])
    .flatMap((file) => (file.endsWith("cgroup.procs") ? Proc.text(join(folder, file)).split("\n", 1000) : []))
    .some((pid) => pid !== "" && Proc.find(Number(pid))?.hasTerminal)

const minUsefulBytes = 64 * 2 ** 20

export class Cgroups {
  /** Why none of this works here, if that is so. */
  readonly lack: string | undefined
  readonly #root: string
  readonly #pathOf: (pid: number) => string | undefined

  constructor(
    root: string | undefined = Mounts.of("self").find(({ type }) => type === "cgroup2")?.point,
    pathOf: (pid: number) => string | undefined = Proc.cgroupOf
  ) {
    const hasMemory = root !== undefined && /\bmemory\b/.test(Proc.text(join(root, "cgroup.controllers")))
    this.lack = hasMemory ? undefined : "this machine has no cgroup v2 memory controller"
    this.#root = root ?? ""
    this.#pathOf = pathOf
  }

  /** The unit that holds the app, and no other: an app that a terminal started shares the terminal's. */
  own(app: AppId, families: Families): string | undefined {
    const unitOf = ({ pid }: Proc.Identity): string | undefined =>
      /^\/.*\/(?:app-|snap\.)[^/]+\.(?:scope|service)(?=\/|$)/.exec(this.#pathOf(pid) ?? "")?.[0]
    const isShared = (unit: string): boolean =>
      [...families].some(([other, family]) => other !== app && family.some((member) => unitOf(member) === unit))
    const units = new Set(
      this.lack
        ? []
        : families
            .get(app)
            ?.filter(Proc.isAlive)
            .flatMap((member) => unitOf(member) ?? [])
    )
    // A browser moves its first process to a unit of its own, and leaves its helpers behind.
    return [...units]
      .filter((unit) => !isShared(unit))
      .map((unit) => join(this.#root, unit))
      .filter((folder) => !hasJobs(folder))
      .sort((a, b) => bytesIn(b, "memory.current") - bytesIn(a, "memory.current"))[0]
  }

  /** `memory.low` means nothing unless every cgroup above has enough of it too. */
  canProtect(folder: string): boolean {
    for (let above = dirname(folder); above.length > this.#root.length; above = dirname(above))
      if (!(bytesIn(above, "memory.low") >= minUsefulBytes)) return false
    return isWritable(join(folder, "memory.low")) && bytesIn(folder, "memory.low") < bytesIn(folder, "memory.current")
  }
}
