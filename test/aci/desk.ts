import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { Effect, Schema } from "effect"
import { execFile } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { Capability, Provider } from "../../layers/aci.ts"
import * as Endpoint from "../../layers/aci/transport/Endpoint.ts"
import { cli, home, until } from "../processes.ts"

export const secret = "Zoë marker 480913"

export const codeOf = ({ error }) => error?.detail?.reason ?? error?.code ?? "ok"

export const configure = async (setup, toml) => {
  mkdirSync(setup.user.at("config/dipecs"), { recursive: true })
  writeFileSync(setup.user.at("config/dipecs/config.toml"), toml)
  setup.daemon.child.kill("SIGHUP")
  await until(() => setup.daemon.log.includes("Reloaded"))
}

export const mcpClient = async ({ user }, mode = "legacy") => {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } })
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [cli, "mcp"], env: environment(user.path) })
  )
  onTestFinished(() => client.close())
  return client
}

const Anything = Schema.Struct({ text: Schema.optionalKey(Schema.Unknown) })

/** A running daemon, and a granted provider in this process that notes what it is asked. */
export const desk = async (env = {}) => {
  const user = home()
  const ran = []
  const offer = (id, risk, answer = (params) => params, more = {}) =>
    Capability.make({ id, risk, description: `Does ${id}.`, params: Anything, ...more }, (params) => {
      ran.push([id, params.text].filter(Boolean).join(" "))
      return answer(params)
    })
  const capabilities = [
    offer("main.note.add", "Low", undefined, { undo: "sub.note.remove" }),
    offer("sub.note.remove", "Low"),
    offer("main.note.fail", "Low", () => Effect.fail(new Capability.Failure({ message: `No room for ${secret}` }))),
    offer("main.door.open", "Medium"),
    offer("main.disk.wipe", "High")
  ]
  const provider = await Provider.start({
    name: "house",
    capabilities,
    manifest: join(user.folder, "aci/house.json"),
    wake: null
  })
  onTestFinished(() => provider.stop())
  // Not the blocking kind, since the provider must answer meanwhile.
  const command = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [cli, ...args], { env: environment(user.path, env) }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr })
      )
    )
  const access = () => JSON.parse(readFileSync(join(user.folder, "callers.json"), "utf8"))
  const it = {
    user,
    ran,
    offer,
    provider,
    command,
    access,
    start: async () => (it.daemon = await user.start(["http"], env)),
    api: async (path, body, method) =>
      (
        await it.daemon.call(path, {
          method,
          body: body && JSON.stringify(body),
          headers: { "content-type": "application/json" }
        })
      ).body,
    review: (id, approved) => it.api(`/v1/approvals/${id}`, { approved }),
    call: (action, params, { caller = "mcp", token = access().tokens[caller] } = {}) =>
      Effect.runPromise(
        Effect.scoped(
          Effect.flatMap(Endpoint.connect(access().endpoint), (send) => send({ action, params, caller, token }))
        )
      )
  }
  await it.start()
  await it.api("/v1/providers/house/grant", {}, "PUT")
  return it
}
