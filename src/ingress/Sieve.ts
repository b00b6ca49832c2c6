/**
 * One row through ingress and the air gap. This is the last module that holds a raw event, and it
 * holds each for one call. What a row comes to depends on that row alone, so any thread can sift it.
 */
import type { DeviceId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { ErrorRecord } from "../../schema/Trace.ts"
import type { AirGap } from "../airgap/AirGap.ts"
import * as RecentRows from "../device/RecentRows.ts"
import * as UtcOffsets from "../UtcOffsets.ts"
import type { Ingress } from "./Ingress.ts"

export type Rejection = Pick<ErrorRecord, "stage" | "kind" | "field">

export type Outcome = Arrival | Rejection | "Blank" | "Skipped"

/** Stands in for a row that was sifted before. No data can pass for one. */
export class Sifted {
  readonly outcomes: ReadonlyArray<Outcome>

  constructor(outcomes: ReadonlyArray<Outcome>) {
    this.outcomes = outcomes
  }
}

/** A row that names no device belongs to the one given. */
export type Sieve = (row: unknown, defaultDevice: DeviceId) => Outcome

export const make = (ingress: Ingress["Service"], airGap: AirGap["Service"]): Sieve => {
  const offsetOf = UtcOffsets.make()
  return (row, defaultDevice) => {
    let stage: Rejection["stage"] = "ingress"
    try {
      const reading = ingress.read(row)
      if (reading._tag === "Rejected") return { stage, kind: reading.kind, field: reading.field }
      if (reading._tag !== "Event") return reading._tag
      stage = "airgap"
      const { device, rowId, tier, timezone } = reading.origin
      const event = airGap.sanitize(reading.event, tier)
      return {
        device_id: device ?? defaultDevice,
        row_digest: RecentRows.digest(String(rowId ?? "")),
        utc_offset_min: timezone ? offsetOf(timezone, event.timestamp_ms) : null,
        event
      }
    } catch {
      // What was thrown may quote the row, so it is dropped with it.
      return { stage, kind: "defect" }
    }
  }
}
