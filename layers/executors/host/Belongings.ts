/**
 * The files that an app reads and closes again, such as its icons and menus. No table of the kernel
 * keeps those, but the time of a file's last access does, to within a day.
 */
import * as Effect from "effect/Effect"
import { stat } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { hourMs } from "../../../schema/Time.ts"
import * as Proc from "../../host/Proc.ts"
import { type Footprint, isInstalled } from "./Footprint.ts"
import * as PageCache from "./PageCache.ts"

const maxFiles = 2000
const maxBytes = 64 * 2 ** 20

/** With the usual `relatime`, a read is noted only if the last one is older than this. */
const notedMs = 25 * hourMs

const shelves = (): Array<string> =>
  ["/usr/share", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/share", "/opt", "/etc"].concat(
    Proc.names("/usr/lib").flatMap((name) => (name.includes("-linux-") ? [`/usr/lib/${name}`] : []))
  )

/** A library's own files, which each app that uses it reads at its start. */
const libraries: ReadonlyArray<readonly [RegExp, ...Array<string>]> = [
  [/\/libfontconfig\./, "/etc/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig"]
]

/** `gimp-2.10`, `soffice.bin` and `chromium.d` are named after `gimp`, `soffice` and `chromium`. */
const stem = (name: string): string => name.toLowerCase().replace(/[-.](?:bin|d|[\d.]+)$/, "")

const foldersOf = (program: string, mapped: Footprint): Set<string> => {
  const beside = dirname(program).replace(/\/(?:s?bin|program)$/, "")
  const named = shelves().flatMap((shelf) =>
    Proc.names(shelf).flatMap((name) => (stem(name) === stem(basename(program)) ? [join(shelf, name)] : []))
  )
  const used = libraries.flatMap(([library, ...folders]) =>
    mapped.some(([path]) => library.test(path)) ? folders : []
  )
  const isOwn = isInstalled(`${beside}/`) && !["", "/usr", "/usr/local", ...shelves()].includes(beside)
  return new Set([...used, ...(isOwn ? [beside] : []), ...named])
}

/** Of an installed program. The smallest come first, since each file costs a start the same wait. */
export const of: (program: string, mapped: Footprint, nowMs: number) => Effect.Effect<Footprint> = Effect.fnUntraced(
  function* (program, mapped, nowMs) {
    const known = new Set(mapped.map(([path]) => path))
    const listed = yield* PageCache.list([...foldersOf(program, mapped)])
    const read: Array<readonly [path: string, size: number]> = []
    for (const [path] of listed) {
      const info = known.has(path) ? undefined : yield* Effect.promise(() => stat(path).catch(() => undefined))
      if (info && info.atimeMs > Math.max(info.ctimeMs, nowMs - notedMs)) read.push([path, info.size])
    }
    let bytes = 0
    return read
      .sort((a, b) => a[1] - b[1])
      .filter(([, size], index) => index < maxFiles && (bytes += size) <= maxBytes)
      .map(([path, size]) => [path, [[0, size]]])
  }
)
