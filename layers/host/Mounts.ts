/** Where the files of a sandboxed process are, seen from outside its sandbox. */
import { statSync } from "node:fs"
import { join } from "node:path"
import { attempt, text } from "./Proc.ts"

interface Mount {
  readonly device: string
  /** The folder of the file system that is mounted, and where. */
  readonly root: string
  readonly point: string
  readonly type: string
}

const unescaped = (path: string): string =>
  path.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)))

/** Those that cover others come first. */
export const of = (pid: number | "self"): Array<Mount> =>
  [...text(`/proc/${pid}/mountinfo`).matchAll(/^\d+ \d+ (\S+) (\S+) (\S+) .*? - (\S+)/gm)]
    .map(([, device = "", root = "", point = "", type = ""]) => ({
      device,
      root: unescaped(root),
      point: unescaped(point),
      type
    }))
    .toReversed()
    .sort((a, b) => b.point.length - a.point.length)

export const isIn = (folder: string, path: string): boolean => path === folder || path.startsWith(join(folder, "/"))

/** Looking at a file on one of these waits for a server or a program, which may be gone. */
const mayHang = /^(?:nfs|cifs|smb|9p|ceph|afs|fuse)/

/** Makes the function that finds a file of the process by its path there, and its inode if that is known. Only a wanted one is looked at. */
export const locator = (
  pid: number
): ((path: string, isWanted: (path: string) => boolean, inode?: bigint) => string | undefined) => {
  const [theirs, ours] = [of(pid), of("self")]
  return (path, isWanted, inode) => {
    const mount = theirs.find(({ point }) => isIn(point, path))
    if (!path.startsWith("/") || mayHang.test(mount?.type ?? "")) return undefined
    const onDevice = mount ? join(mount.root, path.slice(mount.point.length)) : path
    const outside = ours
      .filter(({ device, root }) => device === mount?.device && isIn(root, onDevice))
      .map(({ point, root }) => join(point, onDevice.slice(root.length)))
    const isIt = (found: bigint | undefined): boolean => found !== undefined && found === (inode ?? found)
    return [...outside, path].find(
      (each) => isWanted(each) && isIt(attempt(() => statSync(each, { bigint: true }).ino))
    )
  }
}
