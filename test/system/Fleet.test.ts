// Nodes as real processes, on a real PostgreSQL.
import { groupBy } from "effect/Array"
import { once } from "node:events"
import { writeFileSync } from "node:fs"
import { connect } from "node:net"
import { setTimeout } from "node:timers/promises"
import * as tls from "node:tls"
import { expect, it, onTestFinished } from "vitest"
import { client, freePort, Postgres, rows } from "../../bench/Postgres.ts"
import { text } from "../../layers/host/Proc.ts"
import { Rows } from "../../layers/testing.ts"
import { eventsIn, home, jsonl, parseLines, until } from "../processes.ts"
import { cloudAt, completion, good, serve, status } from "../servers.ts"
import { complex, envelope, minute } from "../support.ts"

const fleet = async (settings = {}) => {
  const database = new Postgres(await freePort())
  onTestFinished(() => database.stop())
  const env = { DIPECS_DATABASE_URL: database.url, ...settings }
  const join = async () => {
    const [user, address] = [home(), `127.0.0.1:${await freePort()}`]
    return Object.assign(await user.start(["http"], { ...env, DIPECS_CLUSTER: address }), { user, address })
  }
  const stored = (query) => rows(database.url, query)
  const shared = (count) => until(() => database.sharers() === count)
  const trace = () => parseLines(home().command(["traces", "--json"], { env }).stdout)
  return { database, env, join, shared, stored, trace }
}

const api = async (node, path, body, method) =>
  (
    await node.call(path, {
      method,
      body: body && JSON.stringify(body),
      headers: { "content-type": "application/json" }
    })
  ).body

const [startMs, stepMs] = [Date.now() - 45 * minute, 15_000]
const apps = ["mail", "maps", "news"]
const routine = (from, count) =>
  Array.from({ length: count }, (_, index) =>
    Rows.foreground(startMs + (from + index) * stepMs, apps.at((from + index) % 3))
  )

it("loses and repeats nothing while nodes die, freeze and join, and the database restarts", async () => {
  const { database, join, shared, stored, trace } = await fleet({ DIPECS_POLICY_STALE_SECS: "3600" })
  const nodes = await Promise.all([join(), join(), join()])
  const [killed, frozen] = nodes
  await shared(3)

  const over = new AbortController()
  const phones = Array.from({ length: 200 }, (_, index) => ({ id: `phone${index}`, sent: 0, servedMs: 0 }))
  const uploading = Promise.all(
    phones.map(async (phone, turn) => {
      while (!over.signal.aborted) {
        const body = jsonl(routine(phone.sent, 3))
        for (let status; status !== 200;) {
          const [node, askedMs] = [nodes[turn++ % nodes.length], Date.now()]
          const answer = node.call(`/v1/events?device=${phone.id}`, { body }).catch(() => {})
          status = (await Promise.race([answer, setTimeout(3000)]))?.status
          if (status === 200) phone.servedMs = askedMs
          await setTimeout(status === 200 ? 700 : 100)
        }
        phone.sent += 3
      }
    })
  )
  const allServed = (limitMs) => {
    const sinceMs = Date.now()
    return until(() => phones.every(({ servedMs }) => servedMs > sinceMs), limitMs)
  }

  await until(() => phones.every(({ sent }) => sent >= 12), 60_000)
  await killed.stop("SIGKILL")
  await allServed(20_000)
  frozen.child.kill("SIGSTOP")
  await allServed(40_000)
  frozen.child.kill("SIGCONT")
  await allServed(40_000)
  nodes.push(await join())
  await allServed(40_000)
  database.restart()
  await allServed(40_000)
  over.abort()
  await uploading
  await until(() => stored("SELECT 1 FROM devices WHERE due_ms IS NOT NULL").length === 0, 60_000)

  const records = trace()
  const byDevice = groupBy(records, ({ device_id }) => device_id)
  for (const { id, sent } of phones) {
    const times = eventsIn(byDevice[id]).map(({ timestamp_ms }) => (timestamp_ms - startMs) / stepMs)
    expect(
      times.toSorted((a, b) => a - b),
      id
    ).toEqual(Array.from({ length: sent }, (_, index) => index))
    expect(byDevice[id].findLast(({ forecast }) => forecast).forecast[0].app).toBe(apps[sent % 3])
  }
  const actions = records.flatMap(({ actions = [] }) => actions.map(({ action_id }) => action_id))
  expect([actions.length > 0, new Set(actions).size]).toEqual([true, actions.length])

  // What a device learned on every node that it has been on is what one replay learns.
  const forecasts = (all) => all.filter(({ firing }) => firing === "early").map(({ forecast }) => forecast)
  for (const { id, sent } of phones.slice(0, 10)) {
    const replayed = parseLines(home().command(["replay", "-", "-o", "-"], { input: jsonl(routine(0, sent)) }).stdout)
    expect(forecasts(byDevice[id]).at(-1)).toEqual(forecasts(replayed).at(-1))
  }
  expect(await Promise.all(nodes.slice(1).map((node) => node.stop()))).toEqual([0, 0, 0])
})

it("is one whole from any node, and hands over when a node drains", async () => {
  const config = home().at("config.toml")
  writeFileSync(config, '[aci.commands."main.text.say"]\ndescription = "Says hi."\ncommand = "echo"\nargs = ["hi"]')
  const { database, join, shared, trace } = await fleet({
    DIPECS_CONFIG: config,
    DIPECS_WINDOW_SECS: "0.3",
    DIPECS_IDLE_DEVICE_SECS: "2"
  })
  const [a, b] = await Promise.all([join(), join()])
  await shared(2)
  const heard = new Set()
  await b.listen(({ device_id }) => heard.add(device_id))
  const ids = Array.from({ length: 20 }, (_, index) => `phone${index}`)
  const own = [Rows.notification(startMs - minute, "org.diary", "Zoë wrote"), ...routine(0, 6)]
  const body = jsonl(ids.flatMap((device_id) => own.map((row) => envelope(row, { device_id }))))
  expect((await a.call("/v1/events", { body })).body.accepted).toBe(140)
  expect((await b.call("/v1/events", { body })).body).toMatchObject({ accepted: 0, repeated: 140 })
  await until(() => heard.size === 20)
  expect(a.user.command(["status"]).stdout).toContain(b.address)
  expect((await api(b, "/v1/devices")).devices).toHaveLength(20)
  await until(async () => (await a.status()).nodes.every(({ devices }) => devices === 0))

  expect(await api(b, "/v1/forget", { app: "org.diary" })).toEqual({ events: 20, devices: 20 })
  expect(await api(a, "/v1/forget", { device: "phone0" })).toEqual({ events: 6, devices: 1 })
  expect(client("pg_dump", database.url)).not.toMatch(/Zoë|diary|phone0/)

  const tokens = await Promise.all(ids.slice(0, 8).map((name) => api(a, "/v1/tokens", { name, scopes: ["call"] })))
  const callAs = async ({ secret }, node, payload) =>
    (
      await node.call("/v1/calls", {
        body: JSON.stringify(payload),
        headers: { authorization: `Bearer ${secret}`, "content-type": "application/json" }
      })
    ).body
  const waiting = await Promise.all(tokens.map((token) => callAs(token, b, { action: "main.text.say" })))
  expect(await api(a, "/v1/approvals")).toHaveLength(8)
  expect(await a.stop()).toBe(0)
  for (const [index, { error }] of waiting.entries()) {
    await api(b, `/v1/approvals/${error.detail.call_id}`, { approved: true })
    expect((await callAs(tokens[index], b, { action: "aci.result", params: error.detail })).data.stdout).toBe("hi\n")
  }
  expect([(await b.status()).nodes.length, eventsIn(trace()).length]).toEqual([1, 19 * 6])
  expect((await b.call("/readyz")).status).toBe(200)
})

it("finishes the uploads that have begun when it is stopped", async () => {
  const { join, stored, trace } = await fleet()
  const node = await join()
  await node.call("/v1/events?device=first", { body: jsonl(routine(0, 1)) })
  const answer = node.call("/v1/events?device=long", { body: jsonl(routine(-10_000, 10_000)) })
  await until(() => stored("SELECT 1 FROM devices").length === 2)
  expect([await node.stop(), (await answer).status, eventsIn(trace()).length]).toEqual([0, 200, 10_001])
})

it("never repeats a call whose node dies", async () => {
  const user = home()
  const script = `echo $PPID >> ${user.at("ran")}; sleep 3`
  writeFileSync(
    user.at("config.toml"),
    `[aci.commands."main.note.slow"]\ndescription = "Waits."\nrisk = "Low"\ncommand = "sh"\nargs = ["-c", "${script}"]`
  )
  const { join, shared } = await fleet({ DIPECS_CONFIG: user.at("config.toml") })
  const nodes = await Promise.all([join(), join()])
  await shared(2)
  const ran = () => text(user.at("ran")).split("\n").filter(Boolean)
  await api(nodes[0], "/v1/calls", { action: "main.note.slow" })
  const [other, owner] = String(nodes[0].child.pid) === ran()[0] ? nodes.toReversed() : nodes
  const answer = api(other, "/v1/calls", { action: "main.note.slow" })
  await until(() => ran().length === 2)
  await owner.stop("SIGKILL")
  expect([(await answer).error.message, ran().length]).toEqual([expect.stringMatching(/may have run/), 2])
})

it("shares one cloud budget and one pause", async () => {
  const model = await serve(completion(good))
  const { join, shared } = await fleet({
    ...cloudAt(model),
    DIPECS_WINDOW_SECS: "0.2",
    DIPECS_CLOUD_LLM_REQUESTS_PER_HOUR: "5"
  })
  const [a, b] = await Promise.all([join(), join()])
  await shared(2)
  const body = jsonl(
    Array.from({ length: 40 }, (_, index) =>
      [Rows.notification(Date.now(), "chat", complex)].map((row) => envelope(row, { device_id: `phone${index}` }))
    ).flat()
  )
  await a.call("/v1/events", { body })
  await until(async () => (await api(b, "/v1/traces")).records.filter(({ firing }) => firing === "final").length >= 40)
  expect([model.requests.length, (await b.status()).cloud.requests]).toEqual([5, 5])
  await api(a, "/v1/pause", {})
  await until(async () => (await b.status()).paused)
})

it("lets no stranger speak to a node, and no lone daemon near its database", async () => {
  const { env, join } = await fleet()
  const node = await join()
  const port = Number(node.address.split(":")[1])
  const guess = {
    ciphers: "ECDHE-PSK-CHACHA20-POLY1305",
    pskCallback: () => ({ psk: Buffer.alloc(32), identity: "dipecs" })
  }
  await expect(
    once(tls.connect({ host: "127.0.0.1", port, ...guess, checkServerIdentity: () => {} }), "secureConnect")
  ).rejects.toThrow(/SSL/)
  await once(
    connect(port, "127.0.0.1")
      .on("error", () => {})
      .end("hello, in plain text\n")
      .resume(),
    "close"
  )
  expect((await node.call("/v1/events", { body: jsonl(routine(0, 1)) })).body.accepted).toBe(1)
  expect(home().command(["run", "--source", "http", "--port", "0"], { env }).stderr).toMatch(
    /already running on the database/
  )
})

it("links a firing to its upload's trace, on whichever node has the device", async () => {
  const collector = await serve(status(200))
  const { join, shared } = await fleet({
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json"
  })
  const node = await join()
  await shared(1)
  const headers = { traceparent: `00-${"ab".repeat(16)}-${"cd".repeat(8)}-01` }
  await until(async () => (await node.call("/v1/events", { body: jsonl(routine(0, 1)), headers })).status === 200)
  await node.stop()
  expect(collector.requests.map((request) => request.text).join()).toContain(`"traceId":"${"ab".repeat(16)}"`)
})
