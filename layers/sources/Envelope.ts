/** How a source or a format hands an event to ingress: as a row like any other, so that it is checked like any other. */
import * as Schema from "effect/Schema"
import { ClaimedDeviceId } from "../../schema/Primitives.ts"
import { collectorVersion } from "../../schema/Row.ts"
import type { variants } from "../../schema/RawEvent.ts"
import { minuteMs } from "../../schema/Time.ts"
import type { SourceTier } from "../../schema/Vocabulary.ts"
import { digest } from "../AppNames.ts"

/** An event as it is on the wire, with its variant as its one key. */
export type WireEvent = {
  [Name in keyof typeof variants]: Record<Name, (typeof variants)[Name]["Encoded"]>
}[keyof typeof variants]

interface About {
  readonly tier?: SourceTier | undefined
  /** Never `host` or a phone's: their sources name them to the reader. */
  readonly device?: string | undefined
  /** By which a repeat is known. */
  readonly id?: string | undefined
  readonly timezone?: string | undefined
}

export const envelope = (
  raw_event: WireEvent | null,
  { device, id, tier = "PublicApi", timezone }: About = {}
): object => ({
  schema_version: collectorVersion,
  source: "dipecs",
  source_tier: tier,
  device_id: device,
  device_trace_id: id,
  timezone,
  captured_at_ms: 0,
  raw_event
})

export const foreground = (timestamp_ms: number, package_name: string): WireEvent => ({
  AppTransition: { timestamp_ms, package_name, transition: "Foreground" }
})

export const screen = (timestamp_ms: number, state: string): WireEvent => ({ ScreenState: { timestamp_ms, state } })

export const handled = (timestamp_ms: number, package_name: string, action: string): WireEvent => ({
  NotificationInteraction: { timestamp_ms, package_name, action }
})

/** The parts of a `SystemState` that no source of ours can see. */
export const unseen = { location_type: "Unknown", headphone_connected: false, bluetooth_connected: false }

const isDeviceId = Schema.is(ClaimedDeviceId)

/** For a user or host of a recording. It has no slug, because a name or an address is personal. */
export const deviceOf = (user: string): string => (isDeviceId(user) ? user : `user-${digest(user)}`)

/** A zone for an offset in minutes east of UTC. */
export const zoneOf = (offset: number): string =>
  (offset < 0 ? "-" : "+") + new Date(Math.abs(offset) * minuteMs).toISOString().slice(11, 16)

/** This machine's zone at a time. */
export const localZone = (atMs: number): string => zoneOf(-new Date(atMs).getTimezoneOffset())
