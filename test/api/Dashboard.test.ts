import { it as effectIt } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { TestClock } from "effect/testing"
import { readFileSync, writeFileSync } from "node:fs"
import { request } from "node:http"
import { expect, it } from "vitest"
import * as SignIn from "../../layers/api/SignIn.ts"
import { Tokens } from "../../layers/store/Tokens.ts"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl, sqlIn, until } from "../processes.ts"
import { cloudAt, completion, good, serve } from "../servers.ts"
import { envelope, hour, minute, T } from "../support.ts"

const json = (body) => ({ body: JSON.stringify(body), headers: { "content-type": "application/json" } })
const post = (headers) => ({ method: "POST", headers })
const codeOf = (user) => /#code=(\S+)/.exec(user.command(["open"]).stdout)[1]
const signIn = (daemon, code, held = "") =>
  daemon.call("/v1/sign-in", post({ "dipecs-code": code, authorization: `Bearer ${held}` }))
const get = async (daemon, path) => (await daemon.call(path)).body

it("trades a code once for a token that outlives the daemon, and keeps at most five", async () => {
  const user = home()
  expect(user.command(["open"]).stderr).toContain("No daemon is running")
  let daemon = await user.start(["http"])
  expect(daemon.log).toContain(`${daemon.url}/, which dipecs open`)
  const code = codeOf(user)
  expect((await daemon.call("/v1/status", { headers: { authorization: `Bearer ${code}` } })).status).toBe(401)
  const { secret } = (await signIn(daemon, code)).body
  expect((await signIn(daemon, code)).status).toBe(401)
  expect((await signIn(daemon, codeOf(user), secret)).body).toEqual({ secret })

  await daemon.stop()
  daemon = await user.start(["http"])
  const status = async () =>
    (await daemon.call("/v1/status", { headers: { authorization: `Bearer ${secret}` } })).status
  expect(await status()).toBe(200)
  expect(user.json("token", "list")).toMatchObject([{ name: "dashboard-1", scopes: ["read", "call", "admin"] }])
  await Promise.all(
    Array.from({ length: 7 }, async () => signIn(daemon, (await daemon.call("/v1/sign-in-codes", post())).body.code))
  )
  expect(await get(daemon, "/v1/tokens")).toHaveLength(5)
  expect(await status()).toBe(401)
})

effectIt.effect("lets a code lapse after two minutes", () =>
  Effect.gen(function* () {
    const { invite, trade } = yield* SignIn.SignIn
    const code = yield* invite(["read"])
    yield* TestClock.adjust(2 * minute)
    expect(yield* Effect.flip(trade(code, ""))).toMatchObject({ _tag: "Unauthorized" })
  }).pipe(Effect.provide(Layer.provide(SignIn.layer, Layer.succeed(Tokens, { find: () => Effect.void }))))
)

it("hands the link to a browser, and prints it only if that fails", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  writeFileSync(user.at("browser"), `#!/bin/sh\necho "$1" > ${user.at("opened")}\n`, { mode: 0o755 })
  expect(user.command(["open"], { env: { BROWSER: user.at("browser") } })).toMatchObject({ status: 0, stdout: "" })
  expect(readFileSync(user.at("opened"), "utf8")).toContain(`${daemon.url}/#code=`)
  for (const BROWSER of ["false", user.at("missing")])
    expect(user.command(["open"], { env: { BROWSER } }).stdout).toContain("#code=")
  expect(user.command(["open", "--url", "https://home.example/"]).stdout).toMatch(/^https:\/\/home\.example\/#code=/)
})

it("refuses other sites, and lets proxies through", async () => {
  const daemon = await home().start(["http"], { DIPECS_HTTP_ORIGINS: "https://home.example" })
  const authorization = `Bearer ${daemon.token}`
  const cases = [
    ["/", {}, 200],
    ["/", { host: "localhost:8000" }, 200],
    ["/", { host: "home.example" }, 200],
    ["/", { host: "other.example" }, 403],
    ["/", { host: "127.0.0.1.other.example" }, 403],
    ["/readyz", { host: "other.example" }, 200],
    ["/v1/status", { host: "other.example", authorization }, 200],
    ["/v1/status", { host: "other.example", authorization: "Bearer guess" }, 401],
    ["/v1/status", { origin: daemon.url, authorization }, 200],
    ["/v1/status", { origin: "https://home.example", authorization }, 200],
    ["/v1/status", { origin: "http://127.0.0.1:1", authorization }, 403],
    ["/v1/status", { origin: "null", authorization }, 403],
    ["/v1/status", { host: "other.example", origin: "http://other.example", authorization }, 403]
  ]
  for (const [path, headers, status] of cases) {
    const response = await new Promise((resolve) => request(daemon.url + path, { headers }, resolve).end())
    expect([path, headers, response.resume().statusCode]).toEqual([path, headers, status])
  }
  const upload = { body: jsonl([Rows.foreground(T, "mail")]), headers: { host: "other.example" } }
  expect((await daemon.call("/v1/events", upload)).body.accepted).toBe(1)
  expect((await daemon.open("/")).resume().headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/
  )
  expect((await daemon.open("/v1/status")).resume().headers["cache-control"]).toBe("no-store")
})

it("keeps a marked app from the cloud at once, through a reload and a restart, until the mark is taken off", async () => {
  const [user, model] = [home(), await serve(completion(good))]
  const env = cloudAt(model, { DIPECS_WINDOW_SECS: "0.1", DIPECS_PRIVATE_APPS: "diary" })
  let daemon = await user.start(["http"], env)
  const mark = (is_private) => daemon.call("/v1/private-apps", json({ app: "chat", is_private }))
  const leadsTo = async (app, fate, windows) => {
    await daemon.call("/v1/events", { body: jsonl([Rows.notification(Date.now(), app, "Sent you a file: a.pdf")]) })
    await expect
      .poll(async () => (await get(daemon, `/v1/cloud?fate=${fate}`)).counts, { timeout: 10_000 })
      .toContainEqual({ fate, windows })
  }
  await mark(true)
  await leadsTo("chat", "private_app", 1)
  daemon.child.kill("SIGHUP")
  await until(() => daemon.log.includes("Reloaded"))
  await leadsTo("chat", "private_app", 2)
  await daemon.stop()
  expect(user.command(["status"], { env }).stdout).toMatch(/Private +diary\n +chat, marked in the dashboard/)
  daemon = await user.start(["http"], env)
  await leadsTo("chat", "private_app", 3)
  await mark(false)
  await leadsTo("diary", "private_app", 4)
  expect(model.requests).toEqual([])
  await leadsTo("chat", "sent", 1)
  expect((await get(daemon, "/v1/cloud?fate=sent")).decisions[0].attempts[0].call.request).toBe(model.requests[0].text)
})

it("draws a short span exactly and a long one in steps, with the same counts as the trace", async () => {
  const user = home()
  const apps = ["mail", "maps", "chat"]
  user.feed(Array.from({ length: 2000 }, (_, index) => Rows.foreground(T + index * minute, apps[index % 3])))
  const daemon = await user.start(["http"])
  const timeline = (query) => get(daemon, `/v1/timeline?device=local&${new URLSearchParams(query)}`)
  const counted = async (query) => (await timeline(query)).decided.reduce((sum, count) => sum + count)

  const { lanes } = await timeline({ span_ms: 3 * minute, until_ms: T + 3.5 * minute })
  expect(lanes.find(({ app }) => app === "maps").uses).toEqual([[T + minute, T + 2 * minute, 1]])
  const records = user.json("traces")
  const span_ms = 48 * hour
  expect(await counted({ span_ms })).toBe(records.length)
  expect(await counted({ span_ms, route: "RuleBased" })).toBe(
    records.filter(({ route }) => route === "RuleBased").length
  )
  expect(await counted({ span_ms, app: "maps" })).toBe(records.filter(({ foreground }) => foreground === "maps").length)
  expect(await counted({ span_ms, outcome: "awaiting_approval" })).toBe(0)
  expect((await timeline({ span_ms })).decisions[0]).toEqual(records.at(-1))
  expect((await daemon.call("/v1/timeline?device=local&span_ms=0")).status).toBe(400)
})

it("finds a device among many by the start of its id", async () => {
  const user = home()
  user.feed(
    Array.from({ length: 120 }, (_, index) => envelope(Rows.foreground(T, "mail"), { device_id: `phone${index}` }))
  )
  const daemon = await user.start(["http"])
  expect((await get(daemon, "/v1/devices")).devices).toHaveLength(50)
  expect((await get(daemon, "/v1/devices?prefix=phone9")).devices).toHaveLength(11)
})

it("does not show an app in front during a span in which it was forgotten", () => {
  const user = home()
  const start = Date.now() - 5 * hour
  const visit = (atMs) => [
    Rows.foreground(atMs, "diary"),
    Rows.system(atMs + minute),
    Rows.foreground(atMs + 2 * minute, "mail")
  ]
  user.feed([...visit(start), ...visit(start + 4 * hour)])
  user.json("forget", "--app", "diary", "--since", "2h", "--yes")
  const times = user
    .json("traces")
    .flatMap(({ decided_at_ms, foreground }) => (foreground === "diary" ? [decided_at_ms] : []))
  expect(times).toHaveLength(3)
  expect(Math.max(...times)).toBeLessThan(start + hour)
})

it("shows nothing of an app that was forgotten, or of records that aged out", async () => {
  const user = home()
  const start = Date.now() - hour
  user.feed([
    Rows.foreground(start, "diary"),
    Rows.notification(start + minute, "chat", "Sent you a file: a.pdf"),
    Rows.notification(start + 2 * minute, "diary", "hi"),
    Rows.foreground(start + 3 * minute, "mail")
  ])
  let daemon = await user.start(["http"])
  const named = async () => (await get(daemon, "/v1/apps?device=local")).map(({ app }) => app).sort()
  expect(await named()).toEqual(["chat", "diary", "mail"])
  await daemon.call("/v1/forget", json({ app: "diary" }))
  expect(await named()).toEqual(["chat", "mail"])
  expect(user.storedBytes()).not.toContain("diary")
  expect((await get(daemon, "/v1/cloud?fate=sent")).counts).toHaveLength(1)

  await daemon.stop()
  sqlIn(user, "UPDATE records SET stored_ms = 0")
  daemon = await user.start(["http"])
  await expect.poll(named).toEqual([])
  expect((await get(daemon, "/v1/cloud?fate=sent")).counts).toEqual([])
})
