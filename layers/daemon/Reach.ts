/** How a daemon gets at a device. Alone, it has them all. In a fleet, each is on one of the nodes. */
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import type * as Stream from "effect/Stream"
import type { Config } from "../../schema/Config.ts"
import type { Forgotten, NodeStatus, Selection } from "../../schema/Daemon.ts"
import { hourMs } from "../../schema/Time.ts"
import type { Decision } from "../../schema/Trace.ts"
import type { Step } from "../../src/device/Step.ts"
import type { Keeper, KeeperError } from "../../src/Keeper.ts"
import type { Live } from "../../src/live/Live.ts"
import type { Desk } from "../aci/gateway/Desk.ts"
import * as Forget from "../store/Forget.ts"
import { Space } from "../store/Space.ts"
import type { StoreError } from "../store/StoreError.ts"
import type { Broadcast } from "./Broadcast.ts"

type Task<A> = Effect.Effect<A, StoreError | KeeperError>

/** This process's own pipeline. */
export interface Node {
  readonly config: () => Config
  readonly live: Live
  /** As `live.offer`, less what a forget covers. */
  readonly offer: Live["offer"]
  readonly desk: Desk
  readonly decisions: Broadcast["listen"]
  readonly inContext: <A, E>(work: Effect.Effect<A, E, SqlClient | Space | Keeper | Step>) => Effect.Effect<A, E>
  /** Reads again what another process may have changed in the store. */
  readonly reload: Effect.Effect<void, StoreError>
  /** Runs work with nothing of any device in hand. */
  readonly aside: <A>(work: Task<A>) => Task<A>
  /** Deletes old records. */
  readonly retain: Effect.Effect<void>
  /** Ages states out, inside `around`, if any are due. */
  readonly age: (around: (work: Task<void>) => Task<void>) => Effect.Effect<void>
  /** Returns when there may be more to delete. */
  readonly grown: Effect.Effect<void>
  readonly activity: () => Omit<NodeStatus, "address" | "seen_ms">
}

export interface Reach extends Pick<Desk, "approvals" | "gateway" | "dismiss">, Pick<Node, "offer"> {
  readonly decisions: Effect.Effect<Stream.Stream<Decision>, StoreError, Scope.Scope>
  readonly forget: (selection: Selection) => Task<Forgotten>
  /** Runs before the sources. */
  readonly first: Effect.Effect<unknown>
  /** Runs beside them. */
  readonly chores: Effect.Effect<never>
  /** Why it should be sent no uploads now, if that is so. */
  readonly unready: Effect.Effect<string | null>
  /** Hands its devices over. */
  readonly leave: Effect.Effect<void>
}

export interface Join {
  /** Whether other daemons write to the store too. */
  readonly isShared: boolean
  readonly reach: (node: Node) => Effect.Effect<Reach, StoreError, SqlClient | Scope.Scope>
}

const reach: Join["reach"] = ({ age, aside, decisions, desk, grown, inContext, offer, reload, retain }) => {
  const forgetting = (work: ReturnType<typeof Forget.finish>): Task<Forgotten> =>
    Space.use(({ borrow }) => borrow).pipe(
      Effect.andThen(aside(Effect.ensuring(inContext(work), Effect.ignore(reload)))),
      Effect.scoped,
      inContext
    )

  const unfinished = Effect.logInfo("Finishing a forget that was cut off").pipe(
    Effect.andThen(forgetting(Forget.finish(Forget.onDevice))),
    Effect.when(inContext(Forget.isUnfinished)),
    Effect.catch(({ message }) => Effect.logError(`A forget is still not finished: ${message}`))
  )

  const retention = Effect.forever(Effect.all([retain, Effect.sleep(10_000), Effect.timeoutOption(grown, hourMs)]))
  const ageing = Effect.forever(Effect.andThen(age(aside), Effect.delay(unfinished, hourMs)))

  return Effect.succeed({
    ...desk,
    offer,
    decisions,
    forget: (selection) => forgetting(Effect.andThen(Forget.begin(selection), Forget.finish(Forget.onDevice))),
    first: unfinished,
    chores: Effect.race(retention, ageing),
    unready: Effect.succeed(null),
    leave: Effect.void
  })
}

export const alone: Join = { isShared: false, reach }
