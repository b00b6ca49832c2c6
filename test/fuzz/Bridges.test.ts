import { Effect } from "effect"
import { EventEmitter } from "node:events"
import { PassThrough } from "node:stream"
import { expect, it, vi } from "vitest"
import * as Android from "../../layers/aci/bridges/Android.ts"
import * as Mcp from "../../layers/aci/bridges/Mcp.ts"
import * as Catalog from "../../layers/aci/controller/Catalog.ts"
import * as Params from "../../layers/aci/controller/Params.ts"
import { spoil } from "./SpoiltJson.ts"

// A process for each case would be a hundred times as slow.
const outside = vi.hoisted(() => ({ child: undefined, stdout: "" }))
vi.mock("../../layers/aci/controller/Programs.ts", async (original) => ({
  ...(await original()),
  start: () => Effect.sync(() => outside.child)
}))
vi.mock("../../layers/android/Adb.ts", async (original) => ({
  ...(await original()),
  shell: () => Effect.sync(() => ({ status: 0, stdout: outside.stdout, stderr: "" }))
}))

const inputSchema = { type: "object", properties: { a: { type: "string", enum: ["x"] } }, required: ["a"] }
const results = {
  initialize: { protocolVersion: "2025-11-25" },
  "tools/list": { tools: [{ name: "echo", title: "Echo", description: "Echoes.", inputSchema }] },
  "tools/call": { content: [{ type: "text", text: "hi" }], structuredContent: { a: 1 }, isError: false }
}

it("takes whatever an MCP server writes, and passes on only what can be written again", async () => {
  let calls = 0
  await spoil(300, async ({ either, json, pick }) => {
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()]
    outside.child = Object.assign(new EventEmitter(), { stdin, stdout, stderr })
    stdin.on("data", (line) => {
      const { id, method } = JSON.parse(line)
      if (!results[method]) return
      const [key, value] =
        pick([..."0123456789"]) === "0" ? ["error", { code: 1, message: "" }] : ["result", results[method]]
      const answer = `${either({ id: "ping", method: "ping" })}\n{"id":${id},"${key}":${json(value, 25)}}\n`
      setImmediate(() => stdout.write(answer))
    })
    await Effect.gen(function* () {
      const link = yield* Mcp.open("s", {}, () => {})
      const { data = [] } = yield* link.list(true)
      for (const { id, params_schema } of Catalog.admit(data, { permissions: [] }).capabilities) {
        Params.fault(params_schema, JSON.parse(json({ a: "x" }, 4)))
        calls += Number(JSON.stringify([data, yield* link.call(id, {})]).length > 0)
      }
    }).pipe(Effect.scoped, Effect.runPromise)
  })
  expect(calls).toBeGreaterThan(30)
})

it("gives a content query's rows only if they account for all that the phone printed", async () => {
  const query = { serial: "p", uri: "content://a", columns: ["_id", "name", "body"], params: {}, max_rows: 100 }
  const printed = (rows) =>
    rows
      .map(
        (row, at) =>
          `Row: ${at} ${Object.entries(row)
            .map(([k, v]) => `${k}=${v ?? "NULL"}`)
            .join(", ")}`
      )
      .join("\n")
  const sound = printed([0, 1, 2].map((_id) => ({ _id, name: "a, b", body: _id ? "c\nd" : null })))
  await spoil(1000, async ({ text }) => {
    outside.stdout = `${text(sound)}\n`
    const { data } = await Effect.runPromise(Android.queries.run(query, {}))
    if (data) expect(`${printed(data.rows)}\n`).toBe(outside.stdout)
  })
})
