/** Rows as the phone app writes them, for tests and samples. */
import type * as RawEvent from "../../schema/RawEvent.ts"

type Variants = typeof RawEvent.variants
type Fields<Name extends keyof Variants> = Omit<Variants[Name]["Encoded"], "timestamp_ms">

export interface Row {
  readonly rawEvent: object
}

export const of = <Name extends keyof Variants>(variant: Name, timestamp_ms: number, fields: Fields<Name>): Row => ({
  rawEvent: { [variant]: { timestamp_ms, ...fields } }
})

export const foreground = (atMs: number, app: string): Row =>
  of("AppTransition", atMs, { package_name: app, transition: "Foreground" })

export const notification = (
  atMs: number,
  app: string,
  text: string,
  more: Partial<Fields<"NotificationPosted">> = {}
): Row =>
  of("NotificationPosted", atMs, {
    package_name: app,
    raw_title: "",
    raw_text: text,
    is_ongoing: false,
    has_picture: false,
    ...more
  })

export const screen = (atMs: number, state: Variants["ScreenState"]["Type"]["state"]): Row =>
  of("ScreenState", atMs, { state })

export const system = (atMs: number, more: Partial<Fields<"SystemState">> = {}): Row =>
  of("SystemState", atMs, {
    battery_pct: 80,
    is_charging: false,
    network: "Wifi",
    ringer_mode: "Normal",
    location_type: "Unknown",
    headphone_connected: false,
    bluetooth_connected: false,
    ...more
  })
