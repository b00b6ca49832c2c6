import { expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { Rows } from "../../layers/testing.ts"
import { AirGap } from "../../src/index.ts"
import { envelope, finals, minute, replay, settings, T } from "../support.ts"

const good = Rows.foreground(T, "mail")
const transition = (more) => ({ rawEvent: { AppTransition: { ...good.rawEvent.AppTransition, ...more } } })

it.effect.each(
  [
    ["{oops", "invalid_json"],
    ["null", "not_a_row"],
    ["[1]", "not_a_row"],
    [{ eventId: "a" }, "not_a_row"],
    [`"${"x".repeat(2 ** 20)}"`, "line_too_long"],
    [{ rawEvent: {} }, "unknown_event"],
    [{ rawEvent: { constructor: {} } }, "unknown_event"],
    [{ rawEvent: { ...good.rawEvent, ScreenState: {} } }, "unknown_event"],
    [{ rawEvent: { ScreenState: { timestamp_ms: T } } }, "missing_field", "ScreenState.state"],
    [transition({ package_name: "two words" }), "invalid_field", "AppTransition.package_name"],
    [transition({ package_name: "mail\n" }), "invalid_field", "AppTransition.package_name"],
    [transition({ transition: "Sideways" }), "invalid_field", "AppTransition.transition"],
    [transition({ timestamp_ms: -1 }), "invalid_field", "AppTransition.timestamp_ms"],
    [transition({ timestamp_ms: 1e18 }), "invalid_field", "AppTransition.timestamp_ms"],
    [envelope(good, { schema_version: "v2" }), "unsupported_version"],
    [envelope(good, { device_id: "host" }), "invalid_field", "device_id"],
    [envelope(good, { device_id: "adb:serial" }), "invalid_field", "device_id"]
  ].map((row) => ({ row }))
)("a bad row costs that line alone, and says why (%#)", ({ row: [bad, kind, field] }) =>
  Effect.gen(function* () {
    const trace = yield* replay([good, "", bad, JSON.stringify(good)])
    expect(trace.errors).toEqual([{ type: "error", stage: "ingress", kind, timestamp_ms: T, line: 3, field }])
    expect(trace.totals).toMatchObject({ lines_total: 3, events_ingested: 2, lines_rejected: 1 })
  })
)

it.effect("skips rows without an event, in both shapes", () =>
  Effect.gen(function* () {
    const trace = yield* replay([{ rawEvent: null }, envelope({ rawEvent: null })])
    expect(trace.records).toEqual([])
    expect(trace.totals).toMatchObject({ lines_total: 2, lines_skipped: 2, windows_closed: 0 })
  })
)

it.effect("reads enums in any case, by older names, and as Unknown", () =>
  Effect.gen(function* () {
    const trace = yield* replay([
      transition({ transition: "FOREGROUND" }),
      Rows.system(T, { network: "None", ringer_mode: "vibrate", location_type: "Moon" }),
      Rows.of("NotificationInteraction", T, { package_name: "mail", action: "Removed" })
    ])
    expect(finals(trace)[0].events).toMatchObject([
      { transition: "Foreground" },
      { network: "Offline", ringer_mode: "Vibrate", location_type: "Unknown" },
      { action: "Cancelled" }
    ])
  })
)

it.effect("drops a row whose id is among the device's last 1,024, and never one without an id", () =>
  Effect.gen(function* () {
    const rows = Array.from({ length: 1025 }, (_, index) => ({
      ...Rows.screen(T + index * minute, "KeyguardShown"),
      eventId: `id-${index}`
    }))
    const elsewhere = envelope(good, { device_id: "tablet", device_trace_id: "id-5" })
    const trace = yield* replay([...rows, rows[1], rows[1024], elsewhere, rows[0], good, good])
    expect(trace.totals).toMatchObject({ duplicates: 2, events_ingested: 1029 })
  })
)

it.effect("takes the local hour from the device's zone, else the setting, else UTC", () =>
  Effect.gen(function* () {
    const at = (ms, timezone) => ({ ...Rows.screen(ms, "KeyguardShown"), deviceContext: { timezone } })
    const july = Date.UTC(2026, 6, 1)
    const rows = [
      at(T, "No/Where"),
      at(T + minute, "Europe/Berlin"),
      at(july, "Europe/Berlin"),
      at(july + minute),
      at(july + 2 * minute, "GMT+05:30")
    ]
    const offsets = (trace) => finals(trace).map(({ utc_offset_min }) => utc_offset_min)
    expect(offsets(yield* replay(rows))).toEqual([0, 60, 120, 120, 330])
    expect(offsets(yield* replay(rows, settings({ timezone: "Asia/Tokyo" })))).toEqual([540, 60, 120, 120, 330])
  })
)

it.effect("refuses one device too many, and goes on with the others", () =>
  Effect.gen(function* () {
    const rows = ["a", "b", "c", "a"].map((device_id) => envelope(good, { device_id }))
    const trace = yield* replay(rows, settings({ max_devices: 2 }))
    expect(trace.errors).toMatchObject([{ kind: "too_many_devices" }])
    expect(trace.totals).toMatchObject({ events_ingested: 3, lines_rejected: 1 })
  })
)

it.effect("loses one event, and quotes nothing, when an air gap throws", () =>
  Effect.gen(function* () {
    const sanitize = (event, tier) => {
      if (event._tag === "NotificationPosted") throw new Error(event.fields.raw_text)
      return AirGap.sanitize(event, tier)
    }
    const trace = yield* replay(
      [Rows.notification(T, "chat", "private"), good],
      Layer.succeed(AirGap.AirGap, { sanitize })
    )
    expect(trace.errors).toEqual([{ type: "error", stage: "airgap", kind: "defect", timestamp_ms: null, line: 1 }])
    expect(trace.totals.events_ingested).toBe(1)
  })
)
