/** The daemon as a process: its composition, what it says at the start, and its signals. This module is loaded on demand. */
import * as Effect from "effect/Effect"
import type * as FileSystem from "effect/FileSystem"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import * as Struct from "effect/Struct"
import * as Door from "../layers/aci/gateway/Door.ts"
import * as Server from "../layers/api/Server.ts"
import * as Configuration from "../layers/config/Configuration.ts"
import * as Daemon from "../layers/daemon/Daemon.ts"
import { DataFolder } from "../layers/daemon/DataFolder.ts"
import type { Join } from "../layers/daemon/Reach.ts"
import * as Executors from "../layers/executors/Executors.ts"
import type { Source } from "../layers/sources/Source.ts"
import * as Sources from "../layers/sources/Sources.ts"
import * as Telemetry from "../layers/telemetry/Telemetry.ts"
import type { Config } from "../schema/Config.ts"
import * as Failure from "./Failure.ts"
import * as Banner from "./print/Banner.ts"

const fixedAtStart = [
  "sources",
  "data_dir",
  "port",
  "api_token",
  "max_devices",
  "database_url",
  "cluster",
  "idle_device_secs"
] as const
const checkMs = 3000
const leaveMs = 20_000
const finishMs = 700
const measureMs = 5000

const fleetFor = ({ database_url, sources }: Config): Effect.Effect<Join, Failure.CommandError> => {
  const message = !database_url
    ? "--cluster needs the fleet's PostgreSQL database, in DIPECS_DATABASE_URL."
    : String(sources) !== "http" && "A fleet takes only uploads. Start it with --source http alone."
  if (message) return Effect.fail(new Failure.CommandError({ message }))
  return Effect.promise(async () => (await import("../layers/fleet/Fleet.ts")).join)
}

const reload = (
  given: Configuration.Given,
  sources: ReadonlyArray<Source>
): Effect.Effect<void, never, Daemon.Daemon | FileSystem.FileSystem> =>
  Effect.gen(function* () {
    const daemon = yield* Daemon.Daemon
    const before = daemon.config()
    const { config, file } = yield* Configuration.load({ ...given, running: before.policy })
    const ignored = fixedAtStart.filter((key) => String(config[key]) !== String(before[key]))
    yield* daemon.configure({ ...config, ...Struct.pick(before, fixedAtStart) })
    if (ignored.length > 0) yield* Effect.logWarning(`A change of ${ignored.join(" and ")} needs a restart.`)
    yield* Effect.logInfo(
      `Reloaded the settings${file ? ` of ${file}` : ""}. May: ${Banner.powers(config, Executors.reach(config, sources))}`
    )
  }).pipe(Effect.catch(({ message }) => Effect.logError(`${message}. The settings stay as they were.`)))

export const run: (
  given: Configuration.Given
) => Effect.Effect<void, { readonly message: string }, FileSystem.FileSystem> = Effect.fnUntraced(
  function* (given) {
    // A signal is how a daemon is meant to end, and a log that cannot be written is no reason to.
    process.exitCode = 0
    process.stderr.on("error", () => {})
    const hangUps = yield* Queue.sliding<void>(1)
    process.on("SIGHUP", () => Queue.offerUnsafe(hangUps, undefined))
    const { config, file } = yield* Configuration.load(given)
    const sources = yield* Sources.parse(config.sources)
    const folder = new DataFolder(config)
    const join = config.cluster ? yield* fleetFor(config) : undefined
    const services = yield* Layer.build(Layer.provideMerge(Daemon.layer(config, sources, join), folder.daemonStore))

    yield* Effect.gen(function* () {
      const daemon = yield* Daemon.Daemon
      const token = config.api_token || (yield* folder.generatedToken)
      const url = yield* Server.serve(config.port, token)
      yield* Effect.forkScoped(Effect.forever(Effect.andThen(Queue.take(hangUps), reload(given, sources))))
      yield* Door.open(folder, daemon.reach.gateway)
      yield* folder.announce({ url, pid: process.pid, token })
      const sight = yield* Sources.check(sources, checkMs)
      const { paused } = yield* daemon.status
      process.stderr.write(
        Banner.render({
          config,
          file,
          sight,
          reach: Executors.reach(config, sources),
          store: folder.storeName,
          url,
          paused,
          hasTelemetry: Telemetry.isOn(),
          tokenFile: config.api_token ? null : folder.tokenFile
        })
      )
      yield* Effect.forEach(Configuration.strayVariables(), (complaint) => Effect.logWarning(complaint))
      if (Telemetry.isOn()) yield* Effect.forkScoped(Effect.repeat(daemon.measure, Schedule.spaced(measureMs)))
      // When the sources end, the last window may still go to the cloud. A signal leaves no time for that.
      yield* Effect.onInterrupt(daemon.run, () =>
        Effect.timeoutOption(Effect.interruptible(daemon.reach.leave), leaveMs).pipe(
          Effect.andThen(Effect.timeoutOption(Effect.interruptible(daemon.finish), finishMs)),
          Effect.andThen(daemon.allStored),
          Effect.catch(Failure.say)
        )
      )
      yield* Effect.andThen(daemon.finish, daemon.allStored)
    }).pipe(Effect.provideContext(services))
  },
  Effect.scoped,
  Effect.provide(Telemetry.layer),
  Effect.withTracerEnabled(false)
)
