import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { Rows, ScriptedBackend } from "../../layers/testing.ts"
import {
  answer,
  cloud,
  complex,
  envelope,
  finals,
  hour,
  intent,
  local,
  minute,
  replay,
  settings,
  T
} from "../support.ts"

const note = (text, app = "chat") => Rows.notification(T, app, text)
const offline = Rows.system(T, { network: "Offline" })
const code = note("Your verification code is 123456", "sms")
const binder = Rows.of("BinderTransaction", T, {
  source_pid: 1,
  source_uid: 1,
  target_service: "activity",
  target_method: "startActivity",
  is_oneway: false,
  payload_size: 1
})
const switches = [Rows.foreground(T, "mail"), Rows.foreground(T, "docs")]

it.effect.each([
  { rows: [offline, note("hi")], route: "RuleBased", reason: "offline" },
  { rows: [offline, note(complex)], route: "LocalEvaluator", reason: "offline" },
  { rows: [note(complex)], availability: "not_configured", route: "LocalEvaluator", reason: "cloud_not_configured" },
  {
    rows: [note(complex)],
    set: { policy: { allow_cloud: false } },
    route: "LocalEvaluator",
    reason: "cloud_disallowed"
  },
  { rows: [note(complex), code], route: "LocalEvaluator", reason: "sensitive_label" },
  {
    rows: [note(complex), envelope(note("Payment of $12.50 debited"))],
    route: "LocalEvaluator",
    reason: "sensitive_label"
  },
  { rows: [note(complex), note("")], route: "LocalEvaluator", reason: "text_unread" },
  {
    rows: [note(complex), switches[0]],
    set: { private_apps: ["mail"] },
    route: "LocalEvaluator",
    reason: "private_app"
  },
  { rows: [note(complex)], availability: "budget_spent", route: "LocalEvaluator", reason: "cloud_budget_spent" },
  { rows: [Rows.screen(T, "Interactive"), Rows.system(T), switches[0]], route: "RuleBased", reason: "simple_window" },
  { rows: [note(complex)], route: "CloudLlm", reason: "complex_label" },
  { rows: [binder, note("hi"), ...switches], route: "CloudLlm", reason: "cross_app_activity" },
  { rows: [binder, note("hi"), switches[0]], route: "LocalEvaluator", reason: "ordinary_window" },
  { rows: switches, route: "LocalEvaluator", reason: "ordinary_window" },
  { rows: [code], route: "LocalEvaluator", reason: "ordinary_window" }
])("routes to $route for $reason (%#)", ({ availability = "ready", reason, route, rows, set = {} }) =>
  Effect.gen(function* () {
    const model = Object.assign(new ScriptedBackend(), { availability: () => availability })
    const trace = yield* replay(rows, cloud(model), settings(set))
    expect(finals(trace)).toMatchObject([{ route, route_reason: reason }])
    expect(model.asked).toHaveLength(route === "CloudLlm" ? 1 : 0)
  })
)

it.effect.each([
  { text: "Sent a photo", unsure: true, attempts: ["LocalEvaluator escalated", "CloudLlm answered"] },
  { text: "Sent a photo", unsure: false, attempts: ["LocalEvaluator answered"] },
  { text: "hi", unsure: true, attempts: ["LocalEvaluator answered"] }
])("escalates only when unsure about a window with a label (%#)", ({ attempts, text, unsure }) =>
  Effect.gen(function* () {
    const trace = yield* replay(
      [note(text)],
      cloud(new ScriptedBackend()),
      local(new ScriptedBackend(Effect.succeed({ intents: [], unsure })))
    )
    expect(finals(trace)[0].attempts.map(({ backend, outcome }) => `${backend} ${outcome}`)).toEqual(attempts)
  })
)

it.effect("sends an app with a recent High-risk intent to the cloud, but not through the privacy ceiling", () =>
  Effect.gen(function* () {
    const model = new ScriptedBackend(
      answer(intent("KeepAlive", "pkg:chat", { app: "chat", risk_level: "High" })),
      answer()
    )
    const rows = [
      note(complex),
      Rows.foreground(T + minute, "chat"),
      Rows.notification(T + 2 * minute, "chat", ""),
      Rows.foreground(T + 2 * hour, "chat")
    ]
    const trace = yield* replay(rows, cloud(model))
    expect(finals(trace).map(({ route_reason }) => route_reason)).toEqual([
      "complex_label",
      "recent_high_risk",
      "text_unread",
      "simple_window"
    ])
  })
)

it.effect("shows the cloud nothing of an earlier window", () =>
  Effect.gen(function* () {
    const shown = []
    const model = {
      decide: (...args) =>
        Effect.as(
          Effect.sync(() => shown.push(args)),
          { intents: [] }
        )
    }
    yield* replay(
      [Rows.foreground(T - minute, "diary"), note(complex)],
      cloud(model),
      settings({ private_apps: ["diary"] })
    )
    expect(shown).toMatchObject([[{ window_id: "local-2" }, expect.any(Function)]])
    expect(JSON.stringify(shown)).not.toContain("diary")
  })
)
