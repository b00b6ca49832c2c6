import { Effect } from "effect"
import { execSync, spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { open } from "node:fs/promises"
import { dirname, join } from "node:path"
import { expect, it } from "vitest"
import * as Recording from "../../bench/Recording.ts"
import { Rows } from "../../layers/testing.ts"
import { cli, dipecs, jsonl, node, parseLines, root, run, scratch } from "../processes.ts"
import { minute, replay, settings, T, withoutLatency } from "../support.ts"

const sample = "examples/sample-day.jsonl"
const rows = jsonl([
  Rows.foreground(T, "mail"),
  Rows.system(T + 3000, { battery_pct: 5 }),
  Rows.foreground(T + minute, "maps")
])
const trace = (input, ...flags) => parseLines(dipecs(["replay", "-", "--output", "-", ...flags], { input }).stdout)

it("tells a person what happened, and why", () => {
  const { status, stderr, stdout } = dipecs(["replay", "-"], {
    input: `${rows}oops\n{"rawEvent":{"ScreenState":{}}}\n`
  })
  expect([status, stderr]).toEqual([0, ""])
  for (const line of [
    /5 lines: 3 events, 2 rejected/,
    /2 windows, and 3 early firings/,
    /2 +RuleBased +little happened/,
    /Actions \(simulated\)\n +1 +ReleaseMemory/,
    /ReleaseMemory +already done/,
    /not JSON +line 4/,
    /a field is missing: ScreenState.timestamp_ms +line 5/
  ]) {
    expect(stdout).toMatch(line)
  }
})

it("writes the trace to a file that only its owner reads, with the hash that the manual describes", () => {
  const [cwd, input] = [scratch(), `${readFileSync(join(root, sample), "utf8")}oops\n`]
  const output = join(cwd, "trace.ndjson")
  const { stdout } = dipecs(["replay", "-", "--output", output, "--json"], { input })
  const lines = readFileSync(output, "utf8").split(/(?<=\n)/)
  expect(stdout).toBe(lines.pop())
  const [recipe] = /^sed .*/m.exec(readFileSync(join(root, "docs/trace.md"), "utf8"))
  expect(execSync(recipe, { cwd, encoding: "utf8" })).toContain(JSON.parse(stdout).audit_hash)
  expect(statSync(output).mode & 0o777).toBe(0o600)
})

it("keeps stdout for the trace when it goes there", () => {
  const { stderr, stdout } = dipecs(["replay", sample, "-o", "-"])
  expect(parseLines(stdout).at(-1).type).toBe("summary")
  expect(stderr).toContain("Audit hash")
})

it("gives the same hash whatever the line ends or the machine's zone, and another for other settings", () => {
  const hash = (input, env, ...flags) =>
    JSON.parse(dipecs(["replay", "-", "--json", ...flags], { input, env }).stdout).audit_hash
  const clean = hash(`${rows}oops\n`, {})
  expect(hash(`\uFEFF${rows.replaceAll("\n", "\r\n\r\n")}oops`, { TZ: "Asia/Tokyo" })).toBe(clean)
  expect(hash(`${rows}oops\n`, {}, "--no-early")).not.toBe(clean)
})

it("gives a long recording, which two threads share, the records that the library gives", async () => {
  const odd = ["", "oops", '{"rawEvent":null}', '{"rawEvent":{"ScreenState":{}}}', "\uFEFF"]
  const lines = [...Recording.lines("dense", 30_000)].flatMap((line, index) =>
    index % 97 === 0 ? [`${line}\r`, odd[index % odd.length], line] : line
  )
  lines.splice(20_000, 0, "x".repeat(2 ** 21))
  const file = join(scratch(), "rows.jsonl")
  writeFileSync(file, lines.join("\n"))
  const { records, totals } = await Effect.runPromise(replay(lines, settings({ early_firings: false })))
  const hardened = "--disallow-code-generation-from-strings"
  const written = parseLines(
    node([hardened, cli, "replay", file, "--no-early", "--output", "-"], { env: { XDG_CONFIG_HOME: dirname(file) } })
      .stdout
  )
  expect(written.pop()).toMatchObject(totals)
  expect(withoutLatency(written)).toEqual(withoutLatency(records))
})

it.each([
  [["help"], ["--help"]],
  [
    ["help", "replay"],
    ["replay", "--help"]
  ],
  [["version"], ["--version"]]
])("takes %j for %j", (words, flags) => {
  expect(dipecs(words)).toMatchObject({ status: 0, stdout: dipecs(flags).stdout })
})

it("starts from its bytecode, and alike without it", () => {
  const program = `const { script } = require(${JSON.stringify(cli)}); console.error(script.cachedDataRejected)`
  expect(node(["--eval", program, "dipecs", "--version"]).stderr).toBe("false\n")
  const copy = scratch()
  cpSync(dirname(cli), copy, { recursive: true, filter: (path) => !path.endsWith(process.arch) })
  expect(node([join(copy, "main.js"), "replay", sample, "--json"]).stdout).toBe(
    dipecs(["replay", sample, "--json"]).stdout
  )
})

it("tells an older Node which one it needs", () => {
  const program = `Object.defineProperty(process.versions, "node", { value: "24.1.0" }); require(${JSON.stringify(cli)})`
  expect(node(["--eval", program, "dipecs", "--version"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("needs Node 26")
  })
})

it("follows its flags", () => {
  expect(trace(rows, "--window-secs", "2", "--no-early", "--timezone", "+08:00").slice(0, -1)).toMatchObject(
    [T, T + 3000, T + minute].map((start) => ({ firing: "final", window_end_ms: start + 2000, utc_offset_min: 480 }))
  )
})

it("replays an empty file to an empty trace", () => {
  expect(trace("")).toMatchObject([{ type: "summary", lines_total: 0 }])
})

it.each([
  [["replay", "missing.jsonl"], /Cannot read missing.jsonl: no such file/],
  [["replay", "docs"], /it is a folder/],
  [["replay", "LICENSE"], /not JSON Lines.*line 1: not JSON.*--format.*csv/],
  [["replay", sample, "--output", "missing/trace"], /Cannot write missing\/trace: no such file/],
  [["replay", sample, "--window-secs", "0"], /window_secs/],
  [["replay", sample, "--timezone", "Mars"], /time zone/],
  [["replay", sample, "--format", "xml"], /format/],
  [["replay", sample, "--erly"], /--erly in command dipecs replay\. Did you mean --early\? \(see/],
  [["replay", sample, "--timezone", "-05:00"], /--timezone=VALUE/],
  [["open", "--url", "dipecs.example.org"], /--url.*such as https:/],
  [["replay"], /file/]
])("fails on %j with one line", (args, cause) => {
  const { status, stderr, stdout } = dipecs(args)
  expect([status, stdout, stderr.split("\n").length]).toEqual([1, "", 2])
  expect(stderr).toMatch(cause)
})

it.runIf(existsSync("/dev/full"))("fails when the disk is full", () => {
  expect(dipecs(["replay", sample, "--output", "/dev/full"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no space left")
  })
})

it("never overwrites its input, under any name", () => {
  const folder = scratch()
  const [input, link] = [join(folder, "rows.jsonl"), join(folder, "link")]
  writeFileSync(input, rows)
  symlinkSync(input, link)
  expect(dipecs(["replay", input, "--output", link]).status).toBe(1)
  expect(dipecs(["replay", "missing.jsonl", "--output", input]).status).toBe(1)
  expect(run("sh", ["-c", '"$0" "$1" replay - --output "$2" < "$2"', process.execPath, cli, input]).status).toBe(1)
  expect(readFileSync(input, "utf8")).toBe(rows)
})

it("leaves the output as it was when the arguments are swapped", () => {
  const folder = scratch()
  const [recording, oldTrace] = [join(folder, "rows.jsonl"), join(folder, "trace.ndjson")]
  writeFileSync(recording, rows)
  dipecs(["replay", recording, "--output", oldTrace])
  expect(dipecs(["replay", oldTrace, "--output", recording]).status).toBe(1)
  expect(readFileSync(recording, "utf8")).toBe(rows)
})

it.each(["/dev/stdout >>", "/dev/fd/3 3>>"])("adds to what the shell has opened as %s", (output) => {
  const log = join(scratch(), "log")
  writeFileSync(log, '"earlier"\n')
  run("sh", ["-c", `"$0" "$1" replay - --output ${output} "$2"`, process.execPath, cli, log], { input: rows })
  const lines = parseLines(readFileSync(log, "utf8"))
  expect([lines[0], lines.at(-1).type]).toEqual(["earlier", "summary"])
})

it("writes through a link to a file that is not there yet", () => {
  const folder = scratch()
  symlinkSync("trace.ndjson", join(folder, "link"))
  dipecs(["replay", "-", "--output", join(folder, "link")], { input: rows })
  expect(readFileSync(join(folder, "trace.ndjson"), "utf8")).toContain("audit_hash")
})

it("can be interrupted while it waits for a pipe's reader", async () => {
  const pipe = join(scratch(), "pipe")
  run("mkfifo", [pipe])
  const child = spawn(process.execPath, [cli, "replay", sample, "--output", pipe], { cwd: root })
  const reader = await open(pipe)
  child.kill("SIGINT")
  expect(await once(child, "exit")).toEqual([null, "SIGINT"])
  await reader.close()
})

it("stops quietly when the reader of its trace leaves", () => {
  const { stderr, stdout } = run("sh", [
    "-c",
    '"$0" "$1" replay "$2" --output - | head -n 1',
    process.execPath,
    cli,
    sample
  ])
  expect([parseLines(stdout).length, stderr]).toEqual([1, ""])
})
