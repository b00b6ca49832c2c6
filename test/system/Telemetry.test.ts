import { text } from "node:stream/consumers"
import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl, run, until } from "../processes.ts"
import { cloudAt, completion, good, key, serve, status } from "../servers.ts"
import { complex, envelope } from "../support.ts"

const marker = "Qz7marker"
const traceparent = `00-${"ab".repeat(16)}-${"cd".repeat(8)}-01`

/** Every personal field of every event, and of both rows around them. */
const personalRows = (now) => [
  {
    eventId: marker,
    windowTitle: marker,
    text: marker,
    className: marker,
    deviceContext: { timezone: marker },
    ...Rows.of("AppTransition", now, { package_name: "messenger", activity_class: marker, transition: "Foreground" })
  },
  Rows.notification(now, "messenger", `${complex} ${marker}`, {
    raw_title: marker,
    channel_id: marker,
    group_key: marker,
    category: marker
  }),
  Rows.of("NotificationInteraction", now, { package_name: "messenger", notification_key: marker, action: marker }),
  Rows.of("FileSystemAccess", now, {
    pid: 1,
    uid: 1,
    file_path: `/home/${marker}/${marker}.pdf`,
    access_type: "OpenRead"
  }),
  envelope(
    Rows.of("BinderTransaction", now, {
      source_pid: 1,
      source_uid: 1,
      target_service: marker,
      target_method: marker,
      is_oneway: true,
      payload_size: 1
    }),
    { source: marker, device_trace_id: `${marker}2` }
  ),
  Rows.system(now, { battery_pct: 5, location_type: marker }),
  Rows.foreground(now, `${marker} app`),
  { rawEvent: { [marker]: {} } }
]

const exercise = async (env) => {
  const user = home()
  const model = await serve((...call) =>
    (call[2] === 1 ? status(500, `${key} ${call[0].text}`) : completion(good))(...call)
  )
  const daemon = await user.start(["http"], cloudAt(model, { DIPECS_WINDOW_SECS: "0.2", ...env }))
  await daemon.call("/v1/events", { body: `${jsonl(personalRows(Date.now()))}{${marker}\n`, headers: { traceparent } })
  const final = await until(async () => (await daemon.call("/v1/traces")).body.records.find(({ events }) => events))
  const metrics = await text(await daemon.open("/metrics"))
  expect(await daemon.stop()).toBe(0)
  return { user, model, daemon, final, metrics }
}

it.each(["http/json", "http/protobuf"])(
  "exports spans, metrics and logs as %s, with nothing personal anywhere",
  async (protocol) => {
    const collector = await serve(status(200))
    const { daemon, final, metrics, model, user } = await exercise({
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_EXPORTER_OTLP_HEADERS: "x-team=blue",
      OTEL_SERVICE_NAME: "pocket"
    })
    const exported = collector.requests.map((request) => request.text).join()
    expect(
      new Set(collector.requests.map(({ headers, path }) => `${path} ${headers["x-team"]} ${headers["content-type"]}`))
    ).toEqual(
      new Set(
        ["traces", "metrics", "logs"].map(
          (signal) => `/v1/${signal} blue application/${protocol === "http/json" ? "json" : "x-protobuf"}`
        )
      )
    )
    expect(exported).toContain("pocket")
    expect(
      [exported, metrics, daemon.log, user.storedBytes(), ...model.requests.map((request) => request.text)].join()
    ).not.toMatch(new RegExp(`${marker}|${key}`, "i"))
    expect(exported + metrics).not.toContain("messenger")
    if (protocol !== "http/json") return

    const spans = collector.requests
      .filter(({ path }) => path === "/v1/traces")
      .flatMap((request) => JSON.parse(request.text).resourceSpans[0].scopeSpans[0].spans)
    expect(spans.filter(({ parentSpanId }) => !parentSpanId).every(({ name }) => name === "dipecs.firing")).toBe(true)
    const own = spans.filter(({ traceId }) => traceId === final.trace_id)
    const calls = own.filter(({ name }) => name === "chat tiny")
    expect(calls.map(({ status }) => status.code)).toEqual([2, 0])
    expect(calls[1].attributes).toContainEqual({ key: "gen_ai.usage.input_tokens", value: { intValue: 400 } })
    expect(own.find(({ parentSpanId }) => !parentSpanId).links).toMatchObject([{ traceId: "ab".repeat(16) }])
  }
)

it("serves metrics that promtool accepts, without any collector", async () => {
  const { final, metrics } = await exercise({})
  expect(final.trace_id).toBeUndefined()
  expect(run("promtool", ["check", "metrics"], { input: metrics })).toMatchObject({ status: 0, stdout: "", stderr: "" })
  for (const line of [
    "dipecs_events_total 6",
    'dipecs_drops_total{reason="invalid_json"} 1',
    'dipecs_fallbacks_total{backend="CloudLlm",cause="unavailable"} 1',
    'dipecs_cloud_tokens_total{type="input"} 400',
    'dipecs_breaker_state{backend="CloudLlm",state="closed"} 1',
    'dipecs_action_duration_seconds_count{type="ReleaseMemory"} 1'
  ])
    expect(metrics).toContain(line)
})

it.each([
  ["hangs", () => {}],
  ["drops its connections", (_, response) => response.destroy()]
])("decides and stops as ever when the collector %s", async (_, answer) => {
  const collector = await serve(answer)
  const { daemon, final } = await exercise({
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_BSP_SCHEDULE_DELAY: "50"
  })
  expect([final.route, collector.requests.length > 0]).toEqual(["CloudLlm", true])
  expect(daemon.log.match(/WARN (?!http line|local-1)/g)?.length ?? 0).toBeLessThanOrEqual(
    ["traces", "metrics", "logs"].length
  )
})

it("says once for each signal that the collector takes nothing", async () => {
  const collector = await serve(status(503))
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_BSP_SCHEDULE_DELAY: "50" }
  const { daemon } = await exercise(env)
  expect(daemon.log.match(/WARN Telemetry for \/v1\/traces is being dropped: .*HTTP 503/g)).toHaveLength(1)
})

it("obeys the sampler, and names a variable that it cannot use", async () => {
  const collector = await serve(status(200))
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url }
  expect((await exercise({ ...env, OTEL_TRACES_SAMPLER: "always_off" })).final.trace_id).toBeUndefined()
  expect(collector.requests.map(({ path }) => path)).not.toContain("/v1/traces")
  for (const [name, value, cause] of [
    ["OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", /grpc is not supported/],
    ["OTEL_EXPORTER_OTLP_ENDPOINT", "localhost:4318", /must be a URL/]
  ])
    expect(home().command(["run", "--source", "http"], { env: { ...env, [name]: value } })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(cause)
    })
})

it("reads variables as the specification does, and goes on without one that is invalid", async () => {
  const collector = await serve(status(200))
  const { daemon } = await exercise({
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "HTTP/JSON",
    OTEL_EXPORTER_OTLP_HEADERS: "a=b, Authorization = Basic%20aGk=",
    OTEL_RESOURCE_ATTRIBUTES: "peer.service.name=other,service.version=7",
    OTEL_SDK_DISABLED: "1",
    OTEL_TRACES_SAMPLER: "xray",
    OTEL_METRIC_EXPORT_INTERVAL: "0"
  })
  expect(daemon.log.match(/OTEL_\w+(?= is ignored)/g)).toHaveLength(3)
  const { headers, text: body } = collector.requests.find(({ path }) => path === "/v1/traces")
  expect(headers.authorization).toBe("Basic aGk=")
  expect(JSON.parse(body).resourceSpans[0].resource.attributes).toEqual(
    expect.arrayContaining([
      { key: "service.name", value: { stringValue: "dipecs" } },
      { key: "service.version", value: { stringValue: "7" } }
    ])
  )
})

it.each([429, 503])("waits as long as a collector's %i asks", async (code) => {
  const collector = await serve(status(code, "", { "retry-after": "2" }))
  const env = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: collector.url, OTEL_BSP_SCHEDULE_DELAY: "100" }
  const daemon = await home().start(["http"], env)
  await daemon.call("/v1/events", { body: jsonl([Rows.foreground(Date.now(), "mail")]) })
  const first = await until(() => collector.requests[0])
  const again = await until(() => collector.requests.slice(1).find((request) => request.text === first.text))
  expect(again.atMs - first.atMs).toBeGreaterThan(1900)
})
