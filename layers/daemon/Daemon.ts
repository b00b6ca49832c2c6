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
import {
  type Forgotten,
  PipelineState,
  type Queues,
  type Receipt,
  type Selection,
  type Status
} from "../../schema/Daemon.ts"
import type { AppId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import { Executor } from "../../src/actions/Executor.ts"
import { CloudLlm } from "../../src/backends/CloudLlm.ts"
import type { KeeperError } from "../../src/Keeper.ts"
import * as Live from "../../src/live/Live.ts"
import { Pause } from "../../src/Pause.ts"
import { Settings } from "../../src/Settings.ts"
import * as Stages from "../../src/Stages.ts"
import * as Metrics from "../../src/telemetry/Metrics.ts"
import * as Desk from "../aci/gateway/Desk.ts"
import { SpendingBook, usageOf } from "../cloud/Budget.ts"
import * as OpenAiCompatible from "../cloud/OpenAiCompatible.ts"
import * as Executors from "../executors/Executors.ts"
import * as Desktop from "../host/Desktop.ts"
import type { Inlet, Source } from "../sources/Source.ts"
import * as Forget from "../store/Forget.ts"
import * as PrivateApps from "../store/PrivateApps.ts"
import * as Records from "../store/Records.ts"
import * as Scores from "../store/Scores.ts"
import type { Space } from "../store/Space.ts"
import * as Spendings from "../store/Spendings.ts"
import * as States from "../store/States.ts"
import { StoreError } from "../store/StoreError.ts"
import * as Switches from "../store/Switches.ts"
import * as Warmings from "../store/Warmings.ts"
import { Broadcast } from "./Broadcast.ts"
import * as Complaints from "./Complaints.ts"
import * as Feeds from "./Feeds.ts"

export class Daemon extends Context.Service<
  Daemon,
  {
    /** Runs the sources and retention until every source has ended. */
    readonly run: Effect.Effect<void>
    readonly desk: Desk.Desk
    readonly config: () => Config
    /** Sources, the port and `max_devices` stay as they were at the start. */
    readonly configure: (config: Config) => Effect.Effect<void>
    readonly inletOf: (source: Source) => Inlet["Service"] | undefined
    readonly decisions: Broadcast["listen"]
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

const retentionMs = 10_000
const ageingMs = 3_600_000

/** The furthest state with work in it. A source that is running but silent is no work. */
const stateOf = (queues: Queues): PipelineState =>
  PipelineState.literals.findLast((state) => state !== "Idle" && state !== "Collecting" && queues[state] > 0) ?? "Idle"

/** What the store alone can tell. */
export const storedStatus = ({
  cloud_llm,
  private_apps
}: Config): Effect.Effect<Omit<Status, "daemon">, StoreError, SqlClient | Space> => {
  const { endpoint, model, requests_per_hour, tokens_per_hour } = cloud_llm
  const cloud = Effect.zipWith(Spendings.book, Clock.currentTimeMillis, ({ recent }, nowMs) =>
    endpoint === "" ? null : { model, ...usageOf(recent, nowMs), requests_per_hour, tokens_per_hour }
  )
  return Effect.all({
    paused: Switches.isOn("paused"),
    private_apps: Effect.map(PrivateApps.marked, (marked) => ({ set: private_apps, marked })),
    cloud,
    accuracy: Scores.lastWeek,
    host: Warmings.lastWeek,
    store: Records.extent
  })
}

const make: (
  config: Config,
  sources: ReadonlyArray<Source>
) => Effect.Effect<Daemon["Service"], StoreError, SqlClient | Space | Scope.Scope> = Effect.fnUntraced(
  function* (given, sources) {
    let marked = yield* PrivateApps.marked
    let config = PrivateApps.join(given, marked)
    const started_ms = yield* Clock.currentTimeMillis
    let isPaused = yield* Switches.isOn("paused")
    const pause = { isPaused: (): boolean => isPaused }
    let tombstones = yield* Forget.tombstones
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
        States.layer,
        Complaints.layer(calls.hear),
        Layer.succeed(Desktop.Desktop, desktop),
        Layer.succeed(Executor, executor),
        Layer.succeed(CloudLlm, cloud),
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
    const feeds = yield* inContext(Feeds.make(live, () => tombstones, sources))
    const desk = yield* inContext(open(live))
    const broadcast = new Broadcast()
    const hasStored = yield* Latch.make()
    const publishing = yield* Stream.runForEachArray(live.decisions, (decisions) =>
      Effect.map(hasStored.open, () => broadcast.publish(decisions))
    ).pipe(Effect.forkScoped)

    // A store that cannot delete cannot write either, and that is logged.
    const retention = Effect.suspend(() => Records.retain(config.store)).pipe(
      Effect.ignore,
      Effect.andThen(Effect.sleep(retentionMs)),
      Effect.andThen(Effect.timeoutOption(Effect.andThen(hasStored.await, hasStored.close), ageingMs)),
      Effect.forever
    )

    const forgetting = (work: typeof Forget.finish): Effect.Effect<Forgotten, StoreError | KeeperError> =>
      work.pipe(
        Effect.ensuring(Effect.ignore(Effect.map(Forget.tombstones, (stored) => (tombstones = stored)))),
        inContext,
        executors.aside,
        live.aside
      )

    const unfinished = Effect.logInfo("Finishing a forget that was cut off").pipe(
      Effect.andThen(forgetting(Forget.finish)),
      Effect.when(inContext(Forget.isUnfinished)),
      Effect.catch(({ message }) => Effect.logError(`A forget is still not finished: ${message}`))
    )

    const ageing = Effect.suspend(() => States.ageing(config.store.max_age_days * Scores.dayMs)).pipe(
      Effect.flatMap((work) => (work ? live.aside(inContext(work)) : Effect.void)),
      Effect.ignore,
      Effect.andThen(Effect.delay(unfinished, ageingMs)),
      Effect.forever
    )

    const configure = (next: Config): Effect.Effect<void> =>
      controls.configure((config = PrivateApps.join((given = next), marked)))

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
        inContext(Effect.all([retention, ageing], { concurrency: 2, discard: true }))
      ).pipe((running) => Effect.andThen(unfinished, running)),
      desk,
      config: () => config,
      configure: (next) => Effect.all([configure(next), desk.controller.refresh, hasStored.open], { discard: true }),
      inletOf: ({ name }) => feeds.find(({ status }) => status.name === name)?.inlet,
      decisions: broadcast.listen,
      status,
      measure: Effect.ignore(Effect.zipWith(Effect.context<never>(), status, Metrics.setGauges)),
      allStored: Effect.suspend(() => {
        const { failure, queues } = live.activity()
        const message = `The last ${queues.Recording} events and records were not stored: ${failure?.message}. Files will be read again from there.`
        return failure ? Effect.fail(new StoreError({ message })) : Effect.void
      }),
      // A pause holds even if it cannot be stored.
      setPaused: (paused) => Effect.suspend(() => inContext(Switches.set("paused", (isPaused = paused)))),
      setPrivate: (app, isPrivate) =>
        inContext(PrivateApps.mark(app, isPrivate)).pipe(
          Effect.flatMap((apps) => ((marked = apps), configure(given))),
          Effect.uninterruptible
        ),
      // It goes on if whoever asked for it goes away.
      forget: (selection) =>
        Effect.flatMap(inContext(Effect.forkScoped(forgetting(Forget.forget(selection)))), Fiber.join),
      learn: (items) =>
        live
          .offer(() => Feeds.withoutForgotten(tombstones, { items, skipped: 0 }), { isHistory: true })
          .pipe(Effect.flatMap(({ kept, result }) => Effect.as(kept, result))),
      finish: Effect.andThen(live.finish, Fiber.join(publishing)).pipe(
        Effect.ensuring(Effect.sync(() => broadcast.end()))
      )
    }
  }
)

export const layer = (
  config: Config,
  sources: ReadonlyArray<Source>
): Layer.Layer<Daemon, StoreError, SqlClient | Space> => Layer.effect(Daemon, make(config, sources))
