/**
 * Drives the step as things happen. Each device takes its inputs one at a time; slow work is
 * forked and comes back as an input, so it delays neither that device nor another.
 */
import type * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberMap from "effect/FiberMap"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type { DeviceId } from "../schema/Primitives.ts"
import type { Arrival } from "../schema/SanitizedEvent.ts"
import type { Decision, ErrorRecord, TraceRecord } from "../schema/Trace.ts"
import * as DeviceState from "./device/DeviceState.ts"
import type { Input } from "./device/Input.ts"
import * as Step from "./device/Step.ts"
import type { Work } from "./device/Turn.ts"
import * as Intake from "./ingress/Intake.ts"
import { Keeper, type KeeperError } from "./Keeper.ts"
import { Settings } from "./Settings.ts"
import { isDecision, Trace } from "./Trace.ts"

export interface Receipt {
  readonly accepted: number
  readonly repeated: number
  readonly rejected: number
  readonly skipped: number
}

export interface Live {
  /** Returns once the batch is applied and kept. `clockOffsetMs` is how far its source's clock is ahead of ours. */
  readonly submit: (batch: Intake.Batch, clockOffsetMs?: number) => Effect.Effect<Receipt, KeeperError>
  /** A person's answer on an action that is `AwaitingApproval`. It does nothing to any other. */
  readonly review: (device: DeviceId, actionId: string, approved: boolean) => Effect.Effect<void, KeeperError>
  /** Closes every open window, waits for the work in flight, and ends `decisions`. */
  readonly finish: Effect.Effect<void>
  /** For one consumer. While it falls behind, the devices wait. */
  readonly decisions: Stream.Stream<Decision>
}

interface Lane {
  readonly id: DeviceId
  readonly lock: Semaphore.Semaphore
  device: DeviceState.DeviceState | undefined
  dueMs: number
}

const bufferedDecisions = 1024

const logUnkept = (error: KeeperError): Effect.Effect<void> =>
  Effect.logError(`dipecs could not keep a device's state: ${error.message}`)

export const make: Effect.Effect<Live, never, Step.Step | Keeper | Trace | Scope.Scope> = Effect.gen(function* () {
  const step = yield* Step.Step
  const keeper = yield* Keeper
  const trace = yield* Trace
  const { max_devices } = yield* Settings
  const queue = yield* Queue.bounded<Decision, Cause.Done>(bufferedDecisions)
  const inFlight = yield* FiberSet.make<void, never>()
  const fork = yield* FiberSet.runtime(inFlight)()
  const timers = yield* FiberMap.make<DeviceId, void, never>()
  const lanes = new Map<DeviceId, Lane>()

  const laneOf = (id: DeviceId): Lane | undefined => {
    if (!lanes.has(id) && lanes.size < max_devices)
      lanes.set(id, { id, lock: Semaphore.makeUnsafe(1), device: undefined, dueMs: Infinity })
    return lanes.get(id)
  }

  const publish = (records: ReadonlyArray<TraceRecord>): Effect.Effect<void> =>
    records.length === 0
      ? Effect.void
      : trace
          .write(records)
          .pipe(
            Effect.ignoreCause({ log: "Error", message: "dipecs could not write its trace" }),
            Effect.andThen(Queue.offerAll(queue, records.filter(isDecision))),
            Effect.asVoid
          )

  /** For the inputs that nobody waits on. */
  const follow = (lane: Lane, work: Work): void =>
    void fork(
      work.pipe(
        Effect.flatMap((input) => send(lane, input)),
        Effect.asVoid,
        Effect.catch(logUnkept),
        Effect.catchDefect((defect) => Effect.logError("dipecs failed to apply an input", defect))
      )
    )

  const setTimer = (lane: Lane, due_ms: number, nowMs: number): Effect.Effect<unknown> => {
    if (due_ms === lane.dueMs) return Effect.void
    lane.dueMs = due_ms
    if (due_ms === Infinity) return FiberMap.remove(timers, lane.id)
    const ring = Effect.sync(() => follow(lane, Effect.succeed({ _tag: "Timer", due_ms })))
    return FiberMap.run(timers, lane.id, Effect.delay(ring, Math.max(due_ms - nowMs, 0)))
  }

  /** A turn goes on to its end when it cannot be kept, and only then fails: a full disk must not stop decisions. */
  const turn = Effect.fnUntraced(function* (lane: Lane, device: DeviceState.DeviceState, input: Input) {
    const nowMs = yield* Clock.currentTimeMillis
    const records: Array<TraceRecord> = []
    const acts: Array<Work> = []
    const repeats = step.apply(
      {
        device,
        nowMs,
        outbox: {
          record: (record) => records.push(record),
          ask: (work) => follow(lane, work),
          act: (work) => acts.push(work)
        }
      },
      input
    )
    const kept = yield* Effect.exit(keeper.keep({ device, input, nowMs, records }))
    for (const work of acts) follow(lane, work)
    yield* setTimer(lane, Step.dueAt(device), nowMs)
    yield* Effect.interruptible(publish(records))
    yield* kept
    return repeats
  }, Effect.uninterruptible)

  const send = (lane: Lane, input: Input): Effect.Effect<number, KeeperError> =>
    lane.lock.withPermit(
      Effect.gen(function* () {
        if (lane.device === undefined) {
          const kept = yield* keeper.load(lane.id)
          lane.device = kept ?? DeviceState.initial(lane.id)
          if (kept !== null) yield* turn(lane, kept, { _tag: "Resume" })
        }
        return yield* turn(lane, lane.device, input)
      })
    )

  const submit = Effect.fnUntraced(function* ({ items, skipped }: Intake.Batch, clock_offset_ms: number = 0) {
    const errors: Array<ErrorRecord> = []
    const byLane = new Map<Lane, Array<Arrival>>()
    for (const item of items) {
      const lane = Intake.isArrival(item) ? laneOf(item.device_id) : undefined
      if (!Intake.isArrival(item)) errors.push(item)
      else if (lane === undefined) errors.push(Intake.tooManyDevices(item))
      else if (byLane.has(lane)) byLane.get(lane)?.push(item)
      else byLane.set(lane, [item])
    }
    yield* publish(errors)
    // Exits, so that one device that cannot be kept does not cut off the others.
    const sent = yield* Effect.forEach(
      byLane,
      ([lane, arrivals]) => Effect.exit(send(lane, { _tag: "Events", arrivals, clock_offset_ms })),
      { concurrency: "unbounded" }
    )
    const repeated = (yield* Effect.all(sent)).reduce((sum, count) => sum + count, 0)
    return { accepted: items.length - errors.length - repeated, repeated, rejected: errors.length, skipped }
  })

  return {
    submit,
    review: (id, action_id, approved) =>
      Effect.suspend(() => {
        const lane = laneOf(id)
        return lane ? Effect.asVoid(send(lane, { _tag: "Reviewed", action_id, approved })) : Effect.void
      }),
    finish: Effect.gen(function* () {
      for (const lane of lanes.values()) follow(lane, Effect.succeed({ _tag: "Flush" }))
      yield* FiberSet.awaitEmpty(inFlight)
      yield* Queue.end(queue)
    }),
    decisions: Stream.fromQueue(queue)
  }
})

/** Runs until the batches end. A source that fails is flushed first, so that its last window is not lost. */
export const run = <E, R>(
  batches: Stream.Stream<Intake.Batch, E, R>
): Stream.Stream<Decision, E, R | Step.Step | Keeper | Trace> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const live = yield* make
      const feeding = yield* Stream.runForEach(batches, (batch) => Effect.catch(live.submit(batch), logUnkept)).pipe(
        Effect.exit,
        Effect.tap(() => live.finish),
        Effect.forkScoped
      )
      return Stream.onEnd(live.decisions, Effect.flatten(Fiber.join(feeding)))
    })
  )
