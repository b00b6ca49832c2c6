/** The files of a data folder. All are for their owner alone. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, statfsSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Finding from "../Finding.ts"
import { newSecret, writePrivately } from "../Secrets.ts"
import { Space } from "../store/Space.ts"
import * as Sqlite from "../store/sqlite/Sqlite.ts"
import { from, StoreError } from "../store/StoreError.ts"

/** How the other commands reach a running daemon. */
const Address = Schema.Struct({ url: Schema.String, pid: Schema.Int, token: Schema.String })
export type Address = typeof Address.Type

/** Another command may hold the lock for a moment, to see whether it is free. */
const lockWaitMs = 1000

const minFreeBytes = 16 * 2 ** 20

export class DataFolder {
  readonly path: string
  readonly tokenFile: string
  readonly #store: string
  readonly #lock: string
  readonly #address: string

  constructor(path: string) {
    this.path = path
    this.tokenFile = join(path, "api-token")
    this.#store = join(path, "dipecs.db")
    this.#lock = join(path, "daemon.lock")
    this.#address = join(path, "daemon.json")
  }

  #attempt<A>(work: () => A): Effect.Effect<A, StoreError> {
    return Effect.try({
      try: work,
      catch: (error) => new StoreError({ message: `Cannot use the data folder: ${from(error).message}` })
    })
  }

  get hasStore(): boolean {
    return existsSync(this.#store)
  }

  get mustExist(): Effect.Effect<void, StoreError> {
    const message = `Nothing is stored in ${this.path} yet. Start dipecs run, or name its --data-dir.`
    return this.hasStore ? Effect.void : Effect.fail(new StoreError({ message }))
  }

  /** The store, for reading. */
  get store(): Layer.Layer<SqlClient | Space, StoreError> {
    return Layer.unwrap(Effect.as(this.mustExist, Sqlite.layer(this.#store, Sqlite.inThread)))
  }

  /** The store, for the one process that may write to it. */
  get ownStore(): Layer.Layer<SqlClient | Space, StoreError> {
    return Effect.gen({ self: this }, function* () {
      yield* this.#attempt(() => mkdirSync(this.path, { recursive: true, mode: 0o700 }))
      if (!(yield* Sqlite.lock(this.#lock, lockWaitMs))) {
        const pid = this.address ? ` (pid ${this.address.pid})` : ""
        return yield* new StoreError({
          message: `Another dipecs is already running on ${this.path}${pid}. Stop it, or name another --data-dir.`
        })
      }
      yield* this.#attempt(() => rmSync(this.#address, { force: true }))
      return Sqlite.layer(this.#store, Sqlite.inWorker)
    }).pipe(Layer.unwrap)
  }

  /** Asks the lock, because a daemon that was killed leaves its address, and another program may have the port by now. */
  get isInUse(): Effect.Effect<boolean, StoreError> {
    return existsSync(this.#lock)
      ? Effect.scoped(Effect.map(Sqlite.lock(this.#lock, 50), (isFree) => !isFree))
      : Effect.succeed(false)
  }

  get address(): Address | undefined {
    const text = Option.liftThrowable(() => readFileSync(this.#address, "utf8"))()
    return Option.getOrUndefined(Option.flatMap(text, Schema.decodeOption(Schema.fromJsonString(Address))))
  }

  /** Changes nothing, and makes no folder. */
  get check(): Effect.Effect<Finding.Finding> {
    const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)))
    return Effect.gen({ self: this }, function* () {
      const { bavail, bsize } = yield* this.#attempt(() => {
        accessSync(join(nearest(this.path), "/"), constants.W_OK)
        return statfsSync(nearest(this.path))
      })
      if (bavail * bsize < minFreeBytes)
        return Finding.broken("store", `the disk of ${this.path} is full`, "Make room, or name another --data-dir.")
      if (!this.hasStore) return Finding.works("store", `${this.path} will be made at the first run`)
      yield* Effect.provide(
        Space.use(({ verify }) => verify),
        this.store
      )
      return Finding.works("store", `${this.path} is sound${(yield* this.isInUse) ? ", and a daemon runs on it" : ""}`)
    }).pipe(
      Effect.catch(({ message }) =>
        Effect.succeed(Finding.broken("store", message, "Mend that, or name another --data-dir."))
      )
    )
  }

  announce(address: Address): Effect.Effect<void, StoreError, Scope.Scope> {
    return Effect.acquireRelease(
      this.#attempt(() => writePrivately(this.#address, JSON.stringify(address))),
      () => Effect.ignore(this.#attempt(() => rmSync(this.#address)))
    )
  }

  /** The token that has every scope, which is made once. */
  get generatedToken(): Effect.Effect<string, StoreError> {
    return this.#attempt(() => {
      const kept = existsSync(this.tokenFile) ? readFileSync(this.tokenFile, "utf8").trim() : ""
      const token = kept || newSecret()
      if (token !== kept) writePrivately(this.tokenFile, `${token}\n`)
      return token
    })
  }
}
