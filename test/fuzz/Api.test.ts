// Mangled requests to every endpoint of a real daemon. FUZZ_ROUNDS and FUZZ_SEED make a longer or another run.
import { once } from "node:events"
import { connect } from "node:net"
import { expect, it } from "vitest"
import { seeded } from "../../bench/Person.ts"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl } from "../processes.ts"

const random = seeded(Number(process.env.FUZZ_SEED ?? 1))
const pick = (items) => items[Math.floor(random() * items.length)]
const some = (make, most) => Array.from({ length: Math.floor(random() * (most + 1)) }, make)

const secret = "Zoe's secret"
const numbers = [0, 1, -1, 1.5, 1000, 2 ** 31, 2 ** 53 - 1, 1e21, 1e308, Date.now()]
const words = [
  "",
  "local",
  "mail",
  "sent",
  "decision",
  "true",
  "\0",
  "a\0-1",
  "%",
  "'",
  "é😀",
  "__proto__",
  "x".repeat(300)
]
const scalar = () =>
  pick([() => pick(numbers), () => pick(words), () => `local-${pick(numbers)}`, () => pick([null, true, secret])])()

/** Changes a value somewhere inside. */
const mangled = (value) => {
  if (typeof value !== "object" || value === null || random() < 0.1)
    return pick([scalar, scalar, () => [value], () => ({})])()
  const key = pick(Object.keys(value))
  return Object.assign(structuredClone(value), { [key]: mangled(value[key]) })
}

const garbled = (text) => {
  const bytes = Buffer.from(text)
  bytes[Math.floor(random() * bytes.length)] = random() * 256
  return bytes.subarray(0, pick([bytes.length, random() * bytes.length]))
}

const row = () => ({ eventId: `${random()}`, ...Rows.notification(Date.now(), "chat", secret) })
const event = { kind: "Screen", state: "Interactive", timestamp_ms: 1000, source_tier: "PublicApi" }
const payloads = {
  "/v1/events": () => ({ events: [row(), row()] }),
  "/v1/forget": () => ({ app: "mail", device: "local", since_ms: 1, until_ms: 2 ** 40 }),
  "/v1/history": () => ({ arrivals: [{ device_id: "local", row_digest: null, utc_offset_min: 0, event }] }),
  "/v1/calls": () => ({ action: pick(["aci.list", "aci.result", "main.none"]), params: { limit: 1 } }),
  "/v1/providers": () => ({ manifest: "none.json" }),
  "/v1/tokens": () => ({ name: "reader", scopes: ["read"] }),
  "/v1/private-apps": () => ({ app: "mail", is_private: true }),
  "/v1/approvals/{id}": () => ({ approved: true, asked_ms: 1 })
}
const sound = { device: "local", span_ms: 60_000, days: 7, fate: "sent" }

const headers = ["authorization", "content-type", "content-encoding", "traceparent", "origin", "dipecs-code", "cookie"]
const values = [
  "Bearer",
  "Bearer ",
  "bearer x",
  "Basic eDp5",
  "application/json",
  "text/plain",
  "gzip",
  "00-0-0-01",
  "é"
]

const requestTo = (path, method, { parameters = [] }) => {
  const query = parameters
    .filter((each) => each.in === "query" && (each.required || random() < 0.3))
    .map(({ name }) => [name, (random() < 0.7 && sound[name]) || scalar()])
  const payload = pick([mangled, mangled, (same) => same])(payloads[path]?.() ?? {})
  const text = path === "/v1/events" && random() < 0.5 ? jsonl(some(() => mangled(row()), 4)) : JSON.stringify(payload)
  return [
    `${path.replace(/\{\w+\}/, () => pick([encodeURIComponent(scalar()), "%ff", "a"]))}?${new URLSearchParams(query)}`,
    {
      method,
      body: ["post", "put"].includes(method) ? pick([text, text, text, garbled(text)]) : undefined,
      headers: Object.fromEntries(random() < 0.2 ? some(() => [pick(headers), pick(values)], 2) : [])
    }
  ]
}

it("answers whatever it is sent with no fault of its own, and keeps no text", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  const endpoints = Object.entries((await daemon.call("/openapi.json")).body.paths)
    .filter(([path]) => !["/v1/decisions", "/metrics", "/openapi.json"].includes(path))
    .flatMap(([path, methods]) => Object.entries(methods).map((each) => [path, ...each]))
  const faults = []
  for (let round = 0; round < Number(process.env.FUZZ_ROUNDS ?? 600); round++) {
    const [path, call] = requestTo(...(round % 4 === 0 ? endpoints[0] : pick(endpoints)))
    const { body, status } = await daemon.call(path, call).catch((error) => ({ status: 599, body: `${error}` }))
    const isMute = status >= 400 && status !== 404 && !body?.message
    const quotesRow = path.startsWith("/v1/events") && JSON.stringify(body).includes(secret)
    if (status >= 500 || isMute || quotesRow)
      faults.push(`${call.method} ${path} ${call.body}: ${status} ${JSON.stringify(body)}`)
    if (round % 20 > 0) continue
    const head = `POST /v1/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${daemon.token}\r\nContent-Length: 9\r\n\r\n`
    const socket = connect(Number(new URL(daemon.url).port), "127.0.0.1").on("error", () => {})
    await once(socket.end(garbled(head + secret)).resume(), "close").catch(() => {})
  }
  expect(faults.slice(0, 20)).toEqual([])
  expect(await daemon.stop()).toBe(0)
  expect(daemon.log).not.toContain("ERROR")
  expect(user.storedBytes() + daemon.log).not.toContain(secret)
})
