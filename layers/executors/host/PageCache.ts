/** Brings parts of files into the page cache by reading them. The kernel's hints are cheaper, but it is free to ignore them. */
import * as Effect from "effect/Effect"
import { constants, open, opendir, stat } from "node:fs/promises"
import { join } from "node:path"
import type { Footprint, Range } from "./Footprint.ts"

const chunkBytes = 2 ** 20

/** Node has four threads for files, and one must stay free. */
const readers = 3

/** Opening a pipe would wait for a writer. */
const reading = constants.O_RDONLY | constants.O_NONBLOCK

const maxListed = 10_000

/** Reads up to `budget` bytes, and tells `onRead` of each part, so that a reading that is cut off is still counted. */
export const fill = (footprint: Footprint, budget: number, onRead: (bytes: number) => void): Effect.Effect<void> =>
  Effect.promise(async (signal) => {
    const waste = Buffer.allocUnsafeSlow(chunkBytes)
    const files = footprint.values()
    let left = budget

    const readFile = async (path: string, ranges: ReadonlyArray<Range>): Promise<void> => {
      // Only a file's owner may leave its time of access alone.
      const file = await open(path, reading | constants.O_NOATIME).catch(() => open(path, reading))
      try {
        const info = await file.stat()
        for (const [start, end] of info.isFile() ? ranges : []) {
          for (let at = start; at < Math.min(end, info.size) && left > 0 && !signal.aborted; at += chunkBytes) {
            const length = Math.min(chunkBytes, end - at, info.size - at, left)
            left -= length
            onRead((await file.read(waste, 0, length, at)).bytesRead)
          }
        }
      } finally {
        await file.close()
      }
    }

    // A file that an upgrade took away costs only itself.
    const reader = async (): Promise<void> => {
      for (const [path, ranges] of files) if (left > 0 && !signal.aborted) await readFile(path, ranges).catch(() => {})
    }
    await Promise.all(Array.from({ length: readers }, reader))
  })

/** Whole files, and those in folders. Links inside a folder are not followed. */
export const list = (paths: ReadonlyArray<string>): Effect.Effect<Footprint> =>
  Effect.promise(async (signal) => {
    const files: Array<string> = []
    let seen = 0
    const walk = async (folder: string): Promise<void> => {
      for await (const entry of await opendir(folder)) {
        if (++seen > maxListed || signal.aborted) return
        if (entry.isFile()) files.push(join(folder, entry.name))
        if (entry.isDirectory()) await walk(join(folder, entry.name)).catch(() => {})
      }
    }
    for (const path of paths)
      await stat(path)
        .then(async (info) => void (info.isDirectory() ? await walk(path) : files.push(path)))
        .catch(() => {})
    return files.map((path) => [path, [[0, Infinity]]])
  })
