/** `replay --serve`: a recording's trace in a temporary store, behind a daemon that has no source and no powers. This module is loaded on demand. */
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { SqlClient } from "effect/sql/SqlClient"
import { basename } from "node:path"
import * as Dashboard from "../layers/api/Dashboard.ts"
import * as Server from "../layers/api/Server.ts"
import * as Daemon from "../layers/daemon/Daemon.ts"
import { DataFolder } from "../layers/daemon/DataFolder.ts"
import { newSecret } from "../layers/Secrets.ts"
import * as Records from "../layers/store/Records.ts"
import * as Scores from "../layers/store/Scores.ts"
import { from } from "../layers/store/StoreError.ts"
import { Config } from "../schema/Config.ts"
import type { DeviceId } from "../schema/Primitives.ts"
import type { TraceRecord } from "../schema/Trace.ts"
import * as Score from "../src/habits/Score.ts"
import { append } from "../src/live/Round.ts"
import { isDecision, TraceError } from "../src/Trace.ts"
import * as Browser from "./Browser.ts"

export const prepare = Effect.fnUntraced(function* (name: string, settings: Config) {
  // A closed terminal must not leave the store behind.
  process.once("SIGHUP", () => process.kill(process.pid, "SIGTERM"))
  const data_dir = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped({ prefix: "dipecs-recording-" })
  const folder = new DataFolder({ data_dir })
  const config = Schema.decodeSync(Config)({ data_dir, dry_run: true, private_apps: settings.private_apps })
  const inServices = Effect.provideContext(
    yield* Layer.build(Layer.provideMerge(Daemon.layer(config, []), folder.ownStore))
  )
  const sql = yield* inServices(SqlClient)
  const observe = Score.observer(settings)
  const scores = new Map<DeviceId, Score.State>()

  const write = (records: ReadonlyArray<TraceRecord>): Effect.Effect<void, TraceError> =>
    Effect.suspend(() => {
      const outcomes = new Map<DeviceId, Array<Score.Outcome>>()
      for (const decision of records.filter(isDecision)) {
        const score = scores.get(decision.device_id) ?? Score.initial()
        scores.set(decision.device_id, score)
        append(outcomes, decision.device_id, observe(score, decision))
      }
      const statements = [...Records.insert(sql, records, Date.now()), ...Scores.add(sql, outcomes, Date.now())]
      return statements.length > 0 ? Effect.asVoid(sql.batch(statements)) : Effect.void
    }).pipe(Effect.mapError((error) => new TraceError({ message: `Cannot store it: ${from(error).message}` })))

  const serve = Effect.gen(function* () {
    process.exitCode = 0
    const token = newSecret()
    const url = yield* Server.serve(0, token)
    yield* folder.announce({ url, pid: process.pid, token })
    yield* Console.error(`\nShowing it at ${url}/ until Ctrl-C. For another link: dipecs open --data-dir ${data_dir}`)
    yield* Browser.open(folder)
    return yield* Effect.never
  }).pipe(inServices, Effect.provideService(Dashboard.Recording, basename(name)), Effect.withTracerEnabled(false))

  return { write, serve }
})
