// After an intended change: npx vitest run test/golden --update, and read the difference.
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { RecordingExecutor, Rows, ScriptedBackend } from "../../layers/testing.ts"
import { CloudLlm, Executor } from "../../src/index.ts"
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
  rules,
  settings,
  T,
  withoutLatency
} from "../support.ts"

const pin = (name, values) =>
  Effect.promise(() =>
    expect(
      withoutLatency(values)
        .map((value) => `${JSON.stringify(value)}\n`)
        .join("")
    ).toMatchFileSnapshot(`${name}.ndjson`)
  )

const everyVariant = [
  Rows.of("AppTransition", T, { package_name: "mail", activity_class: "Inbox", transition: "Foreground" }),
  Rows.notification(T + 1, "chat", "发来一个文件 plan.pdf", {
    raw_title: "Team",
    category: "msg",
    channel_id: "someone@example.org",
    has_picture: true
  }),
  Rows.of("NotificationInteraction", T + 2, { package_name: "chat", notification_key: "0|chat|7", action: "Tapped" }),
  Rows.screen(T + 3, "KeyguardHidden"),
  Rows.system(T + 4, { battery_pct: null, network: "Cellular" }),
  ...[
    Rows.of("ProcStateChange", T + 5, {
      pid: 7,
      uid: 10_007,
      package_name: "maps",
      vm_rss_kb: 9000,
      vm_swap_kb: 0,
      threads: 4,
      oom_score: -100,
      io_read_mb: 1,
      io_write_mb: 0,
      state: "Sleeping"
    }),
    Rows.of("FileSystemAccess", T + 6, {
      pid: 7,
      uid: 10_007,
      file_path: "/sdcard/DCIM/beach.jpg",
      access_type: "OpenRead"
    }),
    Rows.of("BinderTransaction", T + 7, {
      source_pid: 7,
      source_uid: 10_007,
      target_service: "activity",
      target_method: "bindService",
      is_oneway: true,
      payload_size: 64
    }),
    Rows.of("MemoryState", T + 8, { level: "Normal" })
  ].map((row) => envelope(row))
]

it.effect("the same raw events give the same sanitized events", () =>
  Effect.flatMap(replay(everyVariant), (trace) => pin("sanitized", finals(trace)[0].events))
)

it.effect("the same contexts give the same routes and intents", () =>
  Effect.gen(function* () {
    const routine = Array.from({ length: 12 }, (_, index) =>
      Rows.foreground(T + index * hour, ["mail", "maps", "docs"][index % 3])
    )
    const end = T + 12 * hour
    const rows = [
      ...routine,
      Rows.screen(end, "Interactive"),
      Rows.notification(end + minute, "chat", complex),
      Rows.system(end + 2 * minute, { battery_pct: 8, network: "Offline" })
    ]
    const trace = yield* replay(rows)
    yield* pin(
      "routes",
      trace.decisions.slice(-10).map(({ firing, forecast, intents, route, route_reason, window_id }) => ({
        window_id,
        firing,
        route,
        route_reason,
        forecast,
        intents
      }))
    )
  })
)

it.effect("the same intents give the same authorized actions and denials", () =>
  Effect.gen(function* () {
    const proposals = answer(
      intent("PreWarmProcess", "pkg:chat"),
      intent("PreWarmProcess", "pkg:chat"),
      intent("PrefetchFile", "https://example.org"),
      intent("ReleaseMemory", "pkg:mail", { urgency: "Deferred" }),
      intent("KeepAlive", "pkg:maps", { risk_level: "Medium" }),
      intent("KeepAlive", "pkg:chat", { risk_level: "High" }),
      intent("CallCapability", "cap:main.light.toggle")
    )
    const trace = yield* replay(everyVariant, cloud(new ScriptedBackend(proposals)), settings({ early_firings: false }))
    yield* pin("policy", finals(trace)[0].actions)
  })
)

const down = () => new ScriptedBackend(Effect.die("down"))
const refusing = cloud(new ScriptedBackend(Effect.fail(new CloudLlm.CloudLlmError({ reason: "unauthorized" }))))
const window = [Rows.notification(T, "chat", complex)]

it.effect.each([
  {
    name: "bad-rows",
    rows: ["{", envelope(window[0], { schema_version: "v0" }), ...window, { rawEvent: { Novel: {} } }],
    layers: []
  },
  { name: "cloud-off", rows: window, layers: [] },
  {
    name: "offline",
    rows: [Rows.system(T, { network: "Offline" }), Rows.notification(T, "chat", "hi")],
    layers: [refusing]
  },
  { name: "to-local", rows: window, layers: [refusing] },
  { name: "to-rules", rows: window, layers: [refusing, local(down())] },
  { name: "to-fallback", rows: window, layers: [refusing, local(down()), rules(down())] },
  {
    name: "breaker",
    rows: Array.from({ length: 6 }, (_, index) => Rows.notification(T + index * minute, "chat", complex)),
    layers: [refusing],
    last: 3
  },
  {
    name: "executor",
    rows: [Rows.system(T, { battery_pct: 5 })],
    layers: [
      new RecordingExecutor({ execute: () => Effect.fail(new Executor.ExecutorError({ reason: "no_effect" })) }).layer
    ]
  }
])("degrades the same way each time: $name", ({ last = 0, layers, name, rows }) =>
  Effect.flatMap(replay(rows, ...layers, settings({ early_firings: false })), (trace) =>
    pin(`degraded-${name}`, trace.records.slice(-last))
  )
)
