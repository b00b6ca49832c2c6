// An MCP server of an old protocol version, which lists two tools to a page and can gain more.
import { writeFileSync } from "node:fs"
import { createInterface } from "node:readline"

const names = ["grow", "crash", "fail", "env", "get-sum", "get_sum", "getSum", "3D/ü", "x".repeat(90)]
const tools = names.map((name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }))
tools.push({ name: "schemaless" })
const write = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }))

console.log("A banner")
process.stdin.on("end", () => process.argv[2] && writeFileSync(process.argv[2], ""))
createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  if (method === "initialize") write({ id, result: { protocolVersion: "2024-11-05", capabilities: { tools: {} } } })
  if (method === "tools/list") {
    const at = Number(params.cursor ?? 0)
    write({
      id,
      result: { tools: tools.slice(at, at + 2), nextCursor: at + 2 < tools.length ? `${at + 2}` : undefined }
    })
  }
  if (method !== "tools/call") return
  if (params.name === "crash") process.exit(3)
  if (params.name === "grow") {
    tools.push({ name: "grown", inputSchema: { type: "object" } })
    write({ method: "notifications/tools/list_changed" })
  }
  if (params.arguments.size) return write({ id, result: { content: "x".repeat(params.arguments.size) } })
  const structuredContent = { name: params.name, pid: process.pid, env: process.env }
  write({ id, result: { content: [], structuredContent, isError: params.name === "fail" } })
})
