/** Invented recordings of any length, in the phone app's full row shape. */
import { closeSync, openSync, writeSync } from "node:fs"
import type { Rows } from "../layers/testing.ts"
import { moments } from "./Person.ts"

/** `sparse` is a person's own pace, with one or two rows to a window, and `dense` has about 25. */
export const paces = { sparse: 1, dense: 0.005 }
export type Pace = keyof typeof paces

const deviceContext = {
  timezone: "Europe/Berlin",
  batteryPercent: 80,
  isCharging: false,
  networkType: "wifi",
  isScreenOn: true
}
const unused = { packageName: null, className: null, windowTitle: null, text: null, action: null, rawPayload: {} }

export const envelope = (device_id: string, { rawEvent }: Rows.Row, serial: number): string =>
  JSON.stringify({
    schema_version: "dipecs.collector.v1",
    source: "bench",
    source_tier: "Daemon",
    device_id,
    device_trace_id: `00000000-0000-4000-8000-${serial}`,
    captured_at_ms: Date.now(),
    raw_event: rawEvent
  })

export function* lines(pace: Pace, count: number): Generator<string> {
  let serial = 0
  for (const { atMs, row } of moments(Date.UTC(2026, 0, 5), 1, paces[pace])) {
    if (serial++ === count) return
    const eventId = `00000000-0000-4000-8000-${String(serial).padStart(12, "0")}`
    yield JSON.stringify({
      eventId,
      timestampMs: atMs,
      source: "usage_stats",
      eventType: "event",
      ...unused,
      deviceContext,
      ...row
    })
  }
}

/** Envelopes of many devices that together send `perSecond` events a second, from now on. */
export function* crowd(devices: number, perSecond: number, count: number): Generator<string> {
  const people = Array.from({ length: devices }, (_, seed) => moments(0, seed + 1, paces.dense))
  const startMs = Date.now()
  for (let serial = 0; serial < count; serial++) {
    const [[variant, fields] = []] = Object.entries(people[serial % devices]?.next().value.row.rawEvent)
    const timestamp_ms = startMs + Math.floor((serial * 1000) / perSecond)
    yield envelope(
      `phone${serial % devices}`,
      { rawEvent: { [String(variant)]: { ...Object(fields), timestamp_ms } } },
      serial
    )
  }
}

export const write = (path: string, pace: Pace, count: number): void => {
  const file = openSync(path, "w")
  for (const line of lines(pace, count)) writeSync(file, `${line}\n`)
  closeSync(file)
}
