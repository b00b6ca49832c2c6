/**
 * Drives the step as things happen. One loop takes all that is waiting, applies it, keeps it in
 * one commit, and only then acknowledges it and starts its actions. Slow work is forked and comes
 * back through the same loop, so it delays nothing, and no state ever needs a lock.
 */
import type * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { DeviceId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { Decision } from "../../schema/Trace.ts"
import type { DeviceState } from "../device/DeviceState.ts"
import type { Input } from "../device/Input.ts"
import { Step } from "../device/Step.ts"
import type { Work } from "../device/Turn.ts"
import * as Intake from "../ingress/Intake.ts"
import { Keeper, KeeperError, type Position } from "../Keeper.ts"
import { isDecision, Trace } from "../Trace.ts"
import * as Residents from "./Residents.ts"
import { Round } from "./Round.ts"

export interface Receipt {
  readonly accepted: number
  readonly repeated: number
  readonly rejected: number
  readonly skipped: number
}

export interface Origin {
  /** How far the source's clock is ahead of ours. */
  readonly clockOffsetMs?: number | undefined
  /** Where the batch ends in its source. It is kept together with the batch. */
  readonly position?: Position | undefined
}

export interface Live {
  /** Returns once the batch is applied and kept. Interrupting it does not cut the batch short. */
  readonly submit: (batch: Intake.Batch, origin?: Origin) => Effect.Effect<Receipt, KeeperError>
  /** A person's answer on an action that is `AwaitingApproval`. It does nothing to any other. */
  readonly review: (device: DeviceId, actionId: string, approved: boolean) => Effect.Effect<void, KeeperError>
  /** Closes every open window, waits for the work in flight, and ends `decisions`. */
  readonly finish: Effect.Effect<void>
  /** For one consumer. While it falls behind, the pipeline waits. */
  readonly decisions: Stream.Stream<Decision>
}

/** Does its part of a round, and returns what to do once the round's fate is known. */
type Errand = (round: Round) => Effect.Effect<(kept: Exit.Exit<void, KeeperError>) => Effect.Effect<unknown>>

const waitingErrands = 256
const bufferedDecisions = 1024
const keeperTimeoutMs = 30_000

const logUnkept = (error: KeeperError): Effect.Effect<void> =>
  Effect.logError(`dipecs could not keep its state: ${error.message}`)

/** However a keeper goes wrong, the loop goes on. */
const guarded = <A>(effect: () => Effect.Effect<A, KeeperError>): Effect.Effect<A, KeeperError> =>
  Effect.suspend(effect).pipe(
    Effect.timeoutOrElse({
      duration: keeperTimeoutMs,
      orElse: () => Effect.fail(new KeeperError({ message: "it timed out" }))
    }),
    Effect.catchDefect((cause) => Effect.fail(new KeeperError({ message: String(cause), cause })))
  )

export const make: Effect.Effect<Live, never, Step | Keeper | Trace | Scope.Scope> = Effect.gen(function* () {
  const step = yield* Step
  const keeper = yield* Keeper
  const trace = yield* Trace
  const inbox = yield* Queue.bounded<Errand>(waitingErrands)
  const decisions = yield* Queue.bounded<Decision, Cause.Done>(bufferedDecisions)
  const inFlight = yield* FiberSet.make<unknown, never>()
  const fork = yield* FiberSet.runtime(inFlight)()
  const residents = yield* Residents.make((id, timer) => Effect.sync(() => follow(id, [Effect.succeed(timer)])))
  let isFinishing = false

  const inRound = Effect.fnUntraced(function* <A>(work: (round: Round) => Effect.Effect<A, KeeperError>) {
    const reply = yield* Deferred.make<A, KeeperError>()
    yield* Queue.offer(inbox, (round) =>
      Effect.map(
        Effect.exit(Effect.suspend(() => work(round))),
        (own) => (kept) => Deferred.complete(reply, Effect.andThen(kept, own))
      )
    )
    return yield* Deferred.await(reply)
  })

  const find = (round: Round, id: DeviceId): Effect.Effect<DeviceState | undefined, KeeperError> => {
    const resident = residents.all.get(id)
    if (resident !== undefined || residents.isFull()) return Effect.succeed(resident)
    return guarded(() => residents.load(id)).pipe(
      Effect.tap((kept) => Effect.sync(() => kept && round.apply(kept, { _tag: "Resume" }))),
      Effect.tapError((error) => {
        round.records.push({
          type: "error",
          stage: "ingress",
          kind: "state_unavailable",
          timestamp_ms: null,
          device_id: id
        })
        return logUnkept(error)
      })
    )
  }

  const send = (id: DeviceId, input: Input): Effect.Effect<void, KeeperError> =>
    inRound((round) => Effect.map(find(round, id), (device) => void (device && round.apply(device, input))))

  /** Runs work beside the loop, one after another, and applies what each returns. The loop logs what it cannot keep. */
  const follow = (id: DeviceId, works: ReadonlyArray<Work>): void => {
    const sendBack = (input: Input): Effect.Effect<void> => Effect.ignore(send(id, input))
    fork(Effect.forEach(works, Effect.flatMap(sendBack), { discard: true }).pipe(Effect.catchDefect(Effect.logError)))
  }

  const take = Effect.fnUntraced(function* (round: Round, { items, skipped }: Intake.Batch, origin: Origin) {
    const byDevice = new Map<DeviceId, Array<Arrival>>()
    for (const item of items) if (Intake.isArrival(item)) byDevice.set(item.device_id, [])
    // Every device is found before any is changed, so that a batch is applied whole or not at all.
    for (const id of byDevice.keys()) if (!(yield* find(round, id)) && !residents.isFull()) residents.create(id)
    const rejected = items.flatMap((item) => {
      if (!Intake.isArrival(item)) return [item]
      byDevice.get(item.device_id)?.push(item)
      return residents.all.has(item.device_id) ? [] : [Intake.tooManyDevices(item)]
    })
    for (const record of rejected) round.records.push(record)
    const clock_offset_ms = Number.isFinite(origin.clockOffsetMs) ? Number(origin.clockOffsetMs) : 0
    let repeated = 0
    for (const [id, arrivals] of byDevice) {
      const device = residents.all.get(id)
      if (device) repeated += round.apply(device, { _tag: "Events", arrivals, clock_offset_ms })
    }
    if (origin.position) round.positions.push(origin.position)
    return { accepted: items.length - rejected.length - repeated, repeated, rejected: rejected.length, skipped }
  })

  let wasKept = true
  const loop = Effect.gen(function* () {
    const errands = yield* Queue.takeAll(inbox)
    const round = new Round(step, yield* Clock.currentTimeMillis, (id, work) => follow(id, [work]))
    const replies = yield* Effect.forEach(errands, (errand) => errand(round))
    const kept = yield* guarded(() => keeper.keep(round)).pipe(
      Effect.tapError((error) => (wasKept ? logUnkept(error) : Effect.void)),
      Effect.exit
    )
    wasKept = Exit.isSuccess(kept)
    // An action that is not on record could run again after a crash, so it does not run at all.
    for (const [id, acts] of round.acts)
      follow(
        id,
        acts.map(({ run, unrecorded }) => (wasKept ? run : Effect.succeed(unrecorded)))
      )
    for (const device of round.devices.keys()) yield* residents.rearm(device, round.nowMs)
    if (round.records.length > 0) {
      yield* Effect.suspend(() => trace.write(round.records)).pipe(
        Effect.ignoreCause({ log: "Error", message: "dipecs could not write its trace" })
      )
      yield* Queue.offerAll(decisions, round.records.filter(isDecision))
    }
    yield* Effect.forEach(replies, (reply) => reply(kept), { discard: true })
  })

  const sendToAll = (input: Input): Effect.Effect<void> =>
    inRound((round) => Effect.sync(() => residents.all.forEach((device) => round.apply(device, input)))).pipe(
      Effect.ignore,
      Effect.andThen(FiberSet.awaitEmpty(inFlight))
    )

  yield* Effect.forkScoped(Effect.forever(loop))
  // When the scope closes, nobody waits for slow work: it is cut off, and the devices are brought to rest as after a crash.
  yield* Effect.addFinalizer(() =>
    Effect.gen(function* () {
      isFinishing = true
      yield* Queue.shutdown(decisions)
      yield* FiberSet.clear(inFlight)
      yield* sendToAll({ _tag: "Resume" })
    })
  )
  yield* guarded(() => keeper.unfinished).pipe(
    Effect.flatMap((ids) => inRound((round) => Effect.forEach(ids, (id) => Effect.ignore(find(round, id))))),
    Effect.catch(logUnkept)
  )

  return {
    submit: (batch, origin = {}) =>
      Effect.suspend(() =>
        isFinishing
          ? Effect.fail(new KeeperError({ message: "the pipeline has finished" }))
          : inRound((round) => take(round, batch, origin))
      ),
    review: (id, action_id, approved) => send(id, { _tag: "Reviewed", action_id, approved }),
    finish: Effect.gen(function* () {
      isFinishing = true
      yield* sendToAll({ _tag: "Flush" })
      yield* Queue.end(decisions)
    }),
    decisions: Stream.fromQueue(decisions)
  }
})

/** Runs until the batches end. A source that fails is flushed first, so that its last window is not lost. */
export const run = <E, R>(
  batches: Stream.Stream<Intake.Batch, E, R>
): Stream.Stream<Decision, E, R | Step | Keeper | Trace> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const live = yield* make
      const feeding = yield* Stream.runForEach(batches, (batch) => Effect.ignore(live.submit(batch))).pipe(
        Effect.exit,
        Effect.tap(() => live.finish),
        Effect.forkScoped
      )
      return Stream.onEnd(live.decisions, Effect.flatten(Fiber.join(feeding)))
    })
  )
