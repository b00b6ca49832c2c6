import { once } from "node:events"
import { statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { eventsIn, home, jsonl, until } from "../processes.ts"
import { cloudAt, serve, status } from "../servers.ts"
import { T } from "../support.ts"

const rows = (count, from = 0) =>
  Array.from({ length: count }, (_, index) => ({
    eventId: `${from + index}`,
    ...Rows.foreground(T + from + index, "mail")
  }))
const json = (body) => ({ body: JSON.stringify(body), headers: { "content-type": "application/json; charset=utf-8" } })
const as = (token, call) => ({ ...call, headers: { authorization: `Bearer ${token}` } })
const lowBattery = () => ({ body: jsonl([Rows.system(Date.now(), { battery_pct: 5 })]) })

it("serves nothing but its health without a token, and describes itself", async () => {
  const user = home()
  const daemon = await user.start(["http"], { DIPECS_API_TOKEN: "chosen-by-the-owner" })
  const { paths } = (await daemon.call("/openapi.json", as("chosen-by-the-owner"))).body
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining(["/v1/events", "/v1/traces", "/v1/decisions", "/v1/status", "/v1/pause"])
  )
  expect(paths["/v1/events"].post.responses[429].headers).toHaveProperty("retry-after")
  for (const [path, methods] of Object.entries(paths)) {
    for (const method of Object.keys(methods)) {
      const { status } = await daemon.call(path.replace("{name}", "x"), as("wrong", { method }))
      expect([path, status]).toEqual([path, ["/healthz", "/readyz"].includes(path) ? 200 : 401])
    }
  }
  expect((await daemon.open("/v1/status", as("wrong"))).headers["www-authenticate"]).toBe("Bearer")
  expect(daemon.url).toMatch(/^http:\/\/127\.0\.0\.1:/)
  for (const name of ["", "dipecs.db", "dipecs.db-wal", "daemon.json"])
    expect(statSync(join(user.folder, name)).mode & 0o077).toBe(0)
})

it("holds a token to its scopes, across restarts, until it is revoked", async () => {
  const user = home()
  const [phone] = user.json("token", "issue", "phone")
  const daemon = await user.start(["http"])
  const [reader] = user.json("token", "issue", "reader", "--scope", "read")
  const statuses = (token) =>
    Promise.all(
      [["/v1/events", lowBattery()], ["/v1/traces"], ["/v1/pause", { method: "POST" }]].map(
        async ([path, call]) => (await daemon.call(path, as(token, call))).status
      )
    )
  expect(await statuses(phone.secret)).toEqual([200, 403, 403])
  expect(await statuses(reader.secret)).toEqual([403, 200, 403])
  expect(user.command(["token", "issue", "phone"]).stderr).toContain("named phone already")
  expect(user.storedBytes()).not.toContain(phone.secret)

  const stream = (await daemon.open("/v1/decisions", as(reader.secret))).resume()
  expect(user.command(["token", "revoke", "reader"]).status).toBe(0)
  await Promise.all([once(stream, "end"), daemon.call("/v1/events", { body: jsonl(rows(1)) })])
  expect(await statuses(reader.secret)).toEqual([401, 401, 401])
  expect(user.json("token", "list")).toMatchObject([{ name: "phone", scopes: ["ingest"] }])
})

it("takes the phone app's uploads, which overlap", async () => {
  const daemon = await home().start(["http"])
  const upload = async (events) =>
    (await daemon.call("/v1/events?device=pixel", json({ schema: "dipecs.collector.v1", batch: {}, events }))).body
  expect(await upload(rows(100))).toEqual({
    accepted: 100,
    repeated: 0,
    rejected: 0,
    skipped: 0,
    forgotten: 0,
    errors: []
  })
  expect(await upload([...rows(98, 30), { rawEvent: null }, 7])).toMatchObject({
    accepted: 28,
    repeated: 70,
    rejected: 1,
    skipped: 1,
    errors: [{ line: 100 }]
  })
  expect((await daemon.call("/v1/traces?device=pixel&type=decision")).body.records).toHaveLength(1)
})

it("takes a large upload once, however often it is retried and whatever comes between", async () => {
  const user = home()
  const body = jsonl([...rows(3000), Rows.screen(T, "Interactive")])
  const first = await user.start(["http"])
  const receipts = await Promise.all([first.call("/v1/events", { body }), first.call("/v1/events", { body })])
  expect(receipts[0].body.accepted + receipts[1].body.accepted).toBe(3001)
  await first.call("/v1/events", { body: jsonl(rows(2000, 5000)) })
  await first.stop("SIGKILL")
  const second = await user.start(["http"])
  expect((await second.call("/v1/events", { body })).body).toMatchObject({ accepted: 0, repeated: 3001 })
  await second.stop()
  expect(eventsIn(user.json("traces"))).toHaveLength(5001)
})

it("names the cause of a refusal", async () => {
  const daemon = await home().start(["http"], { DIPECS_HTTP_MAX_UPLOAD_MB: "0.1", DIPECS_MAX_DEVICES: "1" })
  const refusal = async (path, call) => daemon.call(path, call).then(({ body, status }) => `${status} ${body.message}`)
  expect(await refusal("/v1/events?device=host", { body: "" })).toMatch(/^400 .*other than host/)
  expect(await refusal("/v1/events", { ...json(0), body: "{secret" })).toMatch(
    /^400 The body is not JSON\. For one row a line/
  )
  expect(await refusal("/v1/events", { body: jsonl(rows(2000)) })).toMatch(/^413 .*max_upload_mb/)
  expect(await refusal("/v1/events", { body: "secret\n7\n" })).toBe("422 Every row was rejected. The first: not JSON.")
  expect(await refusal("/v1/calls", json("x".repeat(4 << 20)))).toMatch(/^413 .*4 MiB/)
  expect(await refusal("/v1/calls", { body: "{}", headers: { "content-type": "text/plain" } })).toMatch(/^400 .*json/)
  expect(await refusal("/v1/traces?route=Oracle")).toMatch(/^400 .*route/)
  expect(await refusal("/v1/forget", json({ ap: "mail" }))).toMatch(/^400 /)
  expect(await refusal("/v1/forget", json({ ap: "mail", device: "local" }))).toMatch(/^400 /)
  await daemon.call("/v1/events?device=one", lowBattery())
  expect((await daemon.call("/v1/events?device=two", lowBattery())).body.errors).toMatchObject([
    { kind: "too_many_devices" }
  ])
  const deaf = await home().start(["stdin"])
  expect((await deaf.call("/v1/events", lowBattery())).body.message).toContain("--source http")
})

it("tells a flooding device when to come back, and serves the others", async () => {
  const daemon = await home().start(["http"], { DIPECS_HTTP_MAX_EVENTS_PER_SEC: "10" })
  expect((await daemon.call("/v1/events?device=flood", { body: jsonl(rows(500)) })).body.accepted).toBe(500)
  const refused = await daemon.call("/v1/events?device=flood", { body: jsonl(rows(1, 500)) })
  expect([refused.status, Number(refused.retryAfter) > 30]).toEqual([429, true])
  expect((await daemon.call("/v1/events?device=calm", lowBattery())).status).toBe(200)
})

it("pages through the trace", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  await daemon.call("/v1/events", {
    body: jsonl(Array.from({ length: 9 }, (_, index) => Rows.screen(T + index * 60_000, "Interactive")))
  })
  const records = []
  for (let page = { next: 0, has_more: true }; page.has_more; records.push(...page.records))
    page = (await daemon.call(`/v1/traces?limit=4&after=${page.next}`)).body
  expect(records).toEqual(user.json("traces"))
  expect(records).toHaveLength(17)
})

it("streams decisions, does not act while paused, even after a restart, and reloads its policy on SIGHUP", async () => {
  const user = home()
  const settings = (text) => writeFileSync(user.at("config.toml"), text)
  const start = () => user.start(["http"], { DIPECS_CONFIG: user.at("config.toml") })
  settings("")
  let daemon = await start()
  let serial = 0
  const fate = async () => {
    const [heard, device] = [[], `d${serial++}`]
    await daemon.listen((decision) => heard.push(decision), `?device=${device}`)
    await daemon.call("/v1/events?device=another", lowBattery())
    await daemon.call(`/v1/events?device=${device}`, lowBattery())
    const { actions, device_id } = await until(() => heard[0])
    expect(device_id).toBe(device)
    return actions[0].denial_reason ?? actions[0].state
  }
  const reload = async (text, said) => {
    settings(text)
    daemon.log = ""
    daemon.child.kill("SIGHUP")
    await until(() => daemon.log.includes(said))
  }
  expect(await fate()).toBe("Completed")
  user.command(["pause"])
  await daemon.stop()
  daemon = await start()
  expect(await fate()).toBe("paused")
  await daemon.call("/v1/resume", { method: "POST" })
  await reload('[policy]\nblocked_actions = ["ReleaseMemory"]', "Reloaded")
  expect(await fate()).toBe("blocked_action")
  await reload("windw_secs = 3", "stay as they were")
  expect(await fate()).toBe("blocked_action")
  await reload("", "Reloaded")
  expect(await fate()).toBe("Completed")
})

it("keeps an open breaker open when it reloads its settings", async () => {
  const daemon = await home().start(
    ["http"],
    cloudAt(await serve(status(200, "nonsense")), { DIPECS_WINDOW_SECS: "0.1" })
  )
  const breaker = async () => (await daemon.status()).daemon.breakers[0].state
  await until(async () => {
    const body = jsonl([Rows.notification(Date.now(), "chat", "Sent you a file: a.pdf")])
    return (await daemon.call("/v1/events", { body }), (await breaker()) === "open")
  })
  daemon.child.kill("SIGHUP")
  await until(() => daemon.log.includes("Reloaded"))
  expect(await breaker()).toBe("open")
})
