/** Finds manifests, and judges each against its grant. They are few, small and local, so they are read synchronously. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { closeSync, constants, fstatSync, openSync, readdirSync, readFileSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import * as Aci from "../../../schema/Aci.ts"
import { attempt } from "../../host/Proc.ts"
import type { Grant, Note } from "./Grants.ts"

export const maxProviders = 64
const maxBytes = 64 * 1024

export interface Found {
  readonly path: string
  readonly name: string
  /** Absent if the file, or its name, cannot be used, whatever is granted. */
  readonly manifest?: Aci.Manifest
  readonly grant: Grant | undefined
  /** Why it may not be called. */
  readonly bar: { readonly state: "not_granted" | "refused"; readonly detail: string } | undefined
}

/** The checks are of the open file, which cannot be swapped after them. */
const readOwn = (path: string, forbidden: number): Result.Result<string, string> => {
  const fd = attempt(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK))
  if (fd === undefined) return Result.fail(`${path} is missing, or cannot be read`)
  try {
    const stats = fstatSync(fd)
    if (!stats.isFile() || stats.size > maxBytes) return Result.fail(`${path} is no file of up to 64 KiB`)
    if (stats.uid !== 0 && stats.uid !== process.getuid?.()) return Result.fail(`${path} belongs to another user`)
    if (stats.mode & forbidden) return Result.fail(`${path} is open to other users: chmod 600 it`)
    const text = attempt(() => new TextDecoder().decode(readFileSync(fd)))
    return text === undefined ? Result.fail(`${path} cannot be read`) : Result.succeed(text)
  } finally {
    closeSync(fd)
  }
}

const tokenPath = (path: string, { token_file }: Aci.Manifest): string => resolve(dirname(path), token_file)

export const token = (path: string, manifest: Aci.Manifest): Result.Result<string, string> =>
  Result.map(readOwn(tokenPath(path, manifest), 0o077), (text) => text.trim())

/** Differs once a file has been written again. */
export const stamp = (path: string): string | undefined => {
  const stats = attempt(() => statSync(path))
  return stats && `${stats.ino} ${stats.mtimeMs}`
}

const decode = Schema.decodeUnknownResult(Schema.fromJsonString(Aci.Manifest))

export const read = (path: string): Result.Result<Aci.Manifest, string> =>
  readOwn(path, 0o022).pipe(
    Result.flatMap((text) =>
      Result.mapError(
        decode(text),
        ({ message }) => `${path} is no manifest: ${message.replace(/\s+/g, " ").slice(0, 200)}`
      )
    ),
    Result.flatMap((manifest) =>
      // One that is not running may have no token yet.
      stamp(tokenPath(path, manifest)) ? Result.map(token(path, manifest), () => manifest) : Result.succeed(manifest)
    )
  )

const barOf = ({ name, permissions, wake }: Aci.Manifest, grant: Grant | undefined): Found["bar"] => {
  const remedy = `To allow it: dipecs aci grant ${name}`
  const starts = `is started by ${JSON.stringify(wake)}`
  if (!grant) return { state: "not_granted", detail: wake ? `It ${starts}. ${remedy}` : remedy }
  const more = permissions.filter((permission) => !grant.permissions.includes(permission))
  const changes = [
    ...(name === grant.name ? [] : [`was granted as ${grant.name}`]),
    ...(more.length === 0 ? [] : [`asks for ${more.join(", ")} beyond its grant`]),
    ...(!wake || JSON.stringify(wake) === JSON.stringify(grant.wake) ? [] : [`has a new wake command, and ${starts}`])
  ]
  return changes.length === 0 ? undefined : { state: "refused", detail: `It ${changes.join(", and ")}. ${remedy}` }
}

const nameOf = (path: string): string =>
  basename(path, ".json")
    .replace(/^[^A-Za-z0-9]|[^\w.-]/g, "x")
    .slice(0, 64)

/** In the order of their grants, and then those that have none. A name belongs to the first that has it. */
export const scan = (folder: string, notes: ReadonlyMap<string, Note>, taken: Iterable<string>): Array<Found> => {
  const names = new Set(taken)
  const files = (attempt(() => readdirSync(folder)) ?? []).filter((file) => /^[^.].*\.json$/.test(file)).sort()
  const grantedMs = (path: string): number => notes.get(path)?.grant?.at_ms ?? Number.MAX_VALUE
  return [...new Set([...notes.keys(), ...files.map((file) => join(folder, file))])]
    .filter((path) => {
      const removed = notes.get(path)?.removed
      return removed === undefined || removed !== (stamp(path) ?? removed)
    })
    .sort((a, b) => grantedMs(a) - grantedMs(b))
    .slice(0, 4 * maxProviders)
    .map((path): Found => {
      const [grant, result] = [notes.get(path)?.grant, read(path)]
      const refused = (name: string, detail: string): Found => ({
        path,
        name,
        grant,
        bar: { state: "refused", detail }
      })
      if (Result.isFailure(result)) {
        if (grant) names.add(grant.name)
        return refused(grant?.name ?? nameOf(path), result.failure)
      }
      const manifest = result.success
      if (names.has(manifest.name)) return refused(manifest.name, `Another provider has the name in ${path}`)
      names.add(manifest.name)
      return { path, name: manifest.name, manifest, grant, bar: barOf(manifest, grant) }
    })
}
