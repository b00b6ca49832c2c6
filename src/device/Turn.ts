/** One application of the step: the device, the time, and where its results go. */
import type * as Effect from "effect/Effect"
import type { TraceRecord } from "../../schema/Trace.ts"
import type { Outcome } from "../habits/Score.ts"
import type { Spans } from "../telemetry/Spans.ts"
import type { DeviceState } from "./DeviceState.ts"
import type { Input } from "./Input.ts"

/** Slow work. The step never runs it: whoever drives the step does, and applies the input that it returns. */
export type Work = Effect.Effect<Input>

/** Work that touches the device. It must not start before the state that says `Executing` is kept. */
export interface Act {
  readonly run: Work
  /** Stands in for the result when that state could not be kept. */
  readonly unrecorded: Input
}

export interface Outbox {
  readonly record: (record: TraceRecord) => void
  /** Takes the switches of app that a live decision settled. */
  readonly score?: (outcomes: ReadonlyArray<Outcome>) => void
  readonly spans?: Pick<Spans, "fired" | "mark"> | undefined
  /** Takes work that may start at once. */
  readonly ask: (work: Work) => void
  /** Takes acts that are to run one after another. */
  readonly act: (acts: ReadonlyArray<Act>) => void
}

export interface Turn {
  readonly device: DeviceState
  /** The wall clock of a live run, and null in a replay. */
  readonly nowMs: number | null
  readonly outbox: Outbox
}
