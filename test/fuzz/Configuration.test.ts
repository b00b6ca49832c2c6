import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Effect, Logger } from "effect"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterEach, expect, it, vi } from "vitest"
import * as Manifests from "../../layers/aci/controller/Manifests.ts"
import * as Configuration from "../../layers/config/Configuration.ts"
import * as Keys from "../../layers/config/Keys.ts"
import { toml } from "../../layers/config/Starter.ts"
import * as Telemetry from "../../layers/telemetry/Telemetry.ts"
import { root, scratch } from "../processes.ts"
import { serve, status } from "../servers.ts"
import { spoil } from "./SpoiltJson.ts"

afterEach(() => void vi.unstubAllEnvs())

const secret = "hush0123456789"

/** All that is said on the way. A defect fails the test. */
const said = async (effect) => {
  const lines = []
  const end = await effect.pipe(
    Effect.catch(({ message }) => Effect.succeed(message)),
    Effect.provide([NodeFileSystem.layer, Logger.layer([Logger.map(Logger.formatSimple, (line) => lines.push(line))])]),
    Effect.runPromise
  )
  return [...lines, end].join("\n")
}

const shown = (file) =>
  Effect.map(Configuration.load({ file }), ({ config }) =>
    Keys.all.map(({ name }) => toml(Keys.shown(name, Keys.valueAt(config, name))))
  )

it("shows any settings file or refuses it, and never tells its key", async () => {
  const blocks = [...readFileSync(join(root, "docs/bridges.md"), "utf8").matchAll(/```toml\n(.*?)```/gs)]
  const samples = [...blocks.map(([, block]) => block), readFileSync(join(root, "examples/chain.toml"), "utf8")]
  const file = join(scratch(), "config.toml")
  await spoil(150, async ({ json, pick, text }) => {
    const key = pick(Keys.all)
    const value = json(key.fallback, 2).replaceAll('":', '"=')
    const opened = `cloud_llm.capabilities."main.a" = { when = "", params.a = ${value} }`
    const rest = pick([text(pick(samples)), `${key.name} = ${value}`, opened])
    writeFileSync(file, `cloud_llm.api_key = ${pick(['"', '"', '"', "", "' "])}${secret}"\n${rest}`)
    expect(await said(shown(file))).not.toContain(secret)
  })
})

it("does the same for any variable", async () => {
  const file = join(scratch(), "config.toml")
  writeFileSync(file, "")
  await spoil(100, async ({ json, pick, text }) => {
    const { fallback, variable } = pick(Keys.all)
    vi.stubEnv("DIPECS_DATABASE_URL", `postgres://me:${secret}${pick(["", "", "/", "#"])}@host/name`)
    vi.stubEnv(variable, text(json(fallback, 2).replace(/^"|"$/g, "")))
    expect(await said(shown(file))).not.toContain(secret)
    vi.unstubAllEnvs()
  })
})

it("starts telemetry under any OTEL_ variable that leaves the collector known, and never tells a header", async () => {
  const { url } = await serve(status(200))
  // oxfmt-ignore
  const sound = Object.entries({
    SDK_DISABLED: "false", TRACES_SAMPLER: "traceidratio", TRACES_SAMPLER_ARG: "0.5", LOGS_EXPORTER: "otlp",
    RESOURCE_ATTRIBUTES: "peer.service.name=a,b=c%20d", SERVICE_NAME: "pocket", BSP_SCHEDULE_DELAY: "50", BSP_MAX_QUEUE_SIZE: "9",
    METRIC_EXPORT_INTERVAL: "1000", EXPORTER_OTLP_TIMEOUT: "900", EXPORTER_OTLP_COMPRESSION: "gzip",
    EXPORTER_OTLP_PROTOCOL: "http/json", EXPORTER_OTLP_HEADERS: `a=b,c=${secret}`
  })
  await spoil(30, async ({ pick, text }) => {
    const [name, value] = pick(sound)
    vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", url).stubEnv(`OTEL_${name}`, text(value))
    const words = await said(Effect.provide(Effect.succeed("started"), Telemetry.layer))
    expect([words.endsWith("started"), words.includes(secret)], `${name}: ${words}`).toEqual([true, false])
    vi.unstubAllEnvs()
  })
})

it("judges any manifest, in a few words", async () => {
  const folder = scratch()
  const sound = { name: "lamp", permissions: ["light"], endpoint: "unix:s", token_file: "t", wake: ["lamp", "-q"] }
  await spoil(200, async ({ either }) => {
    writeFileSync(join(folder, "lamp.json"), either(sound), { mode: 0o600 })
    const [{ bar, manifest }] = Manifests.scan(folder, new Map(), [])
    expect(bar.state).toBe(manifest ? "not_granted" : "refused")
    if (!manifest) expect(bar.detail.length).toBeLessThan(400)
  })
})
