import { expect, it } from "@effect/vitest"
import { Effect, Layer, Logger } from "effect"
import { FetchHttpClient } from "effect/http"
import * as Cloud from "../../layers/cloud.ts"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl } from "../processes.ts"
import { completion, good, key, proposing, serve, status } from "../servers.ts"
import { complex, fates, finals, minute, replay, settings, T } from "../support.ts"

const windows = (count) =>
  Array.from({ length: count }, (_, index) => Rows.notification(T + index * minute, "chat", complex))

const ask = async (answer, rows = windows(1), more = {}, others = {}) => {
  const server = await serve(answer)
  const logs = []
  const configured = settings({
    cloud_llm: { endpoint: `${server.url}/v1`, model: "tiny", api_key: key, ...more },
    ...others
  })
  const cloud = Cloud.layer.pipe(Layer.provideMerge(configured), Layer.provide(FetchHttpClient.layer))
  const logger = Logger.layer([Logger.map(Logger.formatSimple, (line) => logs.push(line))])
  const trace = await Effect.runPromise(Effect.provide(replay(rows, cloud), logger))
  expect(JSON.stringify([trace.records, logs])).not.toContain(key)
  const told = finals(trace).map(({ attempts, route_reason }) =>
    attempts[0].backend === "CloudLlm"
      ? attempts
          .filter(({ backend }) => backend === "CloudLlm")
          .map(({ error, outcome }) => error ?? outcome)
          .join()
      : route_reason
  )
  return { trace, logs, told, requests: server.requests, bodies: server.requests.map(({ text }) => JSON.parse(text)) }
}

it("sends one window and no id, time or tracing header, and keeps what it sent", async () => {
  const { bodies, requests, trace } = await ask(completion(good), [
    Rows.foreground(T - minute, "earlier"),
    ...windows(1)
  ])
  expect(requests).toMatchObject([{ path: "/v1/chat/completions", headers: { authorization: `Bearer ${key}` } }])
  expect(Object.keys(requests[0].headers).join()).not.toMatch(/traceparent|b3/)
  expect(requests[0].text).not.toMatch(/earlier|local-|\d{12}|plan\.pdf/)
  const { schema, strict } = bodies[0].response_format.json_schema
  expect([strict, schema.additionalProperties, schema.properties.intents.items.additionalProperties]).toEqual([
    true,
    false,
    false
  ])
  expect(finals(trace)[1]).toMatchObject({
    route: "CloudLlm",
    attempts: [{ call: { request: requests[0].text, input_tokens: 400 } }],
    actions: [{ state: "Completed" }]
  })
})

it("keeps a request under 16 KB, with the labelled notification in it", async () => {
  const noise = Array.from({ length: 4000 }, (_, index) => Rows.foreground(T + 1, `a${"x".repeat(240)}${index}`))
  const { requests } = await ask(completion(good), [...windows(1), ...noise], {
    extra_body: JSON.stringify({ note: "é".repeat(1900) })
  })
  expect(Buffer.byteLength(requests[0].text)).toBeLessThanOrEqual(16_000)
  expect(requests[0].text).toContain("FileMention")
})

it("keeps to 16 KB with the longest settings too", async () => {
  const opened = Array.from({ length: 16 }, (_, index) => [`main.a${index}`, { when: "灯".repeat(300) }])
  const { requests } = await ask(completion(good), windows(1), { capabilities: Object.fromEntries(opened) })
  expect(Buffer.byteLength(requests[0].text)).toBeLessThanOrEqual(16_000)
  expect(requests[0].text).toContain("FileMention")
})

it("drops an invalid intent, and keeps the others", async () => {
  const [intent] = JSON.parse(good).intents
  const intents = [null, { ...intent, confidence: 90 }, { ...intent, intent_type: "Dance" }, intent]
  expect(fates((await ask(completion(JSON.stringify({ intents })))).trace)).toEqual(["Completed"])
})

it("takes Qwen's limit of tokens a minute for a rate, and not for a lack of credit", async () => {
  const body = '{"error":{"code":"insufficient_quota","message":"See https://example.org/error-code#token-limit"}}'
  const { told } = await ask((...call) => (call[2] === 1 ? status(429, body) : completion(good))(...call))
  expect(told).toEqual(["rate_limited,answered"])
})

it("sends no window with a code or a private app, then or later", async () => {
  const rows = [
    Rows.notification(T - 2 * minute, "bank", `${complex}. Your verification code is 480913`),
    Rows.notification(T - minute, "diary", complex),
    ...windows(1)
  ]
  const { requests, told } = await ask(completion(good), rows, {}, { private_apps: ["diary"] })
  expect(told).toEqual(["sensitive_label", "private_app", "answered"])
  expect(requests.map(({ text }) => text).join()).not.toMatch(/bank|diary/)
})

it.each([
  ["in a fence", completion(`Here you are:\n\`\`\`json\n${good}\n\`\`\`\nAnything {else}?`), "answered"],
  ["after reasoning", completion(`<think>Perhaps {"intents": 3}?</think>\n${good}`), "answered"],
  ["after prose with braces", completion(`Given {events}, I say ${good}`), "answered"],
  ["before prose with a brace", completion(`${good} Use {this} well }`), "answered"],
  ["that is a draft in unclosed reasoning", completion(`<think>${good}`), "nonsense"],
  ["in parts", completion([{ type: "text", text: good }]), "answered"],
  ["with no intent", completion('{"intents": []}'), "answered"],
  ["with no valid intent", completion('{"intents": [{}]}'), "nonsense"],
  [
    "with odd usage",
    status(200, JSON.stringify({ choices: [{ message: { content: good } }], usage: { prompt_tokens: -1 } })),
    "answered"
  ],
  [
    "of 512 KiB",
    status(200, JSON.stringify({ choices: [{ message: { content: good } }] }).padEnd(2 ** 19)),
    "answered"
  ],
  [
    "of a byte more",
    status(200, JSON.stringify({ choices: [{ message: { content: good } }] }).padEnd(2 ** 19 + 1)),
    "nonsense"
  ],
  ["that is empty", completion(""), "nonsense"],
  ["that is a page", status(200, "<html>"), "nonsense"],
  ["that is cut off", completion(good.slice(0, 40), { finish_reason: "length" }), "truncated"],
  ["that is a refusal", completion(null, { message: { refusal: key } }), "declined"],
  ["that is a redirect", status(307, "", { location: "/elsewhere" }), "rejected"],
  ["that is 404", status(404, key), "rejected"],
  ["that is 500", status(500, key), "unavailable,unavailable,unavailable"],
  ["that is dropped", (_, response) => response.destroy(), "connection_lost,connection_lost,connection_lost"]
])("reads an answer %s", async (_, answer, told) => {
  const asked = await ask(answer)
  expect([asked.told, asked.requests.length]).toEqual([[told], told.split(",").length])
})

it("lets no free text through, nor the key as a target", async () => {
  const said = JSON.parse(
    proposing(`PreWarmProcess pkg:${key}`, "PrefetchFile https://example.org/x", "ReleaseMemory pkg:other")
  )
  Object.assign(said.intents[0], { app: "Prose", reason: "some_prose" })
  const { trace } = await ask(completion(JSON.stringify(said)))
  expect(fates(trace)).toEqual(["invalid_target", "invalid_target", "invalid_target"])
  expect(JSON.stringify(finals(trace)[0].intents)).not.toMatch(/prose/i)
})

it.each([
  [
    "has no schema mode",
    (body) => body.response_format?.type === "json_schema" && "This response_format type is unavailable now"
  ],
  ["has no JSON mode either", (body) => body.response_format && "response_format is not supported"],
  ["wants max_completion_tokens", (body) => body.max_tokens && "Use 'max_completion_tokens' instead."],
  ["wants thinking off", (body) => body.enable_thinking !== false && "parameter.enable_thinking must be set to false"]
])("learns once that a server %s", async (_, objection) => {
  const { told } = await ask((request, response) => {
    const message = objection(JSON.parse(request.text))
    return (message ? status(400, JSON.stringify({ error: { message } })) : completion(good))(request, response)
  }, windows(2))
  expect(told).toEqual([expect.stringMatching(/^(other_dialect,)+answered$/), "answered"])
})

it.each([
  ["a bad key", status(401, `Incorrect API key: ${key}`), ["unauthorized", "cloud_refused"], 1],
  ["a bad key told with 400", status(400, "API key not valid"), ["unauthorized", "cloud_refused"], 1],
  [
    "a 429 whose body is cut off",
    (_, response) =>
      response
        .writeHead(429, { "retry-after": "600", "content-length": "99" })
        .write("x", () => setTimeout(() => response.destroy(), 50)),
    ["rate_limited", "cloud_backing_off"],
    0
  ],
  ["no credit", status(429, '{"error":{"code":"insufficient_quota"}}'), ["out_of_credit", "cloud_refused"], 1],
  ["a long Retry-After", status(429, "", { "retry-after": "120" }), ["rate_limited", "cloud_backing_off"], 0],
  [
    "a date on a 503",
    status(503, "", { "retry-after": new Date(Date.now() + 600_000).toUTCString() }),
    ["unavailable", "cloud_backing_off"],
    0
  ]
])("asks no more after %s", async (_, answer, expected, complaints) => {
  const { logs, requests, told } = await ask(answer, windows(2))
  expect([told, requests.length, logs.length]).toEqual([expected, 1, complaints])
})

it("keeps to the schema after a refusal that another form did not cure", async () => {
  const { bodies } = await ask(
    (...call) => (call[2] <= 2 ? status(400, "data_inspection_failed") : completion(good))(...call),
    windows(2)
  )
  expect(bodies.map(({ response_format }) => response_format.type)).toEqual([
    "json_schema",
    "json_object",
    "json_schema"
  ])
})

it("spends no tokens on lost connections", async () => {
  const { told } = await ask((...call) => (call[2] <= 3 ? call[1].destroy() : completion(good)(...call)), windows(2), {
    tokens_per_hour: 6000
  })
  expect(told[1]).toBe("answered")
})

it("waits out a short Retry-After", async () => {
  const { requests, told } = await ask((...call) =>
    (call[2] === 1 ? status(429, "", { "retry-after": "1" }) : completion(good))(...call)
  )
  expect(told).toEqual(["rate_limited,answered"])
  expect(requests[1].atMs - requests[0].atMs).toBeGreaterThanOrEqual(990)
})

it.each([{ requests_per_hour: 2 }, { tokens_per_hour: 1900, max_output_tokens: 100 }])(
  "stops at its budget %j",
  async (budget) => {
    expect((await ask(completion(good), windows(3), budget)).told).toEqual([
      "answered",
      "answered",
      "cloud_budget_spent"
    ])
  }
)

it.each([
  [{ ENDPOINT: "http://models.invalid/v1", MODEL: "m" }, /allow_plain_http/],
  [{ ENDPOINT: "http://127.0.0.1.invalid/v1", MODEL: "m" }, /allow_plain_http/],
  [{ ENDPOINT: "https://me:hush@models.invalid/v1", MODEL: "m" }, /^(?!.*hush).*without a user/],
  [{ ENDPOINT: "https://models.invalid/v1" }, /needs a model/]
])("refuses the settings %j", (given, cause) => {
  const env = Object.fromEntries(Object.entries(given).map(([name, value]) => [`DIPECS_CLOUD_LLM_${name}`, value]))
  expect(home().command(["config", "check"], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(cause)
  })
})

it("refuses --cloud without a model", () => {
  const user = home()
  expect(user.command(["replay", "-", "--cloud"], { input: jsonl(windows(1)) }).stderr).toContain(
    "--cloud needs a model"
  )
})
