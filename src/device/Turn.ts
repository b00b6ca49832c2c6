/** One application of the step: the device, the time, and where its results go. */
import type * as Effect from "effect/Effect"
import type { TraceRecord } from "../../schema/Trace.ts"
import type { DeviceState } from "./DeviceState.ts"
import type { Input } from "./Input.ts"

/** Slow work. The step never runs it: whoever drives the step does, and applies the input that it returns. */
export type Work = Effect.Effect<Input>

export interface Outbox {
  readonly record: (record: TraceRecord) => void
  /** Takes a question to a backend, which may start at once. */
  readonly ask: (work: Work) => void
  /** Takes work that touches the device, which must not start before the state that says `Executing` is kept. */
  readonly act: (work: Work) => void
}

export interface Turn {
  readonly device: DeviceState
  /** The wall clock of a live run, and null in a replay. */
  readonly nowMs: number | null
  readonly outbox: Outbox
}
