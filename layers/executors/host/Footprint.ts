/**
 * Which parts of which files an app uses. The kernel's page tables say which pages of each mapped
 * file a process has touched, and anyone may read those of their own processes.
 */
import { closeSync, openSync, readlinkSync, readSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { dirname } from "node:path"
import * as Mounts from "../../host/Mounts.ts"
import * as Proc from "../../host/Proc.ts"

/** Files with the ranges of bytes to read, as start and end. */
export type Footprint = ReadonlyArray<readonly [path: string, ranges: ReadonlyArray<Range>]>
export type Range = readonly [start: number, end: number]

/** Ranges are kept in blocks of this size, since a disk reads one as fast as a page. */
const blockBytes = 64 * 1024

const maxFiles = 2000

/** A process may map a whole disk image. */
const maxMappingBytes = 2 ** 30

/** Of a file that is open but not mapped, nothing says which part was read. */
const maxOpenBytes = 16 * 2 ** 20

const installed =
  /^\/(?:usr|opt|lib\w*|s?bin|etc|snap|nix\/store|gnu\/store|var\/(?:lib\/(?:flatpak|snapd)|cache\/fontconfig))\/|\/\.local\/share\/flatpak\/(?:app|runtime)\//

export const isInstalled = (path: string): boolean => installed.test(path)

/** A program in `bin` keeps its libraries in the `lib` beside that. */
const ownFolders = (exe: string): Array<string> =>
  [dirname(exe), dirname(exe).replace(/\/bin$/, "/lib")].filter((folder) => folder !== homedir())

/** Documents, projects and a browser's profile have personal names. So only what is installed counts, and the code in a program's own folders. */
const isSoftware = (path: string, isCode: boolean, exe: string): boolean =>
  isInstalled(path) || path === exe || (isCode && ownFolders(exe).some((folder) => Mounts.isIn(folder, path)))

const mapping = /^([\da-f]+)-([\da-f]+) ..(.). ([\da-f]+) \S+ (\d+) +(\/.*)$/gm

const pageBytes = (): number => (Proc.field(Proc.text("/proc/self/smaps"), "KernelPageSize") ?? 4) * 1024

export class Survey {
  readonly #blocks = new Map<string, Set<number>>()
  readonly #pageBytes = pageBytes()

  #mark(path: string, offset: number): void {
    const blocks = this.#blocks.get(path) ?? new Set()
    if (this.#blocks.size < maxFiles) this.#blocks.set(path, blocks)
    blocks.add(Math.floor(offset / blockBytes))
  }

  /** Adds what one process uses. One that ends meanwhile adds what it got to. */
  add(process: Proc.Process): void {
    const locate = Mounts.locator(process.pid)
    const pagemap = Proc.attempt(() => openSync(`/proc/${process.pid}/pagemap`, "r"))
    if (pagemap === undefined) return
    Proc.attempt(() => Proc.isAlive(process) && this.#addMapped(process, pagemap, locate))
    closeSync(pagemap)
    for (const fd of Proc.names(`/proc/${process.pid}/fd`))
      Proc.attempt(() => this.#addOpen(`/proc/${process.pid}/fd/${fd}`, locate))
  }

  #addMapped({ exe, pid }: Proc.Process, pagemap: number, locate: ReturnType<typeof Mounts.locator>): void {
    const mappings = [...Proc.text(`/proc/${pid}/maps`).matchAll(mapping)]
    const code = new Set(mappings.flatMap(([, , , mode, , , name]) => (mode === "x" ? [name] : [])))
    const paths = new Map<string, string | undefined>()
    for (const [, from, to, , offset = "", inode = "", name = ""] of mappings) {
      if (!paths.has(name))
        paths.set(
          name,
          locate(name, (each) => isSoftware(each, code.has(name), exe), BigInt(inode))
        )
      const path = paths.get(name)
      if (path === undefined) continue
      const [start, end, page] = [BigInt(`0x${from}`), BigInt(`0x${to}`), BigInt(this.#pageBytes)]
      // Eight bytes for each page, whose two highest bits say that it is in memory, or in swap.
      const entries = new BigUint64Array(Math.min(Number(end - start), maxMappingBytes) / this.#pageBytes)
      readSync(pagemap, entries, 0, entries.byteLength, (start / page) * 8n)
      const first = Number.parseInt(offset, 16)
      entries.forEach((entry, index) => entry >> 62n && this.#mark(path, first + index * this.#pageBytes))
    }
  }

  #addOpen(link: string, locate: ReturnType<typeof Mounts.locator>): void {
    const path = locate(readlinkSync(link), isInstalled)
    const stat = path === undefined ? undefined : statSync(path)
    if (path === undefined || !stat?.isFile()) return
    for (let offset = 0; offset < Math.min(stat.size, maxOpenBytes); offset += blockBytes) this.#mark(path, offset)
  }

  /** The most used files first: they are the app's own, and the rest are often in memory for others' sake. */
  footprint(): Footprint {
    return [...this.#blocks]
      .sort(([, a], [, b]) => b.size - a.size)
      .map(([path, blocks]) => {
        const ranges: Array<[number, number]> = []
        for (const block of [...blocks].sort((a, b) => a - b)) {
          const last = ranges.at(-1)
          if (last?.[1] === block * blockBytes) last[1] += blockBytes
          else ranges.push([block * blockBytes, (block + 1) * blockBytes])
        }
        return [path, ranges]
      })
  }
}
