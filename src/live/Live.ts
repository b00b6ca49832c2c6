/**
 * Drives the step as things happen. Batches, timers and the results of slow work all go through one
 * loop. Slow work is forked beside it, so it delays nothing.
 */
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Latch from "effect/Latch"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type { ActionRecord } from "../../schema/Action.ts"
import type { Queues, Receipt } from "../../schema/Daemon.ts"
import { callerOf, type DeviceId } from "../../schema/Primitives.ts"
import type { Decision } from "../../schema/Trace.ts"
import type { Unsettled } from "../actions/Unsettled.ts"
import type { DeviceState } from "../device/DeviceState.ts"
import type { Input } from "../device/Input.ts"
import { Step } from "../device/Step.ts"
import type { Work } from "../device/Turn.ts"
import type * as Intake from "../ingress/Intake.ts"
import { guarded, Keeper, KeeperError, logFailure } from "../Keeper.ts"
import * as Metrics from "../telemetry/Metrics.ts"
import * as Spans from "../telemetry/Spans.ts"
import { isDecision, Trace } from "../Trace.ts"
import { type Fate, Ledger } from "./Ledger.ts"
import * as Loop from "./Loop.ts"
import { isAtRest } from "./Recovery.ts"
import * as Residents from "./Residents.ts"
import { Round } from "./Round.ts"
import * as Taking from "./Taking.ts"

export type Origin = Taking.Origin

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
  /** Brings a device into memory ahead of its input, so that the others do not wait for that. */
  readonly admit: (device: DeviceId) => Effect.Effect<void, KeeperError>
  /** Brings a device to rest with these inputs, keeps it, and lets it go. */
  readonly release: (device: DeviceId, how: keyof typeof partings) => Effect.Effect<void, KeeperError>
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

const endOfTime: Input = { _tag: "Timer", due_ms: Number.MAX_SAFE_INTEGER }

/** `flush` leaves a request for approval waiting, and `cut_off` leaves nothing. */
const partings = {
  flush: [{ _tag: "Flush" }],
  cut_off: [{ _tag: "Resume" }, endOfTime]
} as const satisfies Record<string, ReadonlyArray<Input>>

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
  const isOpen = yield* Latch.make(true)
  const oneAside = yield* Semaphore.make(1)
  let isFinishing = false

  const publish = Effect.fnUntraced(function* ({ acts, outcomes, records }: Round, fate: Fate) {
    const isKept = Exit.isSuccess(fate)
    for (const id of Option.getOrUndefined(Exit.findErrorOption(fate))?.lost ?? []) yield* residents.evict(id)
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

  /** Its last run may have left work in flight. */
  const settleIn = (round: Round, device: DeviceState): void => {
    residents.admit(device)
    if (!isAtRest(device)) round.apply(device, { _tag: "Resume" })
  }

  const find = (round: Round, id: DeviceId): Effect.Effect<DeviceState | undefined, KeeperError> => {
    const resident = residents.all.get(id)
    if (resident !== undefined || residents.isFull()) return Effect.succeed(resident)
    return residents.load(id).pipe(
      Effect.tap((device) => Effect.sync(() => settleIn(round, device))),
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

  /** A device that has left is no longer ours to change. */
  const send = (id: DeviceId, ...inputs: ReadonlyArray<Input>): Effect.Effect<void, KeeperError> =>
    onceKept((round) =>
      Effect.sync(() => {
        const device = residents.all.get(id)
        for (const input of inputs) if (device && !isAtRest(device)) round.apply(device, input)
      })
    )

  /** Runs work beside the loop, one after another, and applies what each returns. The loop logs what it cannot keep. */
  const follow = (id: DeviceId, works: ReadonlyArray<Work>): void => {
    const sendBack = (input: Input): Effect.Effect<void> => Effect.ignore(send(id, input))
    fork(Effect.forEach(works, Effect.flatMap(sendBack), { discard: true }).pipe(Effect.catchDefect(Effect.logError)))
  }

  const take = Taking.make({ find, ledger, registry, residents, spans })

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

  return {
    offer: (batch, origin = {}) => whenOpen((round) => take(round, batch(), origin)),
    call: (id, input, onJudged) =>
      whenOpen(
        Effect.fnUntraced(function* (round) {
          if (ledger.refusal) return yield* ledger.refusal
          const device = yield* find(round, id)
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
    admit: Effect.fnUntraced(function* (id) {
      if (residents.all.has(id)) return
      const device = yield* residents.load(id)
      yield* whenOpen((round) =>
        Effect.sync(() => residents.all.has(id) || residents.isFull() || settleIn(round, device))
      )
    }),
    release: (id, how) =>
      Effect.suspend(() => (residents.all.has(id) ? send(id, ...partings[how]) : Effect.void)).pipe(
        Effect.andThen(
          Effect.repeat(Effect.void, { while: () => residents.isWorking(id), schedule: Schedule.spaced(50), times: 20 })
        ),
        Effect.andThen(onceKept(() => residents.evict(id))),
        Effect.onError(() => residents.evict(id))
      ),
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
