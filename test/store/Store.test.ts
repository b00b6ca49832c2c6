import { chmodSync, cpSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { lines } from "../../bench/Recording.ts"
import { Rows } from "../../layers/testing.ts"
import { cli, eventsIn, home, jsonl, node, parseLines, postgres, run, sqlIn, until } from "../processes.ts"
import { envelope, hour, minute, T } from "../support.ts"

const person = (count) => [...lines("sparse", count)].map((line) => JSON.parse(line))
const forecasts = (records) => records.filter(({ firing }) => firing === "early").map(({ forecast }) => forecast)

it("carries habits over stops and kills, so that it forecasts as one run does", async () => {
  const user = home()
  const rows = person(3000)
  for (const [from, signal] of [
    [0, "SIGKILL"],
    [1000, "SIGTERM"],
    [2000, "SIGKILL"]
  ]) {
    const daemon = await user.start(["http"])
    await daemon.call("/v1/events", { body: jsonl(rows.slice(from, from + 1000)) })
    await daemon.stop(signal)
  }
  const replayed = parseLines(user.command(["replay", "-", "-o", "-"], { input: jsonl(rows) }).stdout)
  expect(forecasts(user.json("traces"))).toEqual(forecasts(replayed))
})

it("traces each event once when the settings change between a kill and the restart", async () => {
  const user = home()
  const rows = Array.from({ length: 50 }, (_, index) => Rows.foreground(T + index * 1700, `app${index}`))
  const daemon = await user.start(["http"])
  await daemon.call("/v1/events", { body: jsonl(rows) })
  await daemon.stop("SIGKILL")
  user.feed([], { DIPECS_WINDOW_SECS: "37", DIPECS_EARLY_FIRINGS: "false" })
  expect(user.apps()).toEqual(rows.map((_, index) => `app${index}`))
})

it("refuses a second daemon, a newer store and a file that is no store", async () => {
  const user = home()
  const refusal = (...args) => user.command(args, { input: "" })
  const daemon = await user.start(["http"])
  expect(refusal("run", "--source", "stdin")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`already running on ${user.folder} (pid ${daemon.child.pid})`)
  })
  expect(user.json("status")[0].daemon.pid).toBe(daemon.child.pid)
  await daemon.stop()
  sqlIn(user, "INSERT INTO migrations (migration_id, name) VALUES (99, 'future')")
  for (const args of [["run", "--source", "stdin"], ["traces"]])
    expect(refusal(...args)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^dipecs: .*newer dipecs \(format 99.*\n$/)
    })
  if (postgres) return
  const other = home()
  other.feed([])
  writeFileSync(join(other.folder, "dipecs.db"), "x".repeat(5000))
  expect(other.command(["traces"]).stderr).toMatch(/Cannot open the store .*not a database.*delete it\n$/)
})

it.skipIf(postgres)("names a file of the store that it may not write", () => {
  const user = home()
  user.feed([])
  cpSync(dirname(cli), user.at("cli"), { recursive: true })
  const asUser = process.getuid() === 0 ? "process.setuid(65534);" : ""
  if (asUser) run("chown", ["-R", "65534", user.path])
  chmodSync(join(user.folder, "dipecs.db"), 0o400)
  for (const command of ["pause", "doctor"]) {
    const options = { cwd: user.path, env: environment(user.path, { DIPECS_SOURCES: "stdin" }) }
    const { status, stderr, stdout } = node(
      ["--eval", `${asUser} require("./cli/main.js")`, "dipecs", command],
      options
    )
    expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(/permission denied.*dipecs\.db/)])
  }
})

it.skipIf(postgres)("says how to get rid of a damaged store", () => {
  const user = home()
  user.feed(person(500))
  const file = join(user.folder, "dipecs.db")
  writeFileSync(file, readFileSync(file).fill(7, 8192))
  expect(user.command(["forget", "--yes"]).stderr).toContain("delete its data folder")
})

it("starts a device afresh when its state is damaged, and keeps its trace", () => {
  const user = home()
  user.feed([Rows.foreground(T, "mail"), Rows.foreground(T + minute, "maps")])
  sqlIn(user, "UPDATE states SET body = '{}'")
  user.feed([Rows.foreground(T + 2 * minute, "news")])
  expect(user.apps()).toEqual(["mail", "maps", "news"])
})

it("deletes the oldest records by size and by age, and shrinks its file", async () => {
  const user = home()
  user.feed(person(4000))
  const before = user.json("traces")
  const retain = async (env, isDone) => {
    const daemon = await user.start(["http"], env)
    await until(async () => isDone((await daemon.status()).store))
    await daemon.stop()
    return user.json("traces")
  }
  const after = await retain({ DIPECS_STORE_MAX_MB: "2" }, ({ bytes }) => bytes <= 2 << 20)
  expect(after.length).toBeGreaterThan(200)
  expect(after).toEqual(before.slice(-after.length))
  if (!postgres) expect(statSync(join(user.folder, "dipecs.db")).size).toBeLessThan(2.1 * 2 ** 20)
  sqlIn(user, "UPDATE records SET stored_ms = 1000 WHERE seq <= (SELECT max(seq) - 10 FROM records)")
  expect(await retain({}, ({ oldest_ms }) => oldest_ms > 1000)).toEqual(before.slice(-10))
})

it("ages records out behind those that were stored while the clock ran ahead", async () => {
  const user = home()
  user.feed(person(1000))
  sqlIn(user, "UPDATE records SET stored_ms = CASE WHEN seq <= 600 THEN 4000000000000 ELSE 1000 END")
  await user.start(["http"])
  await until(() => sqlIn(user, "SELECT 1 FROM records WHERE stored_ms = 1000").length === 0)
})

it("ends a page of large records early, and loses none", async () => {
  const user = home()
  user.feed(person(20))
  sqlIn(user, `UPDATE records SET body = '"' || ${postgres ? "repeat('0', 1000000)" : "hex(zeroblob(500000))"} || '"'`)
  const { has_more, records } = (await (await user.start(["http"])).call("/v1/traces")).body
  expect([records.length, has_more]).toEqual([5, true])
  expect(user.json("traces")).toHaveLength(sqlIn(user, "SELECT 1 FROM records").length)
})

it("does not count what was forgotten toward its size", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  for (const [device, length] of Object.entries({ a: 50, gone: 2000, z: 50 })) {
    const rows = Array.from({ length }, (_, index) => Rows.foreground(T + index * minute, `app${index % 5}`))
    await daemon.call(`/v1/events?device=${device}`, { body: jsonl(rows) })
  }
  await daemon.stop()
  const size = () => user.json("status")[0].store.bytes
  const before = size()
  user.json("forget", "--device", "gone", "--yes")
  expect(size()).toBeLessThan(before / 3)
})

it.each(["12/hush", "hush#1", "hu?sh"])(
  "refuses a database's URL with the bare password %s, and does not show it",
  (password) => {
    const { status, stderr, stdout } = home().command(["config", "check"], {
      env: { DIPECS_DATABASE_URL: `postgres://localhost:${password}@localhost/db` }
    })
    expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(/^(?!.*(?:hush|hu\?sh)).*percent-encoded/s)])
  }
)

it("replays its own records to the same events and forecasts, in whatever order they were stored", () => {
  const user = home()
  const rows = person(600)
  user.feed(rows)
  const replay = (records, ...flags) =>
    parseLines(user.command(["replay", "-", "-o", "-", ...flags], { input: jsonl(records) }).stdout)
  const stored = user.json("traces")
  const shuffled = [...stored.slice(0, 100), ...stored.slice(110, 130), ...stored.slice(100, 110), ...stored.slice(130)]
  expect(replay(shuffled, "--format", "trace").at(-1).audit_hash).toBe(replay(rows).at(-1).audit_hash)
  const longer = replay(stored, "--format", "trace", "--window-secs", "600")
  expect(eventsIn(longer)).toEqual(eventsIn(stored))
  expect(longer.at(-1).windows_closed).toBeLessThan(200)
})

it("ages the journal's events out with the records, and a device after a year", async () => {
  const user = home()
  user.feed([
    Rows.foreground(T + 123, "mail"),
    Rows.foreground(T + minute, "maps"),
    envelope(Rows.foreground(T, "game"), { device_id: "old" })
  ])
  sqlIn(user, `UPDATE states SET stored_ms = CASE device_id WHEN 'old' THEN 1 ELSE ${Date.now() - 100 * 24 * hour} END`)
  const daemon = await user.start(["http"])
  await until(() => sqlIn(user, "SELECT 1 FROM states").length === 1)
  await daemon.stop()
  expect(sqlIn(user, "SELECT device_id, is_snapshot FROM states")).toEqual([{ device_id: "local", is_snapshot: 1 }])
})

it("records only so many rejected rows, so that junk pushes no history out", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  expect((await daemon.call("/v1/events?device=junk", { body: "x\n".repeat(5000) })).body.rejected).toBe(5000)
  expect(user.json("traces", "--device", "junk").length).toBeLessThanOrEqual(2000)
})

it.skipIf(postgres)("ends with status 1, and says so, when it could not store all", () => {
  const user = home()
  const limited = [
    "-c",
    'ulimit -f 600; exec "$0" "$@"',
    process.execPath,
    cli,
    "run",
    "--source",
    "stdin",
    "--port",
    "0"
  ]
  const { status, stderr } = run("sh", limited, { input: jsonl(person(2000)), env: environment(user.path) })
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/dipecs: The last \d+ events and records were not stored/)
  ])
})

it("counts only the last week's switches as the last week's, and those from the future as today's", async () => {
  const user = home()
  const daemon = await user.start(["http"])
  const switchesAfter = async (fromMs) => {
    const rows = Array.from({ length: 20 }, (_, index) => Rows.foreground(fromMs + index * minute, `app${index % 3}`))
    await daemon.call(`/v1/events?device=d${fromMs}`, { body: jsonl(rows) })
    return (await daemon.status()).accuracy?.switches ?? 0
  }
  expect(await switchesAfter(Date.now() - 9 * 24 * hour)).toBe(0)
  const recent = await switchesAfter(Date.now() - 3 * 24 * hour)
  expect(recent).toBeGreaterThan(10)
  expect(await switchesAfter(Date.now() + 900 * 24 * hour)).toBe(2 * recent)
  await daemon.stop()
  user.feed([], { DIPECS_STORE_MAX_AGE_DAYS: "1" })
  expect(user.json("status")[0].accuracy.switches).toBeGreaterThanOrEqual(2 * recent)
})
