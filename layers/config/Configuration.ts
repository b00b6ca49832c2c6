/** Settings come from flags, then `DIPECS_*` variables, then the file, then the defaults, and all go through one schema. */
import * as Effect from "effect/Effect"
import * as Toml from "effect/encoding/Toml"
import * as FileSystem from "effect/FileSystem"
import * as Predicate from "effect/Predicate"
import * as SchemaIssue from "effect/SchemaIssue"
import * as SchemaParser from "effect/SchemaParser"
import * as Stream from "effect/Stream"
import { dirname, join, resolve } from "node:path"
import { Config } from "../../schema/Config.ts"
import { cautiously, SettingsError } from "../../src/Settings.ts"
import * as Json from "../aci/Json.ts"
import * as Keys from "./Keys.ts"
import { configFolder, withWholePaths } from "./Places.ts"

export interface Given {
  /** The `--config` flag. */
  readonly file?: string | undefined
  /** By key. Undefined is not given. */
  readonly flags?: Readonly<Record<string, unknown>>
  /** Which faults are survived: none, those in the policy (the default), or all, for a command that needs only the data folder. */
  readonly tolerance?: "none" | "policy" | "place"
  /** The policy in force, which a faulty one must not loosen. */
  readonly running?: Config["policy"]
}

export interface Configuration {
  readonly config: Config
  /** The file that was read, if there is one. */
  readonly file: string | null
  /** Where each value that is not a default came from, by key. */
  readonly origins: ReadonlyMap<string, string>
}

const maxFileBytes = 1024 * 1024

const fail = (message: string): Effect.Effect<never, SettingsError> => Effect.fail(new SettingsError({ message }))

const overlook = ({ message }: SettingsError): Effect.Effect<void> =>
  Effect.logWarning(`${message}. Going on without the settings.`)

export const pathOf = (
  flag: string | undefined
): Effect.Effect<{ readonly path: string; readonly isNamed: boolean }> => {
  const named = flag ?? (process.env.DIPECS_CONFIG || undefined)
  if (named !== undefined) return Effect.succeed({ path: resolve(named), isNamed: true })
  return Effect.map(configFolder, (folder) => ({ path: join(folder, "config.toml"), isNamed: false }))
}

/** The parser quotes a value that it cannot read, which may be a key. */
const withoutValue = (message: string): string =>
  message.replace(/(?:Invalid (?:value|date-time)|Integer out of range) '.*'/s, "an invalid value (text needs quotes)")

const read = Effect.fnUntraced(function* (path: string) {
  const fs = yield* FileSystem.FileSystem
  const cannot = (why: string): SettingsError => new SettingsError({ message: `Cannot read ${path}: ${why}` })
  // Not by its size, which a pipe does not have.
  const bytes = yield* fs.stream(path, { bytesToRead: maxFileBytes + 1 }).pipe(
    Stream.mkUint8Array,
    Effect.mapError(({ reason }) =>
      cannot(reason._tag === "NotFound" ? "there is no such file" : String(reason.cause ?? reason._tag))
    )
  )
  if (bytes.length > maxFileBytes) return yield* cannot("it is larger than 1 MiB")
  const text = new TextDecoder().decode(bytes)
  if (text.includes("\0")) return yield* cannot("it is not UTF-8 text")
  const tree = yield* Effect.mapError(Effect.fromResult(Toml.parse(text)), ({ message }) =>
    cannot(`it is not TOML: ${withoutValue(message)}`)
  )
  return Json.isShallow(tree) ? tree : yield* cannot(`it is nested more than ${Json.maxDepth} levels deep`)
})

/** Reads text as its key's type: lists have commas, and words any letter case. What does not fit is left for the schema to refuse. */
const typed = (key: Keys.Key, value: unknown, like: unknown = key.fallback): unknown => {
  if (Array.isArray(like) && Array.isArray(value)) return value.map((item) => typed(key, item, ""))
  // JSON in a setting's text can be written as a table too.
  if (like === "{}" && Predicate.isObject(value)) return JSON.stringify(value)
  if (typeof value !== "string") return value
  const word = value.trim().toLowerCase()
  if (Array.isArray(like))
    return value.split(",").flatMap((item) => (item.trim() === "" ? [] : [typed(key, item.trim(), "")]))
  if (typeof like === "number") return word !== "" && Number.isFinite(Number(word)) ? Number(word) : value
  if (typeof like === "boolean")
    return /^(?:true|yes|on|1)$/.test(word) || (!/^(?:false|no|off|0)$/.test(word) && value)
  return key.choices.find((choice) => String(choice).toLowerCase() === word) ?? value
}

const withValue = (tree: object, name: string, value: unknown): object => {
  const section = Keys.sectionOf(name)
  if (section === "") return { ...tree, [name]: value }
  const branch = Keys.valueAt(tree, section) ?? {}
  return Predicate.isObject(branch) ? { ...tree, [section]: { ...branch, [Keys.lastPartOf(name)]: value } } : tree
}

const knownNames = [...new Set(Keys.all.flatMap(({ name }) => [name, Keys.sectionOf(name)]))].filter(Boolean)

const issuesOf = SchemaIssue.makeFormatterStandardSchemaV1({
  leafHook: (issue) => (issue._tag === "UnexpectedKey" ? "" : SchemaIssue.defaultLeafHook(issue))
})

const tablesById = /^(?:aci\.(?:commands|intents|queries|chains|risks)|cloud_llm\.capabilities)$/

/** Without quotes, TOML reads an id as tables inside `main` or `sub`. */
const isUnquotedId = ([section, table, key]: ReadonlyArray<string>): boolean =>
  tablesById.test(`${section}.${table}`) && (key === "main" || key === "sub")

const decoder = (origins: ReadonlyMap<string, string>, file: string | null) => (input: object) =>
  SchemaParser.decodeUnknownEffect(Config)(input, { onExcessProperty: "error" }).pipe(
    Effect.catch((issue) => {
      const { message = "", path = [] } = issuesOf(issue).issues[0] ?? {}
      const parts = path.filter(Predicate.isString)
      const name = parts.join(".")
      const origin = [...origins].find(([key]) => name === key || name.startsWith(`${key}.`))?.[1] ?? file
      if (isUnquotedId(parts))
        return fail(
          `Invalid setting ${name} from ${origin}: an id needs quotes, as in ${parts[0]}.${parts[1]}."main.light.toggle"`
        )
      return message === ""
        ? fail(`Unknown setting ${name} in ${origin}${Keys.suggestion(name.toLowerCase(), knownNames)}`)
        : fail(`Invalid setting ${name} from ${origin}: ${message.replace(/\s+/g, " ").replace(" | undefined", "")}`)
    })
  )

export const load: (given: Given) => Effect.Effect<Configuration, SettingsError, FileSystem.FileSystem> =
  Effect.fnUntraced(function* ({ file: flag, flags = {}, running, tolerance = "policy" }) {
    const { isNamed, path } = yield* pathOf(flag)
    const isThere = isNamed || (yield* Effect.orElseSucceed((yield* FileSystem.FileSystem).exists(path), () => true))
    const file = isThere ? path : null
    let tree: object =
      file === null
        ? {}
        : yield* read(file).pipe(
            Effect.catchIf(
              () => tolerance === "place" && Boolean(flags.data_dir ?? process.env.DIPECS_DATA_DIR),
              (error) => Effect.as(overlook(error), {})
            )
          )
    const origins = new Map<string, string>()
    for (const key of Keys.all) {
      const candidates: ReadonlyArray<readonly [string, unknown]> = [
        ["a flag", flags[key.name]],
        [key.variable, process.env[key.variable] || undefined],
        [path, Keys.valueAt(tree, key.name)]
      ]
      const [origin, value] = candidates.find(([, value]) => value !== undefined) ?? []
      if (origin === undefined) continue
      origins.set(key.name, origin)
      tree = withValue(tree, key.name, typed(key, value))
    }
    const decode = decoder(origins, file)
    const decoders = {
      none: decode,
      policy: cautiously(decode, running),
      place: (input: object) =>
        Effect.catch(decode(input), (error) =>
          Effect.andThen(
            overlook(error),
            decode({ data_dir: Keys.valueAt(input, "data_dir"), database_url: Keys.valueAt(input, "database_url") })
          )
        )
    }
    const config = yield* decoders[tolerance](tree)
    for (const { name } of Keys.all) {
      const given = Keys.valueAt(tree, name) ?? Keys.valueAt(Keys.defaults, name)
      if (Keys.sectionOf(name) === "policy" && JSON.stringify(given) !== JSON.stringify(Keys.valueAt(config, name)))
        origins.set(name, "the cautious policy")
    }
    const folderOf = (name: string): string => (origins.get(name) === path ? dirname(path) : ".")
    return { config: yield* withWholePaths(config, folderOf), file, origins }
  })

/** A complaint for each `DIPECS_*` variable that sets nothing. */
export const strayVariables = (): ReadonlyArray<string> => {
  const known = ["DIPECS_CONFIG", ...Keys.all.map(({ variable }) => variable)]
  return Object.keys(process.env)
    .filter((name) => name.startsWith("DIPECS_") && !known.includes(name))
    .map((name) => `Unknown variable ${name}${Keys.suggestion(name, known)}`)
}
