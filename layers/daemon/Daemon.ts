/** The live pipeline on a store, with its sources. The API and the commands both work through this. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Latch from "effect/Latch"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import type { Config } from "../../schema/Config.ts"
import type { Forgotten, Receipt, Selection, Status } from "../../schema/Daemon.ts"
import type { AppId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import { Executor } from "../../src/actions/Executor.ts"
import { CloudLlm } from "../../src/backends/CloudLlm.ts"
import type { KeeperError } from "../../src/Keeper.ts"
import * as Live from "../../src/live/Live.ts"
import { Pause } from "../../src/Pause.ts"
import { Standings } from "../../src/router/Link.ts"
import { Settings } from "../../src/Settings.ts"
import * as Stages from "../../src/Stages.ts"
import * as Metrics from "../../src/telemetry/Metrics.ts"
import * as Desk from "../aci/gateway/Desk.ts"
import { SpendingBook } from "../cloud/Budget.ts"
import * as OpenAiCompatible from "../cloud/OpenAiCompatible.ts"
import * as Executors from "../executors/Executors.ts"
import * as Desktop from "../host/Desktop.ts"
import type { Inlet, Source } from "../sources/Source.ts"
import * as Ageing from "../store/Ageing.ts"
import * as Choices from "../store/Choices.ts"
import type { Space } from "../store/Space.ts"
import * as Spendings from "../store/Spendings.ts"
import * as States from "../store/States.ts"
import { StoreError } from "../store/StoreError.ts"
import * as Tokens from "../store/Tokens.ts"
import * as Tombstones from "../store/Tombstones.ts"
import { Broadcast } from "./Broadcast.ts"
import * as Complaints from "./Complaints.ts"
import * as Feeds from "./Feeds.ts"
import { alone, type Join, type Reach } from "./Reach.ts"
import { stateOf, storedStatus } from "./Standing.ts"

export class Daemon extends Context.Service<
  Daemon,
  {
    /** Runs the sources and retention until every source has ended. */
    readonly run: Effect.Effect<void>
    readonly reach: Reach
    readonly controller: Desk.Desk["controller"]
    readonly config: () => Config
    /** Sources, the port and `max_devices` stay as they were at the start. */
    readonly configure: (config: Config) => Effect.Effect<void>
    readonly inletOf: (source: Source) => Inlet["Service"] | undefined
    /** Why it should be sent no uploads now, if that is so. */
    readonly unready: Effect.Effect<string | null>
    readonly status: Effect.Effect<Status, StoreError>
    /** Brings the metrics that are gauges up to date. */
    readonly measure: Effect.Effect<void>
    /** Fails if something is waiting for a store that does not work. */
    readonly allStored: Effect.Effect<void, StoreError>
    readonly setPaused: (isPaused: boolean) => Effect.Effect<void, StoreError>
    readonly setPrivate: (app: AppId, isPrivate: boolean) => Effect.Effect<void, StoreError>
    readonly forget: (selection: Selection) => Effect.Effect<Forgotten, StoreError | KeeperError>
    /** Takes history, and returns once it is stored. */
    readonly learn: (arrivals: ReadonlyArray<Arrival>) => Effect.Effect<Receipt, KeeperError>
    /** Decides the open windows, and waits for slow work. Closing the scope cuts that off instead. */
    readonly finish: Effect.Effect<void>
  }
>()("dipecs/Daemon") {}

const withPrivate = (config: Config, marked: ReadonlyArray<AppId>): Config => ({
  ...config,
  private_apps: [...new Set([...config.private_apps, ...marked])]
})

const make: (
  config: Config,
  sources: ReadonlyArray<Source>,
  join: Join
) => Effect.Effect<Daemon["Service"], StoreError, SqlClient | Space | Scope.Scope> = Effect.fnUntraced(
  function* (given, sources, join) {
    let { isPaused, marked } = yield* Choices.all
    let config = withPrivate(given, marked)
    const started_ms = yield* Clock.currentTimeMillis
    const pause = { isPaused: (): boolean => isPaused }
    let tombstones = yield* Tombstones.all
    const cloud = yield* OpenAiCompatible.make(() => config).pipe(
      Effect.provideService(Pause, pause),
      Effect.provideContext(yield* Layer.build(NodeHttpClient.layerNodeHttp)),
      Effect.provideService(SpendingBook, yield* Spendings.book)
    )
    const { calls, open } = yield* Desk.prepare(() => config)
    const desktop = Desktop.make(process.env)
    const executors = yield* Effect.provideService(
      Executors.make(() => config, calls.executor),
      Desktop.Desktop,
      desktop
    )
    const executor = Option.getOrElse(yield* Effect.serviceOption(Executor), () => executors.executor)
    const stages = yield* Stages.layer.pipe(
      Layer.provideMerge([
        States.layer(join.isShared),
        Complaints.layer(calls.hear),
        Layer.succeed(Desktop.Desktop, desktop),
        Layer.succeed(Executor, executor),
        Layer.succeed(CloudLlm, cloud),
        Layer.succeed(Standings, new Map()),
        Layer.succeed(Settings, config),
        Layer.succeed(Pause, pause)
      ]),
      Layer.build
    )
    const inContext = Effect.provideContext(
      Context.merge(yield* Effect.context<SqlClient | Space | Scope.Scope>(), stages)
    )
    const controls = Context.get(stages, Stages.Controls)
    const live = yield* inContext(Live.make)
    const desk = yield* inContext(open(live))
    const broadcast = new Broadcast()
    const hasStored = yield* Latch.make()
    const publishing = yield* Stream.runForEachArray(live.decisions, (decisions) =>
      Effect.map(hasStored.open, () => broadcast.publish(decisions))
    ).pipe(Effect.forkScoped)

    const configure = (next: Config): Effect.Effect<void> =>
      controls.configure((config = withPrivate((given = next), marked)))

    const reload = Effect.gen(function* () {
      tombstones = yield* Tombstones.all
      const choices = yield* Choices.all
      // A lone daemon's pause holds even if it could not be stored.
      if (join.isShared) isPaused = choices.isPaused
      if (String(choices.marked) === String(marked)) return
      marked = choices.marked
      yield* configure(given)
    }).pipe(inContext)

    const reach = yield* inContext(
      join.reach({
        config: () => config,
        live,
        offer: (batch, origin) => live.offer(() => Feeds.withoutForgotten(tombstones, batch()), origin),
        desk,
        decisions: broadcast.listen,
        inContext,
        reload,
        aside: (work) => live.aside(executors.aside(work)),
        // A store that cannot delete cannot write either, and that is logged.
        retain: Effect.ignore(inContext(Effect.suspend(() => Ageing.records(config.store)))),
        age: (around) =>
          inContext(Effect.suspend(() => Ageing.states(config.store))).pipe(
            Effect.flatMap((work) => (work ? around(inContext(work)) : Effect.void)),
            Effect.ignore
          ),
        grown: Effect.andThen(hasStored.await, hasStored.close),
        activity: () => ({ devices: live.activity().devices, memory_bytes: process.memoryUsage.rss() })
      })
    )
    const feeds = yield* inContext(Feeds.make(reach.offer, sources))

    const status = Effect.gen(function* () {
      const { devices, failure, queues: waiting } = live.activity()
      const sources = feeds.map(({ status }) => status)
      const queues = { Collecting: sources.filter(({ state }) => state === "running").length, ...waiting }
      const [state, breakers, store_failure] = [stateOf(queues), yield* controls.breakers, failure?.message ?? null]
      const { system, user } = process.cpuUsage()
      const daemon = {
        pid: process.pid,
        started_ms,
        state,
        devices,
        cpu_ms: Math.round((system + user) / 1000),
        memory_bytes: process.memoryUsage.rss(),
        sources,
        queues,
        breakers,
        cloud_problem: cloud.problem(),
        store_failure
      }
      return { daemon, ...(yield* inContext(storedStatus(given))), paused: isPaused }
    })

    return {
      run: Effect.raceFirst(
        Effect.forEach(feeds, ({ run }) => run, { concurrency: "unbounded", discard: true }),
        reach.chores
      ).pipe((running) => Effect.andThen(reach.first, running)),
      reach,
      controller: desk.controller,
      config: () => config,
      configure: (next) => Effect.all([configure(next), desk.controller.refresh, hasStored.open], { discard: true }),
      inletOf: ({ name }) => feeds.find(({ status }) => status.name === name)?.inlet,
      unready: Effect.map(reach.unready, (why) => why ?? live.activity().failure?.message ?? null),
      status,
      measure: Effect.ignore(Effect.zipWith(Effect.context<never>(), status, Metrics.setGauges)),
      allStored: Effect.suspend(() => {
        const { failure, queues } = live.activity()
        const message = `The last ${queues.Recording} events and records were not stored: ${failure?.message}. Files will be read again from there.`
        return failure ? Effect.fail(new StoreError({ message })) : Effect.void
      }),
      setPaused: (paused) => Effect.suspend(() => inContext(Choices.set("paused", (isPaused = paused)))),
      setPrivate: (app, isPrivate) =>
        inContext(Choices.set(`private ${app}`, isPrivate)).pipe(Effect.andThen(reload), Effect.uninterruptible),
      // It goes on if whoever asked for it goes away.
      forget: (selection) => Effect.flatMap(inContext(Effect.forkScoped(reach.forget(selection))), Fiber.join),
      learn: (items) =>
        reach
          .offer(() => ({ items, skipped: 0 }), { isHistory: true })
          .pipe(Effect.flatMap(({ kept, result }) => Effect.as(kept, result))),
      finish: Effect.andThen(live.finish, Fiber.join(publishing)).pipe(
        Effect.ensuring(Effect.sync(() => broadcast.end()))
      )
    }
  }
)

export const layer = (
  config: Config,
  sources: ReadonlyArray<Source>,
  join: Join = alone
): Layer.Layer<Daemon | Tokens.Tokens, StoreError, SqlClient | Space> =>
  Layer.merge(Layer.effect(Daemon, make(config, sources, join)), Tokens.layer)
