import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { fault } from "../../../layers/aci/controller/Params.ts"
import { root, scratch, until } from "../../processes.ts"
import { controller, isAlive } from "./support.ts"

const serving = async (args, env = {}, more = {}) => {
  const c = await controller({ mcp_servers: { s: { command: process.execPath, args, env } }, ...more })
  await until(() => c.status("s").state === "ready")
  return c
}

const standIn = [join(import.meta.dirname, "server.js")]

it("offers the tools of the official reference server, at Medium until that is lowered", async () => {
  const everything = join(root, "node_modules/@modelcontextprotocol/server-everything/dist/index.js")
  const c = await serving([everything, "stdio"], {}, { risks: { "main.s.echo": "Low" } })
  expect([c.find("main.s.echo").risk, c.find("main.s.get_sum").risk]).toEqual(["Low", "Medium"])
  expect(c.status("s").detail).toBeNull()
  expect(fault(c.find("main.s.get_sum").params_schema, { a: 1, b: "2" })).toMatch(/^params.b/)
  expect(fault(c.find("main.s.get_sum").params_schema, { a: 1, b: 2 })).toBeUndefined()
  expect((await c.invoke("main.s.get_sum", { a: 1, b: 2 })).data.content[0].text).toContain("3")
  expect(await c.invoke("main.s.echo", {})).toMatchObject({ error: { code: "handler_failed" } })
})

it("offers the tools of a server on the newest SDK", async () => {
  const program = `import { McpServer } from "@modelcontextprotocol/server"
    import { serveStdio } from "@modelcontextprotocol/server/stdio"
    serveStdio(() => {
      const server = new McpServer({ name: "s", version: "1" })
      server.registerTool("ping", {}, () => ({ content: [{ type: "text", text: "pong" }] }))
      return server
    })`.replace(/"(@[^"]+)"/g, (_, name) => JSON.stringify(import.meta.resolve(name)))
  const c = await serving(["--input-type=module", "--eval", program])
  expect((await c.invoke("main.s.ping", {})).data.content[0].text).toBe("pong")
})

it("reads every page, gives each tool its own id, and follows a change of the list", async () => {
  const c = await serving(standIn)
  const odd = c.status("s").capabilities.slice(4)
  const called = await Promise.all(odd.map((id) => c.invoke(id, {})))
  expect(called.map(({ data }) => data.structuredContent.name)).toEqual([
    "get-sum",
    "get_sum",
    "getSum",
    "3D/ü",
    "x".repeat(90)
  ])
  expect(c.status("s").detail).toContain("Capability 10 is invalid")
  await new Promise((resolve) => setTimeout(resolve, 300))
  await c.invoke("main.s.grow", {})
  expect(await until(() => c.find("main.s.grown"))).toMatchObject({ risk: "Medium" })
})

it("starts a server again after a crash, without the daemon's secrets, and ends it with its setting", async () => {
  vi.stubEnv("DIPECS_API_TOKEN", "hush")
  onTestFinished(() => void vi.unstubAllEnvs())
  const c = await serving(standIn, { OWN: "given" })
  expect(await c.invoke("main.s.fail", {})).toMatchObject({ error: { code: "handler_failed" } })
  expect((await c.invoke("main.s.crash", {})).error).toMatchObject({ code: "unavailable" })
  const { env, pid } = (await c.invoke("main.s.env", {})).data.structuredContent
  expect([env.OWN, env.DIPECS_API_TOKEN]).toEqual(["given", undefined])
  c.configure({})
  await c.refresh()
  expect(c.ids()).toEqual(["main.dipecs.status"])
  await until(() => !isAlive(pid))
})

it("knows the tools at once after a restart, and says when a server is missing", async () => {
  const before = await serving(standIn)
  await before.stop()
  const mcp_servers = { s: { command: process.execPath, args: standIn }, gone: { command: "/nonexistent" } }
  const c = await controller({ mcp_servers }, before.data_dir)
  expect(await c.invoke("main.s.env", {})).toMatchObject({ code: 200 })
  expect(c.status("gone").detail).toContain("was not found (ENOENT)")
})

it("refuses an answer that is too large at once, also beside other calls", async () => {
  const c = await serving(standIn)
  const answers = await Promise.all([2 ** 20, 2 ** 20 - 100, 1].map((size) => c.invoke("main.s.env", { size })))
  expect(answers.map(({ code }) => code)).toEqual([413, 200, 200])
})

it("closes a server's input before it signals it", async () => {
  const farewell = join(scratch(), "ended")
  await (await serving([...standIn, farewell])).stop()
  expect(existsSync(farewell)).toBe(true)
})

it("says what a server wrote when it failed to start", async () => {
  const c = await controller({ mcp_servers: { s: { command: "sh", args: ["-c", "echo Set a KEY >&2; exit 2"] } } })
  await until(() => c.status("s").detail === "Its start failed with: Set a KEY")
})
