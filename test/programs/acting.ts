// A daemon whose executor writes what it does to a file: acting.ts STORE ROWS DEEDS
import { Effect, Layer, Schema } from "effect"
import { appendFileSync } from "node:fs"
import * as Daemon from "../../layers/daemon/Daemon.ts"
import * as File from "../../layers/sources/file/File.ts"
import * as Sqlite from "../../layers/store/sqlite/Sqlite.ts"
import { Config } from "../../schema/Config.ts"
import { Executor } from "../../src/index.ts"

const [store, rows, deeds] = process.argv.slice(2)
const note = (deed) => (action) => Effect.sync(() => appendFileSync(deeds, `${deed} ${action.action_id}\n`))

const executor = Executor.make({
  support: () => ({ can: "run", risk: "Low" }),
  execute: (action) => Effect.andThen(note("began")(action), Effect.delay(note("ended")(action), 150)),
  compensate: note("undone")
})

await Daemon.Daemon.use(({ run }) =>
  Effect.andThen(
    Effect.sync(() => console.log("ready")),
    run
  )
).pipe(
  Effect.provide(Daemon.layer(Schema.decodeSync(Config)({}), [File.source(rows)])),
  Effect.provide([Sqlite.layer(store, Sqlite.inThread), Layer.succeed(Executor.Executor, executor)]),
  Effect.runPromise
)
