import { Effect, Exit, Layer, Schema, Scope } from "effect"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import * as Controller from "../../../layers/aci/controller/Controller.ts"
import * as Sqlite from "../../../layers/store/sqlite/Sqlite.ts"
import * as Aci from "../../../schema/Aci.ts"
import { Config } from "../../../schema/Config.ts"
import { scratch } from "../../processes.ts"

export const capability = (id, more = {}) => ({
  id,
  name: id,
  description: "",
  params_schema: { type: "object" },
  risk: "Low",
  permissions: [],
  ...more
})

export const isAlive = (pid) => {
  try {
    return !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z")
  } catch {
    return false
  }
}

/** A controller whose effects are promises. */
export const controller = async (aci = {}, data_dir = scratch()) => {
  const scope = Scope.makeUnsafe()
  const stop = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(stop)
  let config
  const configure = (next) =>
    (config = Schema.decodeUnknownSync(Config)({ data_dir, aci: next, breaker: { open_secs: 0.5 } }))
  configure(aci)
  const builtin = { capabilities: [capability("main.dipecs.status")], call: () => Effect.succeed(Aci.ok("builtin")) }
  const store = await Effect.runPromise(
    Layer.buildWithScope(Sqlite.layer(join(data_dir, "db"), Sqlite.inThread), scope)
  )
  const service = await Effect.runPromise(
    Controller.make({ config: () => config, builtin }).pipe(Effect.provide(store), Scope.provide(scope))
  )
  const promised = ["invoke", "add", "grant", "remove"].map((name) => [
    name,
    (...args) => Effect.runPromise(service[name](...args))
  ])
  return {
    ...service,
    ...Object.fromEntries(promised),
    refresh: () => Effect.runPromise(service.refresh),
    status: (name) => service.providers().find((each) => each.name === name),
    ids: () => service.offers().map(({ id }) => id),
    configure,
    data_dir,
    folder: join(data_dir, "aci"),
    stop
  }
}

/** Writes the manifest of a provider that is not running yet. */
export const provider = (folder, name, capabilities, manifest = {}) => {
  const home = scratch()
  const path = join(folder, `${name}.json`)
  const lines = (file) =>
    existsSync(join(home, file)) ? readFileSync(join(home, file), "utf8").trim().split("\n").map(JSON.parse) : []
  const wake = [process.execPath, join(import.meta.dirname, "provider.js"), home]
  const declare = (more) => {
    const content = { name, permissions: [], endpoint: `unix:${home}/socket`, token_file: `${home}/token`, wake }
    mkdirSync(folder, { recursive: true })
    writeFileSync(path, JSON.stringify({ ...content, ...manifest, ...more }), { mode: 0o600 })
  }
  const offer = (all) =>
    writeFileSync(join(home, "list"), JSON.stringify(all.map((it) => (typeof it === "string" ? capability(it) : it))))
  const kill = () => lines("starts").forEach(({ pid }) => isAlive(pid) && process.kill(pid, "SIGKILL"))
  onTestFinished(kill)
  offer(capabilities)
  declare()
  return { home, path, wake, declare, offer, kill, starts: () => lines("starts"), calls: () => lines("calls") }
}
