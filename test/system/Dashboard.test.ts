import { Schema } from "effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { Capability, Provider } from "../../layers/aci.ts"
import { Rows } from "../../layers/testing.ts"
import { desk } from "../aci/desk.ts"
import { cli, home, jsonl, root, scratch, until } from "../processes.ts"
import { cloudAt, completion, good, serve } from "../servers.ts"
import { envelope, hour, minute, T } from "../support.ts"
import { expectAccessible, visit } from "./browser.ts"

const linkOf = (user) => user.command(["open"]).stdout.trim()
const send = (daemon, ...rows) => daemon.call("/v1/events", { body: jsonl(rows) })
const history = () =>
  Array.from({ length: 120 }, (_, index) =>
    Rows.foreground(Date.now() - 3 * hour + index * minute, `org.example.${["mail", "diary", "maps"][index % 3]}`)
  )
const eventually = (probe) => expect.poll(probe, { timeout: 15_000 })
const front = (page, name) => page.locator(".front b", { hasText: name }).waitFor()

it("signs in, shows an event within a second, pauses, and recovers from a restart", async () => {
  const user = home()
  let daemon = await user.start(["http"])
  const page = await visit(linkOf(user), /net::ERR_(?:CONNECTION_|INCOMPLETE_CHUNKED|EMPTY_RESPONSE|SOCKET_NOT)/)
  await page.shows("Nothing has been seen yet")
  expect(page.url()).toBe(`${daemon.url}/`)
  expect(await page.context().cookies()).toEqual([])
  await expectAccessible(page)

  await send(daemon, ...history())
  await front(page, "maps")
  const sentMs = Date.now()
  await send(daemon, Rows.foreground(sentMs, "org.example.mail"))
  await page.waitForFunction(() => document.querySelector(".front b")?.textContent === "mail")
  expect(Date.now() - sentMs).toBeLessThan(1000)
  expect(await page.locator(".prospects li").first().textContent()).toMatch(/diary.*follow.*\d+%/)
  for (const text of ["Aggregating", "FallbackNoOp", "Not configured", "121 accepted"]) await page.shows(text)

  await page.getByRole("button", { name: "Pause" }).press("Enter")
  await page.shows("While it is paused")
  expect((await daemon.status()).paused).toBe(true)
  await expectAccessible(page)
  await page.press("Resume")
  await page.shows(/^Live$/)

  await daemon.stop()
  await page.shows("The daemon does not answer")
  await expectAccessible(page)
  daemon = await user.start(["http"], { DIPECS_PORT: new URL(daemon.url).port })
  await page.shows(/^Live$/)
  await send(daemon, Rows.foreground(Date.now(), "org.example.notes"))
  await front(page, "notes")
})

it("says what to run when signed out, takes a pasted token, and notices its revoking", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  const page = await visit(`${daemon.url}/#code=stale`, /status of 401/)
  await page.shows("That link was used already")
  await page.shows("dipecs open")
  await expectAccessible(page)
  await page.getByLabel("Or paste a token").fill(user.json("token", "issue", "mine", "--scope", "read")[0].secret)
  await page.keyboard.press("Enter")
  await page.shows("Nothing has been seen yet")
  user.command(["token", "revoke", "mine"])
  await page.shows("It may have been revoked")
  await page.goto(linkOf(user))
  await page.shows("Nothing has been seen yet")
  expect(page.url()).not.toContain("code")
})

it("shows a recording's timeline, decisions and benefit, and leaves nothing behind", async () => {
  const temporary = scratch()
  const env = environment(scratch(), { TMPDIR: temporary })
  const demo = spawn(process.execPath, [cli, "replay", "examples/sample-day.jsonl", "--serve"], { cwd: root, env })
  onTestFinished(() => void demo.kill("SIGKILL"))
  let printed = ""
  demo.stdout.on("data", (chunk) => (printed += chunk))
  const page = await visit(await until(() => /(http\S+#code=\S+)\n/.exec(printed)?.[1]))
  await page.shows("This is the recording sample-day.jsonl")
  await page.locator(".front").waitFor()
  expect(await page.getByRole("button", { name: "Pause" }).count()).toBe(0)

  await page.view("Timeline")
  const count = async () => Number.parseInt(await page.getByRole("heading", { name: /\d decisions?$/ }).textContent())
  const narrows = async (step) => {
    const before = await count()
    await step()
    await eventually(count).toBeLessThan(before)
  }
  await page.locator(".lanes canvas").waitFor()
  await expectAccessible(page)
  await narrows(() => page.press("Zoom in"))
  await narrows(async () => {
    const { width, x, y } = await page.locator(".u-over").boundingBox()
    await page.mouse.move(x + width * 0.1, y + 20)
    await page.mouse.down()
    await page.mouse.move(x + width * 0.8, y + 20, { steps: 3 })
    await page.mouse.up()
  })
  await narrows(() => page.getByLabel("Filter by route").selectOption("LocalEvaluator"))
  await narrows(() => page.getByLabel("Filter by outcome").selectOption("effective"))
  await narrows(() => page.locator(".names button").first().click())

  await page.locator(".decisions a").first().press("Enter")
  await page.shows("Allowed, and simulated")
  expect(page.url()).toMatch(/#\/decision\/local-\d+/)
  await page.reload()
  for (const text of ["Seen", "LocalEvaluator answered in", "Intents", "Authorized"]) await page.shows(text)
  await expectAccessible(page)

  await page.view("Benefit")
  await page.shows(/\d+ of \d+ cold launches/)
  await page.getByText("As a table").click()
  await expectAccessible(page)
  await page.view("Capabilities")
  await page.shows("A recording calls nothing")

  await page.close()
  expect(readdirSync(temporary)).toHaveLength(1)
  demo.kill("SIGINT")
  expect(await once(demo, "exit")).toEqual([0, null])
  expect(readdirSync(temporary)).toEqual([])
})

it("lists what was sent and held back, marks an app private, and forgets one", async () => {
  const [user, model] = [home(), await serve(completion(good))]
  const daemon = await user.start(["http"], cloudAt(model, { DIPECS_WINDOW_SECS: "0.1" }))
  const share = async (fate) => {
    await send(daemon, Rows.notification(Date.now(), "chat", "Sent you a file: a.pdf"))
    await until(async () => (await daemon.call(`/v1/cloud?fate=${fate}`)).body.decisions.length)
  }
  await send(daemon, ...history())
  await share("sent")
  const page = await visit(linkOf(user))
  await page.view("Benefit")
  await page.shows("of a core since")
  await page.view("Privacy")
  await page.getByText("Sent to tiny").click()
  expect(await page.locator("details pre").textContent()).toBe(model.requests[0].text)
  await page.getByRole("switch", { name: "Private: chat" }).press("Space")
  await page.getByRole("switch", { name: "Private: chat", checked: true }).waitFor()
  await share("private_app")
  await page.reload()
  await page.getByRole("button", { name: /a private app/ }).click()
  await page.shows("chat posted a notification")
  await expectAccessible(page)

  await page.press("Forget org.example.diary")
  await page.getByRole("dialog").waitFor()
  await page.keyboard.press("Escape")
  await page.locator("dialog").waitFor({ state: "detached" })
  expect(user.storedBytes()).toContain("diary")
  await page.press("Forget org.example.diary")
  await page.press("Forget")
  await page.shows("40 stored events, and what was learned")
  await eventually(() => page.locator(".apps").textContent()).not.toContain("diary")
  expect(user.storedBytes()).not.toContain("diary")

  await page.press("Forget everything")
  await page.press("Forget")
  await page.shows("No request is on record")
  await page.shows("Forgot everything:")
  await page.view("Timeline")
  await page.shows("Nothing has been seen yet")
})

it("calls a capability from its form, runs an action that is allowed, and keeps a provider's markup as text", async () => {
  const { api, call, ran, user } = await desk()
  const markup = "<img src=x><b>bold</b>"
  const params = Schema.Struct({
    label: Schema.String.annotate({ description: markup }),
    count: Schema.Int,
    share: Schema.optional(Schema.Number),
    size: Schema.Literals(["small", "large"]),
    gift: Schema.optionalKey(Schema.Boolean),
    tags: Schema.optionalKey(Schema.Array(Schema.String))
  })
  const order = Capability.make({ id: "main.shop.order", description: markup, params }, (given) => given)
  const shop = await Provider.start({
    name: "shop",
    capabilities: [order],
    manifest: join(user.folder, "aci/shop.json"),
    wake: null
  })
  onTestFinished(() => shop.stop())
  await until(async () => (await api("/v1/providers/shop/grant", {}, "PUT")).state)
  const page = await visit(linkOf(user))
  await page.view("Capabilities")

  await page.getByText("main.shop.order").click()
  const form = page.getByRole("form", { name: "main.shop.order" })
  for (const [name, text] of Object.entries({ label: markup, count: "2", share: "0.5", tags: "[oops" }))
    await form.getByLabel(name).fill(text)
  await form.getByLabel("size").selectOption("large")
  await form.getByLabel("gift").selectOption("false")
  await form.getByRole("button").click()
  await page.shows("tags is not JSON")
  await form.getByLabel("tags").fill('["a"]')
  await form.getByRole("button").click()
  await page.shows(/call main.shop.order of shop/)
  await expectAccessible(page)
  await page.press("Allow once")
  expect(JSON.parse(await form.locator("pre").textContent())).toEqual({
    label: markup,
    count: 2,
    share: 0.5,
    size: "large",
    gift: false,
    tags: ["a"]
  })
  expect(await page.locator("main img").count()).toBe(0)

  for (const [text, answer, said] of [
    ["back", "Deny", "Denied."],
    ["front", "Allow once", "Allowed."]
  ]) {
    await call("main.door.open", { text })
    await page.shows(`"text": "${text}"`)
    expect(ran).toEqual([])
    await page.press(answer)
    await page.shows(said)
  }
  expect(ran).toEqual(["main.door.open front"])
})

it("finds one device among many", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  await send(
    daemon,
    ...Array.from({ length: 80 }, (_, index) =>
      envelope(Rows.foreground(T, `game${index}`), { device_id: `phone${index}` })
    )
  )
  const page = await visit(linkOf(user))
  await page.getByLabel("Device").fill("phone7")
  await eventually(() => page.locator("datalist option").count()).toBe(11)
  await page.getByLabel("Device").fill("phone78")
  await page.keyboard.press("Enter")
  await front(page, "game78")
})
