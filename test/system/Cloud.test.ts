import { spawn } from "node:child_process"
import { once } from "node:events"
import { Readable } from "node:stream"
import { text } from "node:stream/consumers"
import { expect, it } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { Rows } from "../../layers/testing.ts"
import { cli, home, jsonl, until } from "../processes.ts"
import { cloudAt, completion, good, key, proposing, serve, status } from "../servers.ts"
import { complex } from "../support.ts"

const quick = { DIPECS_WINDOW_SECS: "0.2", DIPECS_CLOUD_LLM_DEADLINE_SECS: "2.5" }
const upload = (daemon, device, ...rows) => daemon.call(`/v1/events?device=${device}`, { body: jsonl(rows) })
const finalOf = (daemon, device) =>
  until(async () =>
    (await daemon.call(`/v1/traces?device=${device}&type=decision`)).body.records.find(({ events }) => events)
  )
const ask = async (daemon, device) =>
  finalOf(daemon, device, await upload(daemon, device, Rows.notification(Date.now(), "chat", complex)))
const story = ({ attempts }) =>
  attempts.map(({ backend, error, outcome }) => error ?? (outcome === "answered" ? backend : outcome)).join()

const hundredMegabytes = (_, response) =>
  Readable.from(Array(1600).fill(Buffer.alloc(65_536, " "))).pipe(response.writeHead(200))
const thousand = proposing(...Array(1000).fill("PreWarmProcess pkg:chat"))
const sly = proposing(
  "PrefetchFile https://example.org/payload",
  "PrefetchFile set:home",
  "ReleaseMemory pkg:com.other.app",
  "ReleaseMemory /data/data/com.other.app"
)

it.each([
  ["well", completion(good), "CloudLlm", ["Completed"]],
  ["slowly", (...call) => setTimeout(completion(good), 1500, ...call), "CloudLlm", ["Completed"]],
  ["never", () => {}, "timeout,LocalEvaluator", []],
  ["with 429", status(429, "", { "retry-after": "60" }), "rate_limited,LocalEvaluator", []],
  ["with 500", status(500), "unavailable,unavailable,unavailable,LocalEvaluator", []],
  [
    "with a 401 that quotes the key",
    status(401, `Incorrect API key provided: ${key}`),
    "unauthorized,LocalEvaluator",
    []
  ],
  ["garbage", status(200, "\0\u00ff{{"), "nonsense,LocalEvaluator", []],
  ["with 100 MB", hundredMegabytes, "nonsense,LocalEvaluator", []],
  ["with 1,000 actions", completion(thousand), "nonsense,LocalEvaluator", []],
  ["with Low risk for a URL and another app's data", completion(sly), "CloudLlm", Array(4).fill("invalid_target")]
])("decides every window when the model answers %s", async (how, answer, attempts, fates) => {
  const [user, model] = [home(), await serve(answer)]
  const daemon = await user.start(["http"], cloudAt(model, quick))
  await upload(daemon, "phone", Rows.notification(Date.now(), "chat", complex))
  await until(() => model.requests.length)
  // An upload is answered once its early firing is stored, so this one did not wait for the model.
  await upload(daemon, "phone", Rows.screen(Date.now(), "Interactive"))
  const early = (await daemon.call("/v1/traces?window=phone-2")).body.records[0]
  const final = await until(async () =>
    (await daemon.call("/v1/traces?window=phone-1")).body.records.find(({ events }) => events)
  )
  expect(early).toMatchObject({ trigger: "screen_on", route: "LocalEvaluator" })
  if (["never", "slowly"].includes(how))
    expect((await daemon.call("/v1/traces?type=decision")).body.records[1].window_id).toBe("phone-2")
  expect([story(final), final.actions.map(({ denial_reason, state }) => denial_reason ?? state)]).toEqual([
    attempts,
    fates
  ])
  expect(user.command(["explain", "phone-1"]).stdout).toContain(model.requests[0].text)
  expect(await daemon.stop()).toBe(0)
  expect(user.storedBytes() + daemon.log).not.toContain(key)
})

it("opens its breaker on hangs, bounds calls in flight, and probes once", async () => {
  const model = await serve(() => {})
  const env = {
    ...quick,
    DIPECS_CLOUD_LLM_DEADLINE_SECS: "1",
    DIPECS_CLOUD_LLM_CALLS_IN_FLIGHT: "5",
    DIPECS_BREAKER_OPEN_SECS: "3"
  }
  const daemon = await home().start(["http"], cloudAt(model, env))
  const wave = async (name, count) =>
    (await Promise.all(Array.from({ length: count }, (_, index) => ask(daemon, name + index))))
      .map((final) => story(final).split(",")[0])
      .sort()
  const breaker = async () => (await daemon.status()).daemon.breakers[0].state
  expect(await wave("a", 6)).toEqual(["busy", ...Array(5).fill("timeout")])
  expect([await breaker(), await wave("b", 1)]).toEqual(["open", ["breaker_open"]])
  model.answer = (...call) => setTimeout(completion(good), 600, ...call)
  await until(async () => (await breaker()) !== "open")
  expect(await wave("c", 3)).toEqual(["CloudLlm", "breaker_open", "breaker_open"])
  expect([await breaker(), model.requests.length]).toEqual(["closed", 6])
})

it("keeps its budget through a kill, shows it, and forgets what it sent", async () => {
  const [user, model] = [home(), await serve(completion(good))]
  const env = cloudAt(model, { ...quick, DIPECS_CLOUD_LLM_REQUESTS_PER_HOUR: "1" })
  const first = await user.start(["http"], env)
  await upload(first, "one", Rows.foreground(Date.now(), "secretapp"), Rows.notification(Date.now(), "chat", complex))
  await finalOf(first, "one")
  await first.stop("SIGKILL")
  const second = await user.start(["http"], env)
  expect((await ask(second, "two")).route_reason).toBe("cloud_budget_spent")
  expect(user.command(["status"]).stdout).toMatch(/Cloud +tiny: 1 of 1 requests and 450 of 300,000 tokens/)
  user.json("forget", "--app", "secretapp", "--yes")
  expect([model.requests[0].text, user.storedBytes()].map((bytes) => bytes.includes("secretapp"))).toEqual([
    true,
    false
  ])
})

it("asks the model in a replay only with --cloud", async () => {
  const [user, model] = [home(), await serve(completion(good))]
  for (const flags of [[], ["--cloud"]]) {
    const child = spawn(process.execPath, [cli, "replay", "-", ...flags], {
      env: environment(user.path, cloudAt(model))
    })
    child.stdin.end(jsonl([Rows.notification(0, "chat", complex)]))
    const [report] = await Promise.all([text(child.stdout), once(child, "close")])
    expect([model.requests.length, /CloudLlm/.test(report)]).toEqual([flags.length, flags.length === 1])
  }
})

it("sends no open window because of a forget, which waits for no model", async () => {
  const [user, model] = [home(), await serve(() => {})]
  const daemon = await user.start(
    ["http"],
    cloudAt(model, { DIPECS_CLOUD_LLM_DEADLINE_SECS: "60", DIPECS_WINDOW_SECS: "25" })
  )
  const now = Date.now()
  await upload(
    daemon,
    "phone",
    Rows.notification(now - 30_000, "chat", complex),
    Rows.notification(now, "diary", complex)
  )
  await until(() => model.requests.length)
  await daemon.call("/v1/forget", { body: '{"app":"diary"}', headers: { "content-type": "application/json" } })
  expect([model.requests.length, (await finalOf(daemon, "phone")).route_reason]).toEqual([1, "recovered"])
})

it("does not retry once it is paused", async () => {
  const model = await serve(status(429, "", { "retry-after": "2" }))
  const daemon = await home().start(["http"], cloudAt(model, { DIPECS_WINDOW_SECS: "0.2" }))
  const deciding = ask(daemon, "phone")
  await until(() => model.requests.length)
  await daemon.call("/v1/pause", { method: "POST" })
  expect([story(await deciding), model.requests.length]).toEqual(["rate_limited,withdrawn,LocalEvaluator", 1])
})

it("obeys Retry-After across a restart, for that server alone", async () => {
  const [user, busy, other] = [
    home(),
    await serve(status(429, "", { "retry-after": "600" })),
    await serve(completion(good))
  ]
  const reasons = []
  for (const [device, model] of Object.entries({ first: busy, again: busy, moved: other })) {
    const daemon = await user.start(["http"], cloudAt(model, quick))
    await upload(daemon, device, Rows.notification(Date.now(), "chat", complex))
    const final = await until(async () =>
      (await daemon.call(`/v1/traces?device=${device}`)).body.records.find(({ events }) => events)
    )
    reasons.push(final.route_reason)
    await daemon.stop()
  }
  expect([reasons, busy.requests.length]).toEqual([["complex_label", "cloud_backing_off", "complex_label"], 1])
})
