/**
 * The one loop of a live run. It runs errands as they come, and all that ran while the disk was
 * busy with one commit make the round that the next one keeps. Only then do the round's actions
 * start. Nothing else touches a device, so no state needs a lock.
 */
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberHandle from "effect/FiberHandle"
import * as Latch from "effect/Latch"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import type { KeeperError } from "../Keeper.ts"
import type { Fate, Ledger } from "./Ledger.ts"
import type { Round } from "./Round.ts"

/** What an errand came to, and a way to wait until its round is kept. */
export interface Done<A> {
  readonly result: A
  readonly kept: Effect.Effect<void, KeeperError>
}

export interface Loop {
  /** Returns once the errand has run. From the moment that it is queued, an interruption does not cut it short. */
  readonly run: <A>(errand: (round: Round) => Effect.Effect<A, KeeperError>) => Effect.Effect<Done<A>, KeeperError>
  readonly waiting: () => number
}

export interface Hooks {
  readonly round: () => Round
  /** Follows a round's last errand. */
  readonly closed: (round: Round) => Effect.Effect<unknown>
  /** Follows its commit, and comes before anyone who waits for that. */
  readonly committed: (round: Round, fate: Fate) => Effect.Effect<unknown>
  /** Whether a failing keeper must be tried at once. */
  readonly isUrgent: () => boolean
}

const waitingErrands = 256

/** While more errands wait, a round grows to this many events and records, since a commit costs much the same for few. */
const fullRoundSize = 600

/** With this many waiting for the disk, the loop waits too. */
const maxRoundSize = 1500

export const retryMs = 1000

export const make: (ledger: Ledger, hooks: Hooks) => Effect.Effect<Loop, never, Scope.Scope> = Effect.fnUntraced(
  function* (ledger, hooks) {
    const inbox =
      yield* Queue.bounded<(round: Round, kept: Done<unknown>["kept"]) => Effect.Effect<unknown>>(waitingErrands)
    const retry = yield* FiberHandle.make()
    const isFree = yield* Latch.make(true)
    let round = hooks.round()
    let fate = Deferred.makeUnsafe<void, KeeperError>()
    let hasErrands = false

    const run: Loop["run"] = (errand) =>
      Effect.suspend(() => {
        const reply = Deferred.makeUnsafe<Done<Effect.Success<ReturnType<typeof errand>>>, KeeperError>()
        const queued = Queue.offer(inbox, (round, kept) =>
          Deferred.complete(
            reply,
            Effect.map(
              Effect.suspend(() => errand(round)),
              (result) => ({ result, kept })
            )
          )
        )
        return Effect.andThen(queued, Deferred.await(reply))
      })

    const nudge = Effect.ignore(run(() => Effect.void))

    const commit = Effect.gen(function* () {
      const [closed, itsFate] = [round, fate]
      round = hooks.round()
      fate = Deferred.makeUnsafe()
      hasErrands = false
      yield* hooks.closed(closed)
      const rest = yield* ledger.begin(closed, hooks.isUrgent())
      const finish = Effect.gen(function* () {
        const kept = yield* rest
        if (Exit.isFailure(kept)) yield* FiberHandle.run(retry, Effect.delay(nudge, retryMs))
        yield* hooks.committed(closed, kept)
        yield* Deferred.done(itsFate, kept)
        isFree.openUnsafe()
        // Wakes the loop, as a full inbox does anyway.
        if (hasErrands) Queue.offerUnsafe(inbox, () => Effect.void)
      })
      yield* isFree.close
      yield* Effect.forkChild(finish, { startImmediately: true })
    })

    // One at a time, so that senders who wait in step are split among rounds, and the disk works while the loop does.
    const turn = Effect.gen(function* () {
      const errand = yield* Queue.take(inbox)
      round.nowMs = yield* Clock.currentTimeMillis
      hasErrands = true
      yield* errand(round, Deferred.await(fate))
      const isRipe = Queue.sizeUnsafe(inbox) === 0 || round.size >= fullRoundSize
      if ((isRipe && isFree.isOpen()) || round.size >= maxRoundSize) yield* isFree.whenOpen(commit)
    })

    yield* Effect.forkScoped(Effect.forever(turn))
    return { run, waiting: () => Queue.sizeUnsafe(inbox) }
  }
)
