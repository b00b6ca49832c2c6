/**
 * Drives the step over a recording, from fresh state. Slow work is finished before the next input
 * is taken, so the trace depends on the events alone and no decision sees a later one.
 */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type * as Types from "effect/Types"
import type { DeviceId } from "../schema/Primitives.ts"
import type { Decision, Totals, TraceRecord } from "../schema/Trace.ts"
import * as DeviceState from "./device/DeviceState.ts"
import type { Input } from "./device/Input.ts"
import { Step } from "./device/Step.ts"
import type { Outbox, Turn, Work } from "./device/Turn.ts"
import * as Intake from "./ingress/Intake.ts"
import { Settings } from "./Settings.ts"
import * as Metrics from "./telemetry/Metrics.ts"
import * as Spans from "./telemetry/Spans.ts"
import { isDecision, Trace, type TraceError } from "./Trace.ts"

const flush: Input = { _tag: "Flush" }

export const run = <E, R>(
  batches: Stream.Stream<Intake.Batch, E, R>
): Stream.Stream<Decision, E | TraceError, R | Step | Trace> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const step = yield* Step
      const trace = yield* Trace
      const { max_devices } = yield* Settings
      const spans = yield* Spans.make
      const isCounted = spans !== undefined || (yield* Metrics.Exported)
      const registry = yield* Effect.context<never>()
      const turns = new Map<DeviceId, Turn>()
      const records: Array<TraceRecord> = []
      const agenda: Array<Work> = []
      const outbox: Outbox = {
        record: (record) => records.push(spans?.recorded(record) ?? record),
        spans,
        ask: (work) => agenda.push(work),
        act: (acts) => agenda.push(...acts.map(({ run }) => run))
      }
      const counts: Types.Mutable<Omit<Totals, "lines_total">> = {
        events_ingested: 0,
        lines_skipped: 0,
        lines_rejected: 0,
        duplicates: 0,
        windows_closed: 0
      }

      const turnOf = (id: DeviceId): Turn | undefined => {
        if (!turns.has(id) && turns.size < max_devices)
          turns.set(id, { device: DeviceState.initial(id), nowMs: null, outbox })
        return turns.get(id)
      }

      const workThrough = Effect.fnUntraced(function* (turn: Turn) {
        for (let work = agenda.shift(); work; work = agenda.shift()) step.apply(turn, yield* work)
      })

      // An action that the interruption cuts off is compensated.
      const finishWork = (turn: Turn): Effect.Effect<void> =>
        Effect.onInterrupt(workThrough(turn), () => {
          agenda.length = 0
          step.apply(turn, { _tag: "Resume" })
          return workThrough(turn)
        })

      const emit = Effect.suspend(() => {
        const written = records.splice(0)
        if (isCounted) Metrics.countRecords(registry, written)
        spans?.written(written, true)
        return Effect.as(trace.write(written), written.filter(isDecision))
      })

      const take = Effect.fnUntraced(function* ({ items, read, skipped }: Intake.Batch) {
        if (spans) spans.cause = { read, link: undefined }
        counts.lines_skipped += skipped
        for (const item of items) {
          const turn = Intake.isArrival(item) ? turnOf(item.device_id) : undefined
          if (turn === undefined || !Intake.isArrival(item)) {
            records.push(Intake.isArrival(item) ? Intake.tooManyDevices(item) : item)
            counts.lines_rejected++
            continue
          }
          if (step.closes(turn.device, item)) step.apply(turn, flush)
          if (agenda.length > 0) yield* finishWork(turn)
          if (step.apply(turn, { _tag: "Events", arrivals: [item], clock_offset_ms: 0 }).length > 0)
            counts.events_ingested++
          else counts.duplicates++
          if (agenda.length > 0) yield* finishWork(turn)
        }
        return yield* emit
      })

      const finish = Effect.gen(function* () {
        for (const turn of turns.values()) {
          step.apply(turn, flush)
          yield* finishWork(turn)
          counts.windows_closed += turn.device.windows.opened
        }
        const decisions = yield* emit
        const lines_total = counts.events_ingested + counts.lines_skipped + counts.lines_rejected + counts.duplicates
        if (isCounted)
          Metrics.countRows(registry, {
            accepted: counts.events_ingested,
            forgotten: 0,
            repeated: counts.duplicates,
            skipped: counts.lines_skipped
          })
        yield* trace.end({ lines_total, ...counts })
        return decisions
      })

      return batches.pipe(
        Stream.mapEffect(take),
        Stream.concat(Stream.fromEffect(finish)),
        // Not `flatMap`, whose scopes keep each batch from the young generation's collector.
        Stream.flattenIterable
      )
    })
  )
