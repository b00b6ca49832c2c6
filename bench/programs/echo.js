// Round trips to an echo tool in another process: echo.js aci|mcp FOLDER [serve]
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"

const [kind, folder, role] = process.argv.slice(2)
const server = [...process.execArgv, import.meta.filename, kind, folder, "serve"]
const params = { text: "The quick brown fox jumps over the lazy dog" }

const check = (text) => {
  if (text !== params.text) throw new Error(`The echo was ${text}`)
}

/** `lane(count)` makes that many calls, one after another. */
const measure = async (lane) => {
  const run = (count, width) => Promise.all(Array.from({ length: width }, () => lane(count / width)))
  const rate = async (count, width) => {
    await run(count / 2, width)
    const start = performance.now()
    await run(count, width)
    return (count * 1000) / (performance.now() - start)
  }
  console.log(JSON.stringify({ sequential: await rate(20_000, 1), pipelined: await rate(64_000, 32) }))
}

const aci = async () => {
  const { Capability, Endpoint, Provider } = await import("dipecs/aci")
  const { Effect, Schema } = await import("effect")
  const manifest = join(folder, "echo.json")
  if (role === "serve") {
    const spec = {
      id: "main.echo",
      description: "Echoes.",
      risk: "Low",
      params: Schema.Struct({ text: Schema.String })
    }
    await Provider.start({ name: "echo", manifest, capabilities: [Capability.make(spec, ({ text }) => ({ text }))] })
    process.stdin.on("end", () => process.exit()).resume()
    return console.log("ready")
  }
  const child = spawn(process.execPath, server, { stdio: ["pipe", "pipe", "inherit"] })
  await once(child.stdout, "data")
  const { endpoint, token_file } = JSON.parse(readFileSync(manifest, "utf8"))
  const request = { action: "main.echo", params, token: readFileSync(token_file, "utf8"), caller: "dipecs" }
  await Effect.gen(function* () {
    const call = yield* Endpoint.connect(endpoint)
    const lane = Effect.fnUntraced(function* (count) {
      for (let done = 0; done < count; done++) check((yield* call(request)).data.text)
    })
    yield* Effect.promise(() => measure((count) => Effect.runPromise(lane(count))))
  }).pipe(Effect.scoped, Effect.runPromise)
  child.stdin.end()
}

const mcp = async () => {
  if (role === "serve") {
    const { McpServer } = await import("@modelcontextprotocol/server")
    const { StdioServerTransport } = await import("@modelcontextprotocol/server/stdio")
    const { z } = await import("zod")
    const tools = new McpServer({ name: "echo", version: "1" })
    tools.registerTool("echo", { inputSchema: z.object({ text: z.string() }) }, ({ text }) => ({
      content: [{ type: "text", text }]
    }))
    return tools.connect(new StdioServerTransport())
  }
  const { Client } = await import("@modelcontextprotocol/client")
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio")
  const client = new Client({ name: "bench", version: "1" })
  await client.connect(new StdioClientTransport({ command: process.execPath, args: server }))
  await measure(async (count) => {
    for (let done = 0; done < count; done++)
      check((await client.callTool({ name: "echo", arguments: params })).content[0].text)
  })
  await client.close()
}

await { aci, mcp }[kind]()
