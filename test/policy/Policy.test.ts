import { expect, it } from "@effect/vitest"
import { Effect, Layer, Logger } from "effect"
import { RecordingExecutor, Rows, ScriptedBackend } from "../../layers/testing.ts"
import { Executor, Policy } from "../../src/index.ts"
import { AuthorizedAction } from "../../src/policy/Authorization.ts"
import {
  actions,
  answer,
  cloud,
  complex,
  fates,
  finals,
  intent,
  local,
  minute,
  replay,
  rules,
  second,
  settings,
  T
} from "../support.ts"

const history = ["com.android.launcher3", "mail", "maps"].map((app, index) =>
  Rows.foreground(T - 3 * minute + index * minute, app)
)
const silent = [local(new ScriptedBackend()), rules(new ScriptedBackend())]
const lowBattery = Rows.system(T, { battery_pct: 19 })
const pressure = Rows.of("MemoryState", T, { level: "Pressure" })
const medium = { risk_level: "Medium" }
const risky = (risk) => () => ({ can: "run", risk })

it.effect.each([
  { fate: "Completed", of: intent("PreWarmProcess", "pkg:mail", { confidence: 0.05 }) },
  { fate: "Completed", of: intent("KeepAlive", "pkg:chat") },
  { fate: "Completed", of: intent("PrefetchFile", "set:work"), set: { file_sets: { work: { paths: ["notes"] } } } },
  { fate: "Completed", of: intent("KeepAlive", "pkg:mail", medium), set: { policy: { max_auto_risk: "Medium" } } },
  {
    fate: "Completed",
    of: intent("PreWarmProcess", "pkg:mail"),
    rows: [Rows.system(T, { battery_pct: 5, is_charging: true })]
  },
  { fate: "Completed", of: intent("ReleaseMemory", "pkg:mail"), rows: [lowBattery, pressure] },
  { fate: "invalid_target", of: intent("PrefetchFile", "/etc/passwd") },
  { fate: "invalid_target", of: intent("PreWarmProcess", "pkg:mail; reboot") },
  { fate: "invalid_target", of: intent("ReleaseMemory", "set:work") },
  { fate: "invalid_target", of: intent("KeepAlive", null) },
  { fate: "risk_above_capability", of: intent("KeepAlive", "pkg:mail", { risk_level: "High" }) },
  { fate: "blocked_action", of: intent("KeepAlive", "pkg:mail"), set: { policy: { blocked_actions: ["KeepAlive"] } } },
  { fate: "unknown_target", of: intent("PreWarmProcess", "pkg:stranger") },
  { fate: "unknown_target", of: intent("PrefetchFile", "set:constructor") },
  { fate: "shell_app", of: intent("KeepAlive", "pkg:com.android.launcher3") },
  { fate: "shell_app", of: intent("KeepAlive", "pkg:mail"), set: { shell_apps: ["mail"] } },
  { fate: "unsupported", of: intent("KeepAlive", "pkg:mail"), support: () => ({ can: "nothing", why: "no cgroup" }) },
  { fate: "unsupported", of: intent("KeepAlive", "pkg:mail"), support: () => JSON.parse("{") },
  { fate: "low_confidence", of: intent("PreWarmProcess", "pkg:mail", { confidence: 0.04 }) },
  { fate: "low_confidence", of: intent("KeepAlive", "pkg:mail", { confidence: 0.29 }) },
  { fate: "protected_app", of: intent("ReleaseMemory", "pkg:mail"), set: { policy: { protected_apps: ["mail"] } } },
  { fate: "foreground_app", of: intent("ReleaseMemory", "pkg:maps") },
  { fate: "low_battery", of: intent("PreWarmProcess", "pkg:mail"), rows: [lowBattery] },
  { fate: "low_battery", of: intent("ReleaseMemory", "pkg:mail"), rows: [lowBattery] },
  { fate: "memory_pressure", of: intent("PreWarmProcess", "pkg:mail"), rows: [pressure] },
  { fate: "risk_too_high", of: intent("PreWarmProcess", "pkg:mail", medium) },
  { fate: "risk_too_high", of: intent("PreWarmProcess", "pkg:mail"), support: risky("Medium") },
  {
    fate: "suggestion_only",
    of: intent("KeepAlive", "pkg:mail"),
    support: risky("High"),
    set: { policy: { max_auto_risk: "Medium" } }
  },
  { fate: "approval_expired", of: intent("CallCapability", "cap:main.light.toggle"), support: risky("Medium") }
])("ends a cloud's proposal as $fate (%#)", ({ fate, of, rows = [], set = {}, support }) =>
  Effect.gen(function* () {
    const executor = new RecordingExecutor({ support })
    const layers = [cloud(new ScriptedBackend(answer(of))), ...silent, executor.layer, settings(set)]
    const trace = yield* replay([...history, ...rows, Rows.notification(T, "chat", complex)], ...layers)
    const action = finals(trace).at(-1).actions.at(-1)
    expect(action.denial_reason ?? action.state).toBe(fate)
    expect(executor.executed.some(({ action_id }) => action_id === action.action_id)).toBe(fate === "Completed")
  })
)

it.effect("holds each local backend to its capability level", () =>
  Effect.gen(function* () {
    const trace = yield* replay(
      [Rows.foreground(T, "mail")],
      local(
        new ScriptedBackend(answer(intent("KeepAlive", "self", medium), intent("CallCapability", "cap:main.light")))
      ),
      rules(new ScriptedBackend(answer(intent("PreWarmProcess", "pkg:mail"))))
    )
    expect(fates(trace)).toEqual(["risk_above_capability", "action_above_capability", "action_above_capability"])
  })
)

const apps = Array.from({ length: 40 }, (_, index) => `app${index}`)
const shown = apps.map((app) => Rows.of("AppTransition", T - minute, { package_name: app, transition: "Background" }))
const pings = (...offsets) => offsets.map((offset) => Rows.notification(T + offset, "chat", "hi"))
const keep = (some) => answer(...some.map((app) => intent("KeepAlive", `pkg:${app}`)))

it.effect("cools each action and target down for 30 minutes", () =>
  Effect.gen(function* () {
    const backend = new ScriptedBackend(keep(["app0"]), answer(), keep(["app0", "app1"]), keep(["app0"]), answer())
    const trace = yield* replay([...shown, ...pings(0, 30 * minute - 1, 30 * minute)], local(backend))
    expect(fates(trace)).toEqual(["Completed", "cooldown", "Completed", "Completed"])
  })
)

it.effect("allows five actions in a firing, the most urgent first, and NoOp besides", () =>
  Effect.gen(function* () {
    const intents = [
      intent("KeepAlive", "self", { urgency: "Deferred" }),
      intent("NoOp", null),
      ...apps.slice(0, 5).map((app) => intent("KeepAlive", `pkg:${app}`))
    ]
    const trace = yield* replay([...shown, ...pings(0)], local(new ScriptedBackend(answer(...intents), answer())))
    expect(fates(trace)).toEqual([...Array(6).fill("Completed"), "firing_limit"])
    expect(actions(trace).at(-1).target).toBe("self")
  })
)

it.effect("allows 30 actions a minute", () =>
  Effect.gen(function* () {
    const backend = {
      decide: ({ at_ms, trigger }) =>
        trigger
          ? keep(
              apps
                .slice(((at_ms - T) % minute) / 200)
                .slice(at_ms - T > minute ? 5 : 0)
                .slice(0, 5)
            )
          : answer()
    }
    const trace = yield* replay(
      [...shown, ...pings(...[0, 1, 2, 3, 4, 5, 6, 66].map((at) => at * second))],
      local(backend)
    )
    expect(fates(trace)).toEqual([
      ...Array(30).fill("Completed"),
      ...Array(5).fill("rate_limit"),
      ...Array(5).fill("Completed")
    ])
  })
)

it.effect("denies when the policy itself throws", () =>
  Effect.gen(function* () {
    const trace = yield* replay([lowBattery], Layer.succeed(Policy.Policy, { judge: () => JSON.parse("{") }))
    expect(fates(trace)).toEqual(["policy_error", "policy_error"])
    expect(trace.errors).toMatchObject([{ stage: "policy" }, { stage: "policy" }])
  })
)

it.effect("falls back to caution, loudly, on an invalid policy section", () =>
  Effect.gen(function* () {
    const logs = []
    const trace = yield* replay(
      [lowBattery, Rows.notification(T, "chat", complex)],
      cloud(new ScriptedBackend()),
      settings({ policy: { max_auto_risk: "High" } })
    ).pipe(Effect.provide(Logger.layer([Logger.map(Logger.formatSimple, (line) => logs.push(line))])))
    expect(finals(trace)[0].route_reason).toBe("cloud_disallowed")
    expect(new Set(fates(trace))).toEqual(new Set(["blocked_action"]))
    expect(logs.join()).toMatch(/ERROR.*max_auto_risk/)
  })
)

it.effect.each([{ window_secs: 0 }, { privat_apps: ["bank"] }, { timezone: "Mars/Olympus" }])(
  "stops on any other invalid setting (%#)",
  (set) =>
    Effect.map(Effect.flip(replay([], settings(set))), (error) => expect(error.message).toContain(Object.keys(set)[0]))
)

it.effect("lets nobody else make an authorized action, or pass a copy for one", () =>
  Effect.gen(function* () {
    const recorder = new RecordingExecutor()
    yield* replay([lowBattery], recorder.layer)
    const [real] = recorder.executed
    expect(() => new AuthorizedAction(Symbol("dipecs/Authorization"), "local", real)).toThrow("Only the policy")
    expect(() => Object.assign(real, { target: "pkg:bank" })).toThrow("read only")
    const executor = Executor.make({ support: risky("Low"), execute: () => Effect.void })
    const fate = (action) => Effect.map(Effect.exit(executor.execute(action)), ({ _tag }) => _tag)
    expect(yield* Effect.forEach([real, { ...real }, Object.create(real)], fate)).toEqual([
      "Success",
      "Failure",
      "Failure"
    ])
  })
)
