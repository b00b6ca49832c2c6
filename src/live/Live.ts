/**
 * Drives the step as things happen. Batches, timers and the results of slow work all go through one
 * loop. Slow work is forked beside it, so it delays nothing.
 */
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Latch from "effect/Latch"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type * as Tracer from "effect/Tracer"
import type { ActionRecord } from "../../schema/Action.ts"
import { maxErrorsShown, type Queues, type Receipt } from "../../schema/Daemon.ts"
import { callerOf, type DeviceId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { Decision } from "../../schema/Trace.ts"
import type { Unsettled } from "../actions/Unsettled.ts"
import type { DeviceState } from "../device/DeviceState.ts"
import type { Input } from "../device/Input.ts"
import type { UploadPart } from "../device/RecentUploads.ts"
import { Step } from "../device/Step.ts"
import type { Work } from "../device/Turn.ts"
import * as Intake from "../ingress/Intake.ts"
import { guarded, Keeper, KeeperError, logFailure } from "../Keeper.ts"
import * as Metrics from "../telemetry/Metrics.ts"
import * as Spans from "../telemetry/Spans.ts"
import { isDecision, Trace } from "../Trace.ts"
import { ErrorAllowance } from "./ErrorAllowance.ts"
import { Ledger } from "./Ledger.ts"
import * as Loop from "./Loop.ts"
import { isAtRest } from "./Recovery.ts"
import * as Residents from "./Residents.ts"
import { Round } from "./Round.ts"

export interface Origin {
  /** How far the source's clock is ahead of ours. */
  readonly clockOffsetMs?: number | undefined
  /** Where the batch ends in its source. It is kept together with the batch. */
  readonly position?: { readonly source: string; readonly cursor: string } | undefined
  /** A part of an upload that was taken before is a repeat, whatever its rows' ids. */
  readonly part?: UploadPart | undefined
  /**
   * The batch is from the past: it is learned, and neither decided nor traced. Events of a time that
   * the device knows count as repeats, so offer the oldest first, and those of one instant together.
   */
  readonly isHistory?: boolean | undefined
  /** The span that sent the batch. The traces of its firings link to it. */
  readonly link?: Tracer.AnySpan | undefined
}

export interface Live {
  /** Returns once the batch is applied, and fails if it was not. The batch is asked for in its turn. */
  readonly offer: (batch: () => Intake.Batch, origin?: Origin) => Effect.Effect<Loop.Done<Receipt>, KeeperError>
  /** Puts a caller's wish to the policy. `onJudged` hears of the action, as the policy left it, before it can start. */
  readonly call: (
    caller: DeviceId,
    input: Extract<Input, { _tag: "Call" }>,
    onJudged: (action: ActionRecord) => void
  ) => Effect.Effect<Loop.Done<unknown>, KeeperError>
  /** The decisions and calls that have an action `AwaitingApproval`. */
  readonly waiting: () => ReadonlyArray<Unsettled>
  /** A person's answer on an action that is `AwaitingApproval`. It does nothing to any other. */
  readonly review: (device: DeviceId, actionId: string, approved: boolean) => Effect.Effect<void, KeeperError>
  /**
   * Runs work that changes what the keeper holds. First slow work is cut off, requests for approval
   * expire and all is kept; batches wait meanwhile, and devices are loaded anew afterwards.
   */
  readonly aside: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E | KeeperError>
  readonly activity: () => {
    readonly devices: number
    readonly queues: Omit<Queues, "Collecting">
    readonly failure: KeeperError | null
  }
  /** Closes every open window, waits for the work in flight, and ends `decisions`. */
  readonly finish: Effect.Effect<void>
  /** For one consumer. While it falls behind, the pipeline waits. */
  readonly decisions: Stream.Stream<Decision>
}

const bufferedDecisions = 1024

export const make: Effect.Effect<Live, never, Step | Keeper | Trace | Scope.Scope> = Effect.gen(function* () {
  const step = yield* Step
  const keeper = yield* Keeper
  const trace = yield* Trace
  const decisions = yield* Queue.bounded<Decision, Cause.Done>(bufferedDecisions)
  const inFlight = yield* FiberSet.make<unknown, never>()
  const fork = yield* FiberSet.runtime(inFlight)()
  const residents = yield* Residents.make((id, timer) => Effect.sync(() => follow(id, [Effect.succeed(timer)])))
  const spans = yield* Spans.make
  const registry = yield* Effect.context<never>()
  const ledger = new Ledger(keeper)
  const allowance = new ErrorAllowance()
  const isOpen = yield* Latch.make(true)
  const oneAside = yield* Semaphore.make(1)
  let isFinishing = false

  const publish = Effect.fnUntraced(function* ({ acts, outcomes, records }: Round, isKept: boolean) {
    // An action that is not on record could run again after a crash, so it does not run at all.
    for (const [id, own] of acts)
      follow(
        id,
        own.map(({ run, unrecorded }) => (isKept ? run : Effect.succeed(unrecorded)))
      )
    if (records.length === 0) return
    spans?.written(records, isKept)
    Metrics.countRecords(registry, records)
    for (const own of outcomes.values()) Metrics.countSwitches(registry, own)
    yield* Effect.suspend(() => trace.write(records)).pipe(
      Effect.ignoreCause({ log: "Error", message: "dipecs could not write its trace" })
    )
    yield* Queue.offerAll(decisions, records.filter(isDecision))
  })

  const loop = yield* Loop.make(ledger, {
    round: () => new Round(step, spans, (id, work) => follow(id, [work])),
    closed: ({ devices, nowMs }) =>
      Effect.forEach(devices.keys(), (device) => residents.rearm(device, nowMs), { discard: true }),
    committed: publish,
    isUrgent: () => isFinishing || !isOpen.isOpen()
  })

  const onceKept = (errand: (round: Round) => Effect.Effect<unknown, KeeperError>): Effect.Effect<void, KeeperError> =>
    Effect.flatMap(loop.run(errand), ({ kept }) => kept)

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
        return logFailure(error)
      })
    )
  }

  const send = (id: DeviceId, input: Input): Effect.Effect<void, KeeperError> =>
    onceKept((round) => Effect.map(find(round, id), (device) => device && round.apply(device, input)))

  /** Runs work beside the loop, one after another, and applies what each returns. The loop logs what it cannot keep. */
  const follow = (id: DeviceId, works: ReadonlyArray<Work>): void => {
    const sendBack = (input: Input): Effect.Effect<void> => Effect.ignore(send(id, input))
    fork(Effect.forEach(works, Effect.flatMap(sendBack), { discard: true }).pipe(Effect.catchDefect(Effect.logError)))
  }

  const take = Effect.fnUntraced(function* (
    round: Round,
    { forgotten = 0, items, read, skipped }: Intake.Batch,
    origin: Origin
  ) {
    if (ledger.refusal) return yield* ledger.refusal
    const byDevice = new Map<DeviceId, Array<Arrival>>()
    for (const item of items)
      if (Intake.isArrival(item) && !byDevice.has(item.device_id)) byDevice.set(item.device_id, [])
    // Every device is found before any is changed, so that a batch is applied whole or not at all.
    for (const id of byDevice.keys()) if (!(yield* find(round, id)) && !residents.isFull()) residents.create(id)
    const errors = items.flatMap((item) => {
      if (!Intake.isArrival(item)) return [item]
      byDevice.get(item.device_id)?.push(item)
      return residents.all.has(item.device_id) ? [] : [Intake.tooManyDevices(item)]
    })
    const recorded = allowance.take(errors, round.nowMs)
    for (const record of errors.slice(0, recorded)) round.records.push(record)
    Metrics.countRecords(registry, errors.slice(recorded))
    const clock_offset_ms = Number.isFinite(origin.clockOffsetMs) ? Number(origin.clockOffsetMs) : 0
    let accepted = 0
    if (spans) spans.cause = { read, link: origin.link }
    for (const [id, arrivals] of byDevice) {
      const device = residents.all.get(id)
      const input: Input = origin.isHistory
        ? { _tag: "Learn", arrivals }
        : { _tag: "Events", arrivals, clock_offset_ms, part: origin.part }
      if (device) accepted += round.apply(device, input)
      if (device?.windows.open && origin.link) spans?.joined(device.windows.open.window_id)
    }
    if (spans) spans.cause = null
    if (origin.position) round.positions.set(origin.position.source, origin.position.cursor)
    const [rejected, repeated] = [errors.length, items.length - errors.length - accepted]
    Metrics.countRows(registry, { accepted, forgotten, repeated, skipped })
    return {
      accepted,
      repeated,
      rejected,
      skipped,
      forgotten,
      errors: errors.slice(0, maxErrorsShown)
    }
  })

  const sendToBusy = (input: Input): Effect.Effect<void> =>
    onceKept((round) =>
      Effect.sync(() => residents.all.forEach((device) => isAtRest(device) || round.apply(device, input)))
    ).pipe(Effect.ignore, Effect.andThen(FiberSet.awaitEmpty(inFlight)))

  /** Waits for no slow work, and brings the devices to rest as after a crash: nothing acts, and nothing goes to the cloud. */
  const cutOff = Effect.andThen(FiberSet.clear(inFlight), sendToBusy({ _tag: "Resume" }))

  yield* Effect.addFinalizer(() =>
    Effect.gen(function* () {
      isFinishing = true
      yield* Queue.shutdown(decisions)
      yield* cutOff
    })
  )
  yield* guarded(() => keeper.unfinished).pipe(
    Effect.tapError(logFailure),
    Effect.flatMap((ids) => onceKept((round) => Effect.forEach(ids, (id) => Effect.ignore(find(round, id))))),
    Effect.ignore
  )

  const whenOpen: Loop.Loop["run"] = (errand) =>
    isOpen.whenOpen(
      Effect.suspend(() =>
        isFinishing ? Effect.fail(new KeeperError({ message: "the pipeline has finished" })) : loop.run(errand)
      )
    )

  const endOfTime: Input = { _tag: "Timer", due_ms: Number.MAX_SAFE_INTEGER }

  return {
    offer: (batch, origin = {}) => whenOpen((round) => take(round, batch(), origin)),
    call: (id, input, onJudged) =>
      whenOpen(
        Effect.fnUntraced(function* (round) {
          if (ledger.refusal) return yield* ledger.refusal
          const device = (yield* find(round, id)) ?? (residents.isFull() ? undefined : residents.create(id))
          if (device === undefined) return yield* new KeeperError({ message: "max_devices is reached" })
          const before = round.records.length
          round.apply(device, input)
          const record = round.records.length > before ? round.records.at(-1) : device.unsettled.at(-1)?.decision
          if (record?.type === "call") record.actions.forEach((action) => onJudged(action))
        })
      ),
    waiting: () =>
      [...residents.all.values()].flatMap(({ unsettled }) => unsettled.filter(({ expires_ms }) => expires_ms !== null)),
    review: (id, action_id, approved) => isOpen.whenOpen(send(id, { _tag: "Reviewed", action_id, approved })),
    aside: (work) =>
      isOpen.close.pipe(
        Effect.andThen(Effect.ignore(onceKept(() => Effect.void))),
        Effect.andThen(cutOff),
        Effect.andThen(sendToBusy(endOfTime)),
        Effect.andThen(onceKept(() => Effect.void)),
        Effect.andThen(Effect.ensuring(work, residents.clear)),
        Effect.ensuring(isOpen.open),
        oneAside.withPermits(1)
      ),
    activity: () => ({
      devices: [...residents.all.keys()].filter((id) => callerOf(id) === undefined).length,
      queues: {
        Sanitizing: loop.waiting(),
        ...residents.workInHand(),
        Recording: ledger.failure ? ledger.unkept : 0
      },
      failure: ledger.failure
    }),
    finish: Effect.gen(function* () {
      isFinishing = true
      yield* sendToBusy({ _tag: "Flush" })
      yield* Queue.end(decisions)
    }),
    decisions: Stream.fromQueue(decisions)
  }
})

/** For a source that cannot send a batch again: while it is not taken, the source waits. */
export const insist = <A>(offer: Effect.Effect<A, KeeperError>): Effect.Effect<A> =>
  Effect.orDie(Effect.retry(offer, Schedule.spaced(Loop.retryMs)))

/** Runs until the batches end. A source that fails is flushed first, so that its last window is not lost. */
export const run = <E, R>(
  batches: Stream.Stream<Intake.Batch, E, R>
): Stream.Stream<Decision, E, R | Step | Keeper | Trace> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const live = yield* make
      const feeding = yield* Stream.runForEach(batches, (batch) => insist(live.offer(() => batch))).pipe(
        Effect.exit,
        Effect.tap(() => live.finish),
        Effect.forkScoped
      )
      return Stream.onEnd(live.decisions, Effect.flatten(Fiber.join(feeding)))
    })
  )
