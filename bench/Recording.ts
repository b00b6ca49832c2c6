/** Invented recordings of any length, in the phone app's full row shape. */
import { closeSync, openSync, writeSync } from "node:fs"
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

export const write = (path: string, pace: Pace, count: number): void => {
  const file = openSync(path, "w")
  for (const line of lines(pace, count)) writeSync(file, `${line}\n`)
  closeSync(file)
}
