/**
 * Rows in, decisions out.
 *
 * ```
 * rows ─ Ingress ─ AirGap ─┬─ Windows ─ Router ─ Chain ─ Policy ─ Executor ─┬─ Trace ─ decisions
 *        └─── Intake ───┘  └────────── Step, for each device ───────────────┘
 * ```
 *
 * A row is a line of JSON or its parsed value. Nothing needs to be provided: to replace a stage or
 * the settings, provide its layer to the stream or to the program around it.
 */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Receipt } from "../schema/Daemon.ts"
import type { DeviceId } from "../schema/Primitives.ts"
import type { Decision } from "../schema/Trace.ts"
import * as Intake from "./ingress/Intake.ts"
import type { KeeperError } from "./Keeper.ts"
import * as Live from "./live/Live.ts"
import * as Replay from "./Replay.ts"
import * as Stages from "./Stages.ts"
import type { TraceError } from "./Trace.ts"

/** Decides a recording on its own time, from fresh state. The same rows always give the same decisions. */
export const replay = <E, R>(rows: Stream.Stream<unknown, E, R>): Stream.Stream<Decision, E | TraceError, R> =>
  rows.pipe(Intake.batches, Replay.run, Stream.provide(Stages.layer))

/** Decides rows as they happen: a timer closes windows, slow work runs beside the stream, and only what is recent acts. */
export const live = <E, R>(rows: Stream.Stream<unknown, E, R>): Stream.Stream<Decision, E, R> =>
  rows.pipe(Intake.batches, Live.run, Stream.provide(Stages.layer))

export interface Handle extends Omit<Live.Live, "offer" | "call">, Pick<Stages.Controls["Service"], "configure"> {
  /** Returns once the rows are applied and kept. Those that name no device belong to `device`, or else to `local`. */
  readonly submit: (
    rows: ReadonlyArray<unknown>,
    origin?: Live.Origin & { readonly device?: DeviceId }
  ) => Effect.Effect<Receipt, KeeperError>
}

/** A live pipeline to push rows into, for a program that wants a receipt for each batch or answers requests for approval. */
export const open: Effect.Effect<Handle, never, Scope.Scope> = Effect.gen(function* () {
  const stages = yield* Layer.build(Stages.layer)
  const [take, { call: _, offer, ...running }, { configure }] = yield* Effect.provideContext(
    Effect.all([Intake.make(), Live.make, Stages.Controls]),
    stages
  )
  return {
    ...running,
    configure,
    submit: (rows, origin) =>
      Effect.flatMap(
        offer(() => take(rows, origin?.device), origin),
        ({ kept, result }) => Effect.as(kept, result)
      )
  }
})
