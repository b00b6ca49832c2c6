import { Effect, Schema } from "effect"
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { check } from "../../../layers/aci/bridges/Configured.ts"
import { Config } from "../../../schema/Config.ts"
import { phones } from "../../android/Phones.ts"
import { home, scratch, until } from "../../processes.ts"
import { controller, isAlive } from "./support.ts"

const nasty = "a b'; touch made; '$(touch made)`touch made`\"\n* {n} $&"
const text = { type: "string" }

const declared = async (kind, declaration, more) => {
  const c = await controller({ [kind]: { "main.it": { description: "", ...declaration } }, ...more })
  return Object.assign((params) => c.invoke("main.it", params), { c })
}

it("puts a value into one argument of a command, where it is no option and no shell text", async () => {
  const cwd = scratch()
  const params = {
    a: text,
    n: { type: "integer", default: -1, maximum: 5 },
    b: { ...text, default: "-b", allow_dash: true }
  }
  const call = await declared("commands", {
    command: "printf",
    args: ["[%s]", "{a}", "-n={n}", "{b}", "{x}"],
    params,
    cwd
  })
  expect(call.c.find("main.it").risk).toBe("Medium")
  expect((await call({ a: nasty })).data.stdout).toBe(`[${nasty}][-n=-1][-b][{x}]`)
  expect(readdirSync(cwd)).toEqual([])
  for (const bad of [{}, { a: "--help" }, { a: "\0" }, { a: ["x"] }, { a: "", n: 6 }, { a: "", x: "" }])
    expect((await call(bad)).error.code).toBe("bad_params")
})

it("bounds a command's output, and reports its failure", async () => {
  const call = await declared("commands", { command: "sh", args: ["-c", "yes | head -c 3000000; exit 4"] })
  const { detail } = (await call({})).error
  expect([detail.status, detail.truncated, detail.stdout.length]).toEqual([4, true, 65_536])
})

it("kills a command's whole group at the time limit", async () => {
  const cwd = scratch()
  const args = ["-c", "trap '' TERM; sleep 60 & echo $! > pid; wait"]
  const call = await declared("commands", { command: "sh", args, cwd }, { timeout_secs: 0.3 })
  expect(await call({})).toMatchObject({ code: 504 })
  await until(() => !isAlive(Number(readFileSync(join(cwd, "pid"), "utf8"))), 3000)
})

const phoneWith = (tool, script) => {
  const adb = phones()
  vi.stubEnv("ADB", adb.adb)
  onTestFinished(() => void vi.unstubAllEnvs())
  const phone = adb.add("p1")
  const answer = (lines) => phone.tool(tool, `printf '%s\\0' "$@" > "$PHONE/argv"\n${lines}`)
  answer(script)
  return Object.assign(phone, { answer, argv: () => phone.read("argv").split("\0").slice(0, -1) })
}

it("sends a broadcast with typed extras, and none to a receiver that is not there", async () => {
  const phone = phoneWith("am", `echo 'Broadcast completed: result=-1, data="done"'`)
  phone.tool("cmd-package", "echo '1 receivers found:'")
  const call = await declared("intents", {
    serial: "p1",
    kind: "broadcast",
    component: "org.a/.R$In",
    extras: { text: "{a}", at: "{n}", label: "no. {n}", quiet: true, level: 0.5 },
    params: { a: text, n: { type: "long" } }
  })
  expect((await call({ a: nasty, n: 7 })).data).toEqual({ result: -1, data: "done", received: true })
  expect(phone.argv().join("|")).toBe(
    `broadcast|-n|org.a/.R$In|--es|text|${nasty}|--el|at|7|--es|label|no. 7|--ez|quiet|true|--ef|level|0.5`
  )
  expect(readdirSync(phone.folder)).not.toContain("made")
  phone.tool("cmd-package", "echo 'No receivers found'")
  expect((await call({ a: "", n: 1 })).error.message).toContain("no receiver")
  phone.unplug()
  expect(await call({ a: "", n: 1 })).toMatchObject({ code: 503 })
})

it.each([
  ["activity", "Starting: Intent { }\nStatus: ok", "Starting: Intent { }\nError: Activity not started"],
  ["service", "Starting service: Intent { }", "Starting service: Intent { }\nError: Not found; no service started."]
])("believes what am says of a %s, and not its status", async (kind, success, failure) => {
  const phone = phoneWith("am", `echo '${success}'`)
  const call = await declared("intents", {
    serial: "p1",
    kind,
    action: "a.VIEW",
    data: "geo:0,0?q={a}",
    params: { a: text }
  })
  expect(await call({ a: "x&y z" })).toMatchObject({ code: 200 })
  expect(phone.argv().at(-1)).toBe("geo:0,0?q=x%26y%20z")
  phone.answer(`echo '${failure}'`)
  expect(await call({ a: "" })).toMatchObject({ error: { code: "handler_failed" } })
})

it("reads a content query's rows, and its silent failure", async () => {
  const rows = "Row: 0 _id=1, name=a, b\nc\nRow: 1 _id=2, name=NULL\nRow: 2 _id=3, name=d"
  const phone = phoneWith("content", `echo '${rows}'`)
  const call = await declared("queries", {
    serial: "p1",
    uri: "content://notes/by/{a}",
    columns: ["_id", "name"],
    where: "_id > 5-{n}",
    max_rows: 2,
    params: { a: text, n: { type: "integer", default: -1 } }
  })
  expect((await call({ a: "x/y" })).data).toEqual({
    rows: [
      { _id: "1", name: "a, b\nc" },
      { _id: "2", name: null }
    ],
    truncated: true
  })
  expect(phone.argv().join("|")).toBe("query|--uri|content://notes/by/x%2Fy|--projection|_id:name|--where|_id > 5-(-1)")
  for (const bad of [{ a: ".." }, { a: "" }, { a: "x", n: "1 OR 1" }])
    expect(await call(bad)).toMatchObject({ code: 400 })
  phone.answer("echo 'Row: 0 _id=1, title=a'")
  expect(await call({ a: "x" })).toMatchObject({ code: 500 })
  phone.answer("echo 'No result found.'")
  expect((await call({ a: "x" })).data.rows).toEqual([])
  phone.answer("echo 'Error while accessing provider:notes' >&2")
  expect(await call({ a: "x" })).toMatchObject({ code: 500 })
})

const withSettings = (toml, ...args) => {
  const user = home()
  writeFileSync(user.at("c.toml"), toml)
  return { ...user.command(["config", ...args, "--config", user.at("c.toml")]), user }
}

const common = 'description = ""\nparams.a = { type = "string" }'

it.each([
  [`[aci.commands."main.a"]\n${common}\ncommand = "sh"\nargs = ["-c", "echo {a}"]`, "a shell would run"],
  [`[aci.commands."main.a"]\n${common}\ncommand = "env"\nargs = ["bash", "-c", "--", "{a}"]`, "a shell would run"],
  [`[aci.commands."main.a"]\n${common}\ncommand = "echo"\nargs = ["{aa}"]`, "{a} is used nowhere"],
  [`[aci.commands."main.dipecs.a"]\n${common}\ncommand = "echo"\nargs = ["{a}"]`, "outside main.dipecs"],
  [`[aci.queries."main.a"]\n${common}\nserial = "p"\nuri = "content://a"\ncolumns = ["a"]\nwhere = "a = {a}"`, "SQL"],
  [`[aci.queries."main.a"]\n${common}\nserial = "p"\nuri = "content://{a}"\ncolumns = ["a"]`, "fixed authority"]
])("refuses the declaration %j", (toml, words) => expect(withSettings(toml, "check").stderr).toContain(words))

it("shows no value of a program's variables, and finds programs from the file's folder", () => {
  const { stdout, user } = withSettings('[aci.mcp_servers.s]\ncommand = "bin/s"\nenv = { KEY = "hush" }')
  expect(stdout).toContain(`"command" = "${user.at("bin/s")}"`)
  expect(stdout).toContain('"KEY" = "(hidden)"')
})

it("takes the examples of its page", () => {
  const page = readFileSync(join(import.meta.dirname, "../../../docs/bridges.md"), "utf8")
  const toml = [...page.matchAll(/```toml\n(.*?)```/gs)].map(([, block]) => block).join("")
  expect(withSettings(toml, "check")).toMatchObject({ status: 0, stderr: "" })
})

it("says whether the configured programs are there", () => {
  const config = Schema.decodeSync(Config)({ aci: { mcp_servers: { a: { command: "sh" }, b: { command: "/tmp" } } } })
  expect(Effect.runSync(check(config)).map(({ state }) => state)).toEqual(["works", "broken"])
})

it("says plainly what a provider's name may be", () => {
  expect(home().command(["aci", "grant", "a b"]).stderr).toContain('"a b". Expected a name of')
})

it("says when aci.risks names nothing that is offered", async () => {
  const commands = { "main.door.open": { description: "Opens", command: "true", risk: "Low" } }
  const c = await controller({ commands, risks: { "main.door.opn": "High", "main.door.open": "Medium" } })
  expect(c.status("dipecs").detail).toBe("No provider is or offers main.door.opn, which aci.risks names.")
})
