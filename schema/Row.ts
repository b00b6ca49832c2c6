/** The two shapes of a collector's row. Each wraps one raw event, which is decoded by its variant. */
import * as Schema from "effect/Schema"
import { ClaimedDeviceId, maybe, Timestamp } from "./Primitives.ts"
import { spelled } from "./RawEvent.ts"
import { SourceTier } from "./Vocabulary.ts"

export const collectorVersion = "dipecs.collector.v1"

const RowId = maybe(Schema.Union([Schema.String, Schema.Finite]))

/** As the phone app writes it. Its other fields are never read. */
export const AppRow = Schema.Struct({
  eventId: RowId,
  deviceContext: Schema.optional(Schema.Unknown),
  rawEvent: Schema.Unknown
})

export const CollectorEnvelope = Schema.Struct({
  schema_version: Schema.Literal(collectorVersion),
  source: Schema.String,
  source_tier: spelled(SourceTier),
  device_id: maybe(ClaimedDeviceId),
  device_trace_id: RowId,
  timezone: maybe(Schema.String),
  captured_at_ms: Timestamp,
  received_at_ms: maybe(Timestamp),
  raw_event: Schema.Unknown
})
