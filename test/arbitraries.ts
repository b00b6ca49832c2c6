import { Arbitrary, Schema } from "effect"
import { Rows } from "../layers/testing.ts"
import { ActionType, RiskLevel, Urgency } from "../schema/index.ts"
import { complex, envelope, hour, minute, T } from "./support.ts"

export const oneOf = (...values) =>
  Arbitrary.map(
    Arbitrary.schema(Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: values.length - 1 }))),
    (index) => values[index]
  )

const apps = ["mail", "chat", "maps", "docs", "com.android.launcher3"]

const makers = [
  Rows.foreground,
  Rows.foreground,
  Rows.foreground,
  (at, app) => Rows.notification(at, app, complex),
  (at, app) => Rows.notification(at, app, "see you soon"),
  (at, app) => Rows.notification(at, app, "Your verification code is 123456"),
  (at) => Rows.screen(at, "Interactive"),
  (at) => Rows.screen(at, "NonInteractive"),
  (at) => Rows.system(at, { battery_pct: 9 }),
  (at) => Rows.system(at),
  (at) => Rows.of("MemoryState", at, { level: "Pressure" }),
  (at) => Rows.of("MemoryState", at, { level: "Normal" }),
  () => ({ rawEvent: null }),
  () => ({ rawEvent: { Broken: {} } })
]

/** Rows of two devices, with repeats, disorder and jumps in time. */
export const recording = Arbitrary.all({
  make: oneOf(...makers),
  app: oneOf(...apps),
  gap: oneOf(0, 40, 900, 3000, 11_000, -4000, 2 * minute, hour, -hour, 400 * hour),
  device: oneOf("a", "a", "a", "b"),
  repeatsId: oneOf(false, false, false, false, true)
}).pipe(
  (item) => Arbitrary.array(item, { minLength: 30, maxLength: 80 }),
  Arbitrary.map((items) => {
    let at = T
    return items.map(({ app, device, gap, make, repeatsId }, index) =>
      envelope(make((at += gap), app), { device_id: device, device_trace_id: `row-${repeatsId ? 0 : index}` })
    )
  })
)

/** What a backend might answer, sensible or not. */
export const answers = Arbitrary.all({
  intent_type: oneOf("OpenApp"),
  app: oneOf(null, "mail"),
  confidence: oneOf(0.01, 0.2, 0.9, 0.9),
  risk_level: oneOf("Low", "Low", ...RiskLevel.literals),
  reasons: oneOf([]),
  suggested_actions: Arbitrary.array(
    Arbitrary.all({
      action_type: oneOf(...ActionType.literals),
      target: oneOf(
        null,
        "self",
        "self",
        "pkg:stranger",
        "set:work",
        "cap:main.light",
        "/etc/passwd",
        ...apps.map((app) => `pkg:${app}`)
      ),
      urgency: oneOf(...Urgency.literals)
    }),
    { minLength: 1, maxLength: 4 }
  )
}).pipe(
  (item) => Arbitrary.array(item, { maxLength: 3 }),
  Arbitrary.map((intents) => ({ intents })),
  (item) => Arbitrary.array(item, { minLength: 5, maxLength: 10 })
)
