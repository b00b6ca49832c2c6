import { spawn } from "node:child_process"
import { expect, it, onTestFinished } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { Rows } from "../../layers/testing.ts"
import { cli, home, jsonl, until } from "../processes.ts"
import { envelope, hour, minute, T } from "../support.ts"

const day = (from = T) => [
  ...Array.from({ length: 30 }, (_, index) =>
    Rows.foreground(from + index * hour, ["mail", "maps", "chat"][index % 3])
  ),
  envelope(Rows.screen(T, "Interactive"), { device_id: "tablet" }),
  "oops",
  Rows.notification(Date.now(), "bank", "Your verification code is 480913"),
  Rows.system(Date.now() + 1, { battery_pct: 5 })
]

it("says at the start what it watches, where it stores and what it may do, and then nothing", async () => {
  const user = home()
  const daemon = await user.start(["http", "stdin"], { DIPECS_POLICY_BLOCKED_ACTIONS: "releasememory" })
  const banner = daemon.log
  expect(banner).toMatch(
    /Watches +http: POST http.*\n +stdin.*\n +Stores +\/.*\n +May +pre-warm, prefetch, keep alive, up to Low risk/
  )
  await daemon.call("/v1/events", { body: jsonl([Rows.foreground(Date.now(), "mail")]) })
  expect(await daemon.stop("SIGINT")).toBe(0)
  expect(daemon.log).toBe(banner)
  expect(user.apps()).toEqual(["mail"])
})

it.each([
  [["run", "--source", "files"], '"files" is no source. Sources are activitywatch[:URL], '],
  [["run", "--source", "stdin", "--data-dir", "/dev/null/x"], "Cannot use the data folder"],
  [["traces"], "Nothing is stored in"],
  [["forget", "--yes"], "Nothing is stored in"]
])("%j fails with one line", (args, cause) => {
  const { status, stderr } = home().command(args)
  expect([status, stderr.split("\n").length]).toEqual([1, 2])
  expect(stderr).toContain(cause)
})

it("names a port that is taken", async () => {
  const { port } = new URL((await home().start(["http"])).url)
  expect(home().command(["run", "--source", "http", "--port", port]).stderr).toMatch(
    /Cannot serve on port \d+: .*in use/
  )
})

it("filters the trace", () => {
  const user = home()
  user.feed(day())
  const count = (...flags) => user.json("traces", ...flags).length
  expect(count()).toBe(66)
  expect([
    count("--device", "tablet"),
    count("--type", "error"),
    count("--window", "local-3"),
    count("-n", "5")
  ]).toEqual([2, 1, 2, 5])
  expect([
    count("--since", "10m"),
    count("--until", `${T + minute}`),
    count("--app", "bank"),
    count("--dead-letters")
  ]).toEqual([3, 5, 3, 0])
  expect(user.json("traces", "--outcome", "effective", "--route", "LocalEvaluator")).toMatchObject([
    { trigger: "low_battery" }
  ])
  expect(user.command(["traces", "-n", "2", "--device", "local"]).stdout).toMatch(
    /local-31 +low_battery +LocalEvaluator .*ReleaseMemory self \(simulated\)\n/
  )
})

it("follows the trace", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  const follower = spawn(process.execPath, [cli, "traces", "--follow"], { env: environment(user.path) })
  onTestFinished(() => follower.kill())
  let printed = ""
  follower.stdout.on("data", (chunk) => (printed += chunk))
  for (const device of ["one", "two"]) {
    await daemon.call(`/v1/events?device=${device}`, { body: jsonl([Rows.foreground(T, "mail")]) })
    await until(() => printed.includes(`${device}-1`))
  }
  expect(printed.trim().split("\n")).toHaveLength(2)
})

it("tells a window's story", () => {
  const user = home()
  user.feed(day())
  expect(user.json("explain").at(-1)).toEqual(user.json("traces").at(-1))
  const story = user.command(["explain", "local-31"]).stdout
  for (const part of [
    /^Window local-31 of device local/,
    /bank posted a notification, 32 characters of Latin text, labelled VerificationCode/,
    /because a notification arrived\n +Route +LocalEvaluator: fired early/,
    /Next app +\d+% mail: .*it tends to follow/,
    /Release memory of the collector itself \(RuleBased: low battery, 90% sure\)\. Allowed, and simulated/,
    /Denied: already done a short while before/
  ])
    expect(story).toMatch(part)
  expect(user.command(["explain", "local-9"]).stdout).toContain("None, because its trigger was too long ago")
  expect(user.json("explain", "local-31.1.0")).toHaveLength(3)
  expect(user.command(["explain", "local-99"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("No window local-99")
  })
})

it("gives its status, running or not", async () => {
  const user = home()
  expect(user.command(["status"]).stdout).toMatch(/Daemon +not running/)
  const daemon = await user.start(["http"])
  await daemon.call("/v1/events", { body: jsonl(day(T + Math.floor((Date.now() - T) / (24 * hour) - 3) * 24 * hour)) })
  expect(user.command(["status"]).stdout).toMatch(
    /Pipeline +Aggregating, with 2 devices\n.*Aggregating 2.*\nSources +http: running, 33 accepted, 1 rejected\nBreakers +CloudLlm not configured, LocalEvaluator closed/
  )
  await daemon.stop("SIGKILL")
  const [{ accuracy, daemon: running }] = user.json("status")
  expect([running, accuracy.switches, accuracy.hit_at_1 > 70, accuracy.previous_app]).toEqual([null, 29, true, 0])
})

it("completes its commands in a shell", () => {
  expect(home().command(["--completions", "bash"]).stdout).toContain("--data-dir")
})
