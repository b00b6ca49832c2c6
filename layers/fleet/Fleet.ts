/** Reaches each device on whichever node has it. This module, and the engine with it, is loaded only with `--cluster`. */
import * as Clock from "effect/Clock"
import { Sharding } from "effect/cluster/Sharding"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as RcRef from "effect/RcRef"
import * as References from "effect/References"
import * as Scope from "effect/Scope"
import { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import * as Aci from "../../schema/Aci.ts"
import { sumOf } from "../../schema/Daemon.ts"
import { callerDevice, DeviceId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import { hourMs, minuteMs } from "../../schema/Time.ts"
import { isArrival } from "../../src/ingress/Intake.ts"
import { KeeperError } from "../../src/Keeper.ts"
import { append } from "../../src/live/Round.ts"
import { ApprovalError } from "../aci/gateway/Approvals.ts"
import { Broadcast } from "../daemon/Broadcast.ts"
import type { Join, Reach } from "../daemon/Reach.ts"
import * as Forget from "../store/Forget.ts"
import * as Heads from "../store/Heads.ts"
import * as Nodes from "../store/Nodes.ts"
import * as Postgres from "../store/postgres/Postgres.ts"
import * as Records from "../store/Records.ts"
import { StoreError } from "../store/StoreError.ts"
import * as Cluster from "./Cluster.ts"
import * as Device from "./Device.ts"

/** Longer than a dead node keeps its devices, so that an upload in the meantime waits rather than fails. */
const patienceMs = 15_000

const syncMs = 1000
const outOfTouchMs = 10_000
const drainMs = 10_000
const sweepMs = 2000

/** A device whose own node has not seen to it for this long has none. */
const overdueMs = 3000

const atOnce = 32

const forever = <R>(work: Effect.Effect<unknown, unknown, R>, everyMs: number): Effect.Effect<never, never, R> =>
  Effect.forever(Effect.andThen(Effect.ignore(work), Effect.sleep(everyMs)))

const answerOf = <A>(call: Effect.Effect<A, unknown>, waitMs: number = patienceMs): Effect.Effect<A, KeeperError> =>
  call.pipe(
    Effect.timeout(waitMs),
    Effect.catchDefect(Effect.fail),
    Effect.mapError(
      (why) =>
        new KeeperError({ message: typeof why === "string" ? why : "the device's node is full, or does not answer" })
    )
  )

const reach: Join["reach"] = Effect.fnUntraced(function* (node) {
  const { config, inContext } = node
  const sql = yield* SqlClient
  const membership = yield* Scope.fork(yield* Effect.scope)
  const engine = yield* Device.layer(node).pipe(
    Layer.provideMerge(Cluster.layer(config())),
    (layer) => Layer.buildWithScope(layer, membership),
    Effect.provideService(References.MinimumLogLevel, "Error")
  )
  const device = yield* Effect.provideContext(Device.Device.client, engine)
  let isDraining = false
  let inFlight = 0
  let syncedMs = yield* Clock.currentTimeMillis

  const sync = Effect.gen(function* () {
    yield* node.reload
    yield* inContext(Nodes.report(config().cluster, node.activity()))
    syncedMs = yield* Clock.currentTimeMillis
  })
  yield* sync
  yield* Effect.forkIn(forever(sync, syncMs), membership)
  yield* Effect.forkIn(forever(inContext(Postgres.endStalled), sweepMs), membership)

  const forgetOn: Forget.OnDevice = (id, selection) =>
    Effect.mapError(answerOf(device(id).Forget(selection), 10 * minuteMs), ({ message }) => new StoreError({ message }))

  const wakeOrphans = Effect.flatMap(Clock.currentTimeMillis, (nowMs) => Heads.due(sql, nowMs - overdueMs, 5000)).pipe(
    Effect.flatMap((ids) =>
      Effect.forEach(ids, (id) => Effect.ignore(answerOf(device(id).Wake(), sweepMs)), {
        concurrency: 4 * atOnce,
        discard: true
      })
    )
  )
  const finishForgetting = Effect.when(inContext(Forget.finish(forgetOn, atOnce)), inContext(Forget.isUnfinished))
  const chores = Effect.all(
    [
      forever(wakeOrphans, sweepMs),
      forever(node.retain, 10_000),
      forever(
        Effect.andThen(
          finishForgetting,
          node.age((work) => work)
        ),
        hourMs
      )
    ],
    { concurrency: "unbounded", discard: true }
  )
  yield* Sharding.use(({ registerSingleton }) => registerSingleton("chores", chores)).pipe(
    Effect.provideContext(engine),
    Scope.provide(membership)
  )

  const outOfTouch = Effect.map(Clock.currentTimeMillis, (nowMs) =>
    nowMs - syncedMs > outOfTouchMs ? "the node cannot reach the database" : null
  )
  const unready = Effect.suspend(() => (isDraining ? Effect.succeed("the node is shutting down") : outOfTouch))

  const offer: Reach["offer"] = Effect.fnUntraced(function* (batchOf, { isHistory, link, part } = {}) {
    // An upload that has begun may end. A node that is out of touch may not know of a forget.
    const why = yield* part?.index ? outOfTouch : unready
    if (why) return yield* new KeeperError({ message: why })
    const batch = batchOf()
    const byDevice = new Map<DeviceId, Array<Arrival>>()
    for (const item of batch.items) if (isArrival(item)) append(byDevice, item.device_id, [item])
    const rejected = batch.items.filter((item) => !isArrival(item))
    const own =
      rejected.length + batch.skipped > 0 ? [(yield* node.offer(() => ({ ...batch, items: rejected }))).result] : []
    const sender = link && { traceId: link.traceId, spanId: link.spanId, sampled: link.sampled }
    inFlight++
    const taken = yield* Effect.forEach(
      byDevice,
      ([id, arrivals]) =>
        answerOf(
          device(id).Take({ parcel: JSON.stringify({ arrivals, part, isHistory, sender } satisfies Device.Parcel) })
        ),
      { concurrency: 4 * atOnce }
    ).pipe(Effect.ensuring(Effect.sync(() => inFlight--)))
    return { result: sumOf([...own, ...taken]), kept: Effect.void }
  })

  // The store is followed only while somebody listens.
  const broadcast = new Broadcast()
  const following = yield* RcRef.make({
    acquire: Effect.flatMap(inContext(Records.last), (after) => {
      const follow = Stream.runForEach(Records.pages({ type: "decision" }, after, true), (bodies) =>
        Effect.sync(() => broadcast.publish(bodies.map((body) => JSON.parse(body))))
      )
      return Effect.forkScoped(forever(inContext(follow), syncMs))
    })
  })

  const waitingDevices = sql<{
    device_id: DeviceId
  }>`SELECT DISTINCT device_id FROM records WHERE outcome = 'awaiting_approval' LIMIT 1000`

  return {
    offer,
    decisions: Effect.andThen(RcRef.get(following), broadcast.listen),
    // Meanwhile every node reads the tombstone.
    forget: (selection) =>
      inContext(Effect.andThen(Forget.begin(selection), Effect.delay(Forget.finish(forgetOn, atOnce), 2 * syncMs))),
    approvals: {
      list: waitingDevices.pipe(
        Effect.flatMap((rows) =>
          Effect.forEach(
            rows,
            ({ device_id }) => Effect.orElseSucceed(answerOf(device(device_id).Approvals(), 3000), () => []),
            { concurrency: atOnce }
          )
        ),
        Effect.map((lists) => lists.flat()),
        Effect.orElseSucceed(() => [])
      ),
      review: (id, answer) =>
        Effect.mapError(
          DeviceId.makeEffect(id.replace(/-[\d.]+$/, "")),
          () => new ApprovalError({ message: "That is no action's id." })
        ).pipe(
          Effect.flatMap((owner) =>
            answerOf(device(owner).Review({ id, answer }), patienceMs + config().aci.timeout_secs * 1000)
          )
        )
    },
    gateway: (caller, action, params) => {
      const { Call, Permit } = device(callerDevice(caller))
      const call = (permit: string): Effect.Effect<string, KeeperError> =>
        answerOf(Call({ action, params: JSON.stringify(params ?? {}), permit }), hourMs)
      return Effect.match(Effect.flatMap(answerOf(Permit()), call), {
        onSuccess: (response) => JSON.parse(response),
        onFailure: ({ message }) => Aci.error("unavailable", `The call was cut off, and may have run: ${message}.`)
      })
    },
    dismiss: (caller) => Effect.ignore(answerOf(device(callerDevice(caller)).Dismiss())),
    first: Effect.void,
    chores: Effect.never,
    unready,
    leave: Effect.gen(function* () {
      isDraining = true
      // Between two parts of an upload, none is in flight for a moment.
      for (let [quiet, waitedMs] = [0, 0]; quiet < 3 && waitedMs < drainMs; waitedMs += 50) {
        yield* Effect.sleep(50)
        quiet = inFlight === 0 ? quiet + 1 : 0
      }
      yield* Scope.close(membership, Exit.void)
      yield* Effect.ignore(inContext(Nodes.remove(config().cluster)))
      broadcast.end()
    })
  } satisfies Reach
})

export const join: Join = { isShared: true, reach }
