/** All that can happen to a device. Inputs are plain data, so a journal of them can rebuild its state. */
import * as Schema from "effect/Schema"
import { ActionResult, Shape } from "../../schema/Action.ts"
import { Count } from "../../schema/Primitives.ts"
import { DecisionBackendResult } from "../../schema/Route.ts"
import { Arrival } from "../../schema/SanitizedEvent.ts"
import { UploadPart } from "./RecentUploads.ts"

const firing = { window_id: Schema.String, position: Count }

export const Input = Schema.TaggedUnion({
  /** One batch from one source, with how far that source's clock is ahead of ours. */
  Events: { arrivals: Schema.Array(Arrival), clock_offset_ms: Schema.Finite, part: Schema.optional(UploadPart) },
  /** History, which teaches the device and is neither decided nor traced. It leaves how the device stands now. */
  Learn: { arrivals: Schema.Array(Arrival) },
  /** A device's own stored events, which rebuild it from fresh state. */
  Relearn: { arrivals: Schema.Array(Arrival) },
  /** The wall clock has reached this time, which `Step.dueAt` named. */
  Timer: { due_ms: Schema.Finite },
  /** No more events are coming for now: the open window closes. */
  Flush: {},
  /** The run that made this state has ended or is ending, so no work that it waits for will return. */
  Resume: {},
  Answered: { ...firing, result: DecisionBackendResult },
  Executed: { result: ActionResult },
  /** The device is a caller, which wants a capability. The parameters wait with the executor. */
  Call: { capability: Schema.String, params: Shape, is_undo: Schema.optional(Schema.Literal(true)) },
  /** A person's answer on an action that awaits approval. */
  Reviewed: { action_id: Schema.String, approved: Schema.Boolean }
})
export type Input = typeof Input.Type
