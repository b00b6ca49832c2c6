/** Connects sources to the pipeline: each gets an inlet, is counted, and is run again when it fails. */
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Struct from "effect/Struct"
import type * as Types from "effect/Types"
import { Counts, type SourceStatus } from "../../schema/Daemon.ts"
import { AirGap } from "../../src/airgap/AirGap.ts"
import * as Forgetting from "../../src/Forgetting.ts"
import { Ingress } from "../../src/ingress/Ingress.ts"
import * as Intake from "../../src/ingress/Intake.ts"
import type { Live } from "../../src/live/Live.ts"
import { Desktop } from "../host/Desktop.ts"
import { failure, Inlet, shortBatch, type Source } from "../sources/Source.ts"
import * as States from "../store/States.ts"
import * as Turns from "./Turns.ts"

export interface Feed {
  readonly inlet: Inlet["Service"]
  readonly status: SourceStatus
  /** Returns when the source has ended. */
  readonly run: Effect.Effect<void>
}

const longBatch = 512

const backoffMs = { first: 250, most: 30_000 }

export const withoutForgotten = (stones: ReadonlyArray<Forgetting.Tombstone>, batch: Intake.Batch): Intake.Batch => {
  const items = batch.items.filter((item) => !Intake.isArrival(item) || !Forgetting.isForgotten(stones, item))
  return { ...batch, items, forgotten: batch.items.length - items.length }
}

const supervise = Effect.fnUntraced(function* (
  source: Source,
  services: Context.Context<Inlet | Desktop>,
  status: Types.Mutable<SourceStatus>
) {
  for (let waitMs = backoffMs.first; ; waitMs = Math.min(2 * waitMs, backoffMs.most)) {
    const startedMs = yield* Clock.currentTimeMillis
    const exit = yield* source.run.pipe(Effect.scoped, Effect.provideContext(services), Effect.exit)
    if (Exit.isSuccess(exit)) return void Object.assign(status, { state: "ended", detail: null })
    const detail = failure(Cause.squash(exit.cause)).message
    if (detail !== status.detail) yield* Effect.logWarning(`${source.name} failed, and will be tried again: ${detail}`)
    Object.assign(status, { state: "failing", detail, restarts: status.restarts + 1 })
    if ((yield* Clock.currentTimeMillis) - startedMs > backoffMs.most) waitMs = backoffMs.first
    yield* Effect.sleep(waitMs)
  }
})

export const make = Effect.fnUntraced(function* (offer: Live["offer"], sources: ReadonlyArray<Source>) {
  const stages = Context.pick(Ingress, AirGap)(yield* Effect.context<Ingress | AirGap>())
  const desktop = yield* Desktop
  const turns = yield* Turns.make

  return yield* Effect.forEach(
    sources,
    Effect.fnUntraced(function* (source) {
      const { name } = source
      const status: Types.Mutable<SourceStatus> = {
        name,
        state: "running",
        detail: null,
        restarts: 0,
        accepted: 0,
        repeated: 0,
        rejected: 0,
        skipped: 0,
        forgotten: 0
      }
      let position = yield* States.positionOf(name)

      const count = (counts: Counts, cursor: string | undefined): Effect.Effect<void> =>
        Effect.suspend(() => {
          const isNews = status.forgotten === 0 && counts.forgotten > 0
          for (const key of Struct.keys(Counts.fields)) status[key] += counts[key]
          position = cursor ?? position
          return isNews
            ? Effect.logInfo(`${name} brought events from before a forget. They are dropped, and counted in status.`)
            : Effect.void
        })

      const inlet: Inlet["Service"] = {
        reader: (line) => Effect.provideContext(Intake.make(name, line), stages),
        rowsPerBatch: () => (turns.isContested() ? shortBatch : longBatch),
        cursor: () => position,
        offer: (batch, { cursor, ...origin } = {}) =>
          turns
            .take(
              Intake.devicesOf(batch),
              offer(() => batch, {
                ...origin,
                position: cursor === undefined ? undefined : { source: name, cursor }
              })
            )
            .pipe(Effect.tap(({ result }) => count(result, cursor))),
        waitFor: (what) =>
          Effect.suspend(() => {
            const news = what
              ? what !== status.detail && `is waiting for ${what}`
              : status.state === "failing" && "works again"
            Object.assign(status, { state: what ? "waiting" : "running", detail: what })
            return news ? Effect.logInfo(`${name} ${news}`) : Effect.void
          })
      }
      return {
        inlet,
        status,
        run: supervise(source, Context.make(Inlet, inlet).pipe(Context.add(Desktop, desktop)), status)
      } satisfies Feed
    })
  )
})
