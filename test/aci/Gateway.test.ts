// Calls through the built daemon: policy, approval, chains and the trace.
import { execFile } from "node:child_process"
import { describe, expect, it, onTestFinished } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { attempt, names, text } from "../../layers/host/Proc.ts"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl, root, until } from "../processes.ts"
import { minute } from "../support.ts"
import { codeOf, desk, secret } from "./desk.ts"

it("calls a capability that was added while all was running, and keeps only shapes", async () => {
  const { call, command, daemon, offer, provider, user } = await desk()
  expect(codeOf(await call("main.note.read", {}))).toBe("unknown_action")
  await provider.register(offer("main.note.read", "Low", () => ({ [secret]: secret })))
  expect(await command("aci", "call", "main.note.read", JSON.stringify({ text: secret }))).toEqual({
    status: 0,
    stdout: `${JSON.stringify({ [secret]: secret })}\n`,
    stderr: ""
  })
  expect((await call("main.note.fail", {})).error).toMatchObject({
    code: "handler_failed",
    message: `No room for ${secret}`
  })
  const whileRunning = user.storedBytes()
  await daemon.stop()
  expect(user.json("traces", "--type", "call")).toMatchObject([
    {
      type: "call",
      caller: "cli",
      actions: [
        {
          target: "cap:main.note.read",
          states: ["Proposed", "Validated", "Authorized", "Executing", "Completed"],
          params: { kind: "object", entries: 1 },
          result: { entries: 1 }
        }
      ]
    },
    { caller: "mcp", actions: [{ state: "Failed", error: "failed" }] }
  ])
  expect(user.command(["explain", user.json("traces", "--type", "call")[0].call_id]).stdout).toMatch(
    /Call main.note.read.*Allowed, and done/
  )
  expect(whileRunning + user.storedBytes() + daemon.log).not.toMatch(/marker/)
})

it("runs nothing for a wrong token, a false name, bad parameters, High risk, a pause or too many calls", async () => {
  const { access, api, call, ran } = await desk({ DIPECS_POLICY_CALLS_PER_MINUTE: "1" })
  const { secret: reader } = await api("/v1/tokens", { name: "grafana", scopes: ["read"] })
  const fates = [
    await call("main.note.add", {}, { token: "dipecs_wrong" }),
    await call("main.note.add", {}, { caller: "cli", token: access().tokens.mcp }),
    await call("main.note.add", {}, { caller: "grafana", token: reader }),
    await call("main.door.open", { confirmed: true }),
    await call("main.disk.wipe", {})
  ]
  await api("/v1/pause", {})
  fates.push(await call("main.note.add", {}))
  await api("/v1/resume", {})
  expect([fates.map(codeOf), ran]).toEqual([
    ["unauthorized", "forbidden", "forbidden", "bad_params", "suggestion_only", "paused"],
    []
  ])
  const more = [
    await call("main.note.add"),
    await call("main.note.add"),
    await call("main.note.add", {}, { caller: "ask" })
  ]
  expect(more.map(codeOf)).toEqual(["ok", "rate_limit", "ok"])
})

it("simulates calls in a dry run", async () => {
  const { call, ran } = await desk({ DIPECS_DRY_RUN: "true" })
  expect([(await call("main.note.add")).data, (await call("main.dipecs.status")).data.paused, ran]).toEqual([
    { simulated: true },
    false,
    []
  ])
})

describe("a Medium-risk call", () => {
  it("waits through a crash, shows what would run, runs once, and gives its result to its caller alone", async () => {
    const setup = await desk()
    const { call, command, ran, user } = setup
    const text = `${secret}\u001b[2J\u202e`
    const { call_id } = (await call("main.door.open", { text })).error.detail
    await setup.daemon.stop("SIGKILL")
    await setup.start()
    const { stdout } = await command("approve")
    expect(stdout).toContain(`"text": "${secret}\\u001b[2J\\u202e"`)
    expect(stdout).toMatch(/Asked by +mcp\nWould +call main.door.open of house, at Medium risk/)
    expect(ran).toEqual([])
    const answers = await Promise.all([1, 2].map(() => command("approve", call_id, "--yes")))
    expect([answers.map(({ status }) => status).sort(), ran]).toEqual([[0, 1], [`main.door.open ${text}`]])
    expect(codeOf(await call("aci.result", { call_id }, { caller: "ask" }))).toBe("bad_params")
    expect((await call("aci.result", { call_id })).data).toEqual({ text })
    await until(() => !user.storedBytes().includes("marker"))
  })

  it.each([
    ["is denied", "10", "approval_refused"],
    ["expires", "0.01", "approval_expired"]
  ])("%s", async (how, DIPECS_POLICY_APPROVAL_MINS, reason) => {
    const { call, command, ran } = await desk({ DIPECS_POLICY_APPROVAL_MINS })
    const { call_id } = (await call("main.door.open")).error.detail
    if (how === "is denied") await command("approve", call_id, "--deny")
    expect([codeOf(await call("aci.result", { call_id, wait_secs: 20 })), ran]).toEqual([reason, []])
  })

  it("cannot be approved with any token that a model is given", async () => {
    const { access, api, call, daemon, ran } = await desk()
    const { call_id } = (await call("main.door.open")).error.detail
    const { secret: issued } = await api("/v1/tokens", { name: "agent", scopes: ["call", "read", "ingest"] })
    for (const token of [...Object.values(access().tokens), issued]) {
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
      for (const [path, body] of [
        [`/v1/approvals/${call_id}`, '{"approved":true}'],
        ["/v1/approvals"],
        ["/v1/tokens", '{"name":"x","scopes":["admin"]}']
      ])
        expect([401, 403]).toContain((await daemon.call(path, { body, headers })).status)
    }
    const { body } = await daemon.call("/v1/calls", {
      body: '{"action":"main.note.add"}',
      headers: { authorization: `Bearer ${issued}`, "content-type": "application/json" }
    })
    expect([body.code, ran, (await api("/v1/approvals")).length]).toEqual([200, ["main.note.add"], 1])
  })

  it("has a bound on how many wait", async () => {
    const { call } = await desk()
    const codes = (await Promise.all(Array.from({ length: 30 }, () => call("main.door.open")))).map(codeOf)
    expect(codes.filter((code) => code === "pending")).toHaveLength(16)
  })
})

describe("a chain", () => {
  const add = (text) => ({ action: "main.note.add", params: { text } })

  it("passes results on, and takes a reference in a result for data", async () => {
    const { call, offer, provider } = await desk()
    await provider.register(offer("main.note.sly", "Low", () => ({ $from: "steps.0.text" })))
    const steps = [add("one"), { action: "main.note.sly" }, add({ $from: "steps.0.text" }), add({ $from: "steps.1" })]
    expect((await call("main.dipecs.chain", { steps })).data.steps.slice(2)).toEqual([
      { text: "one" },
      { text: { $from: "steps.0.text" } }
    ])
  })

  it("undoes the earlier steps in reverse when one fails, each on record", async () => {
    const { call, daemon, ran, user } = await desk()
    const steps = [
      add("a"),
      { ...add("b"), undo: { action: "sub.note.remove", params: { text: "own" } } },
      { action: "sub.note.remove" },
      { action: "main.disk.wipe" },
      add("never")
    ]
    const { error } = await call("main.dipecs.chain", { steps })
    expect(error.detail).toMatchObject({
      step: 3,
      earlier: [{ state: "has_no_undo" }, { step: 1, state: "undone" }, { step: 0, state: "undone" }]
    })
    expect(ran).toEqual([
      "main.note.add a",
      "main.note.add b",
      "sub.note.remove",
      "sub.note.remove own",
      "sub.note.remove a"
    ])
    await daemon.stop()
    expect(user.json("traces", "--type", "call")).toHaveLength(6)
  })

  it("has no step left to approve after a restart", async () => {
    const setup = await desk()
    expect(codeOf(await setup.call("main.dipecs.chain", { steps: [add("a"), { action: "main.door.open" }] }))).toBe(
      "pending"
    )
    await setup.daemon.stop("SIGKILL")
    await setup.start()
    expect(await setup.api("/v1/approvals")).toEqual([])
  })
})

it("runs the example: a provider that is found, granted and woken, and a chain that is denied and undone", async () => {
  const user = home()
  const config = { DIPECS_CONFIG: `${root}/examples/chain.toml` }
  const light = execFile(process.execPath, ["examples/light.js"], { cwd: root, env: environment(user.path) })
  await new Promise((resolve) => light.stdout.once("data", resolve))
  light.kill()
  const daemon = await user.start(["http"], config)
  onTestFinished(() => {
    for (const pid of names("/proc"))
      if (text(`/proc/${pid}/environ`).includes(user.path)) attempt(() => process.kill(Number(pid)))
  })
  const run = (...args) => user.command(args, { env: config })
  expect(run("aci", "list").stdout).toMatch(/light: not granted/)
  expect(run("aci", "call", "main.light.toggle").stderr).toMatch(/404/)
  expect(run("aci", "grant", "light").stdout).toMatch(/^light: ready, with the permissions light/)
  expect(run("aci", "list").stdout).toMatch(/main.light.christen\(name\) +Medium/)
  const [id] = /caller:cli-\d+/.exec(run("aci", "call", "main.light.christen", '{"name":"Lamp"}').stderr)
  expect(run("aci", "call", "sub.light.state").stdout).toContain('"on":true')
  run("approve", id, "--deny")
  expect(run("aci", "call", "aci.result", JSON.stringify({ call_id: id, wait_secs: 20 })).stderr).toMatch(
    /Step 1 .* a person refused it/
  )
  expect(run("aci", "call", "sub.light.state").stdout).toBe('{"on":false,"name":"Desk lamp"}\n')
  await daemon.stop()
})

it("tells a model nothing that was kept from the cloud", async () => {
  const { call, daemon } = await desk({ DIPECS_PRIVATE_APPS: "diary", DIPECS_WINDOW_SECS: "0.2" })
  const startMs = Date.now() - 100 * minute
  const rows = Array.from({ length: 40 }, (_, index) =>
    Rows.foreground(startMs + index * minute, ["mail", "diary", "bank", "maps"][index % 4])
  )
  rows.push(
    Rows.notification(startMs + 41 * minute, "bank", "Your verification code is 480913"),
    Rows.foreground(startMs + 42 * minute, "bank"),
    Rows.foreground(startMs + 42 * minute + 1, "mail")
  )
  await daemon.call("/v1/events", { body: jsonl(rows) })
  const { data } = await until(async () => {
    const response = await call("main.dipecs.forecast")
    return response.data?.window === "local-42" && response
  })
  expect(data.forecast.map(({ app }) => app)).toEqual(["maps"])
  expect(JSON.stringify((await call("main.dipecs.explain")).data)).toMatch(
    /^(?!.*(?:diary|bank)).*mail came to the front/
  )
  for (const window of ["local-41", "local-2"])
    expect(await call("main.dipecs.explain", { window })).toMatchObject({
      code: 403,
      error: { message: expect.stringMatching(/kept from models/) }
    })
})
