/** The files of a data folder. All are for their owner alone. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import type { Config } from "../../schema/Config.ts"
import { text } from "../host/Proc.ts"
import { newSecret, writePrivately } from "../Secrets.ts"
import { nameOf } from "../store/Dialect.ts"
import type { Space } from "../store/Space.ts"
import * as Reserve from "../store/sqlite/Reserve.ts"
import * as Sqlite from "../store/sqlite/Sqlite.ts"
import { from, StoreError } from "../store/StoreError.ts"

/** How the other commands reach a running daemon. */
const Address = Schema.Struct({ url: Schema.String, pid: Schema.Int, token: Schema.String })
export type Address = typeof Address.Type

/** How the commands that call capabilities reach it. It is a file of its own, so that they never hold the token that can approve. */
const Access = Schema.Struct({
  endpoint: Schema.String,
  tokens: Schema.Struct({ cli: Schema.String, mcp: Schema.String, ask: Schema.String })
})
export type Access = typeof Access.Type

/** Another command may hold the lock for a moment, to see whether it is free. */
const lockWaitMs = 1000

const reader = <A>(schema: Schema.Codec<A, unknown>): ((file: string) => A | undefined) => {
  const decode = Schema.decodeOption(Schema.fromJsonString(schema))
  return (file) => Option.getOrUndefined(decode(text(file)))
}

const [readAddress, readAccess] = [reader(Address), reader(Access)]

const postgres = Effect.promise(() => import("../store/postgres/Postgres.ts"))

export const attempt = <A>(work: () => A): Effect.Effect<A, StoreError> =>
  Effect.try({
    try: work,
    catch: (error) => new StoreError({ message: `Cannot use the data folder: ${from(error).message}` })
  })

/** The file lasts as long as the scope. */
const post = (file: string, value: object): Effect.Effect<void, StoreError, Scope.Scope> =>
  Effect.acquireRelease(
    attempt(() => writePrivately(file, JSON.stringify(value))),
    () => Effect.ignore(attempt(() => rmSync(file)))
  )

export class DataFolder {
  readonly path: string
  readonly tokenFile: string
  readonly socket: string
  readonly #access: string
  readonly #store: string
  readonly #lock: string
  readonly #address: string
  readonly #database: string
  readonly #isShared: boolean

  constructor({ cluster = "", data_dir: path, database_url = "" }: Pick<Config, "data_dir"> & Partial<Config>) {
    this.#database = database_url
    this.#isShared = cluster !== ""
    this.path = path
    this.tokenFile = join(path, "api-token")
    this.socket = join(path, "aci.sock")
    this.#access = join(path, "callers.json")
    this.#store = join(path, "dipecs.db")
    this.#lock = join(path, "daemon.lock")
    this.#address = join(path, "daemon.json")
  }

  /** Where the store is, without any password. */
  get storeName(): string {
    return this.#database ? nameOf(this.#database) : this.path
  }

  get hasStore(): boolean {
    return this.#database !== "" || existsSync(this.#store)
  }

  get mustExist(): Effect.Effect<void, StoreError> {
    const message = `Nothing is stored in ${this.path} yet. Start dipecs run, or name its --data-dir.`
    return this.hasStore ? Effect.void : Effect.fail(new StoreError({ message }))
  }

  /** SQLite opens a file that it may not write without a word, and fails only at the first commit. */
  get mustBeWritable(): Effect.Effect<void, StoreError> {
    const files = this.#database ? [] : ["", "-wal", "-shm"].map((ending) => this.#store + ending)
    return attempt(() => files.filter(existsSync).forEach((file) => accessSync(file, constants.W_OK)))
  }

  /** The store, for reading. */
  get store(): Layer.Layer<SqlClient | Space, StoreError> {
    if (this.#database) return Layer.unwrap(Effect.map(postgres, ({ layer }) => layer(this.#database)))
    return Layer.unwrap(Effect.as(this.mustExist, Sqlite.layer(this.#store, Sqlite.inThread)))
  }

  /** The store, for a command that writes to it while no daemon runs. On a full disk, even opening it needs the reserve. */
  get ownStore(): Layer.Layer<SqlClient | Space, StoreError> {
    return this.#own(false, Reserve.lend)
  }

  /** The store, for a daemon, which in a fleet is one of several. */
  get daemonStore(): Layer.Layer<SqlClient | Space, StoreError> {
    return this.#own(this.#isShared, Reserve.setAside)
  }

  #own(isShared: boolean, reserve: typeof Reserve.lend): Layer.Layer<SqlClient | Space, StoreError> {
    return Effect.gen({ self: this }, function* () {
      yield* attempt(() => mkdirSync(this.path, { recursive: true, mode: 0o700 }))
      if (!(yield* Sqlite.lock(this.#lock, lockWaitMs))) {
        const pid = this.address ? ` (pid ${this.address.pid})` : ""
        return yield* new StoreError({
          message: `Another dipecs is already running on ${this.path}${pid}. Stop it, or name another --data-dir.`
        })
      }
      yield* this.mustBeWritable
      yield* attempt(() => [this.#address, this.#access].forEach((file) => rmSync(file, { force: true })))
      if (!this.#database) return yield* Effect.as(reserve(this.#store), Sqlite.layer(this.#store, Sqlite.inWorker))
      return Layer.provideMerge(Layer.effectDiscard((yield* postgres).occupy(this.#database, isShared)), this.store)
    }).pipe(Layer.unwrap)
  }

  /** Asks the lock, because a daemon that was killed leaves its address, and another program may have the port by now. */
  get isInUse(): Effect.Effect<boolean, StoreError> {
    return existsSync(this.#lock)
      ? Effect.scoped(Effect.map(Sqlite.lock(this.#lock, 50), (isFree) => !isFree))
      : Effect.succeed(false)
  }

  get address(): Address | undefined {
    return readAddress(this.#address)
  }

  get access(): Access | undefined {
    return readAccess(this.#access)
  }

  announce(address: Address): Effect.Effect<void, StoreError, Scope.Scope> {
    return post(this.#address, address)
  }

  admit(access: Access): Effect.Effect<void, StoreError, Scope.Scope> {
    return post(this.#access, access)
  }

  /** The token that has every scope, which is made once. */
  get generatedToken(): Effect.Effect<string, StoreError> {
    return attempt(() => {
      const kept = existsSync(this.tokenFile) ? readFileSync(this.tokenFile, "utf8").trim() : ""
      const token = kept || newSecret()
      if (token !== kept) writePrivately(this.tokenFile, `${token}\n`)
      return token
    })
  }
}
