import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { afterEach, expect, it, vi } from "vitest"
import * as Bridge from "../../layers/executors/bridge/Bridge.ts"
import * as Wire from "../../layers/executors/bridge/Wire.ts"
import { Config } from "../../schema/Config.ts"
import { bridge } from "../android/BridgeServer.ts"
import { attempt } from "./support.ts"

afterEach(() => vi.useRealTimers())

const setUp = async (more = {}) => {
  const app = await bridge()
  const load = () =>
    Schema.decodeSync(Config)({ android_action_bridge: { port: app.port, token: "sécret token" }, ...more })
  let config = load()
  const { executor } = await Effect.runPromise(Bridge.make(() => config))
  return { app, executor, act: (words) => attempt(executor, "local", words), reload: () => (config = load()) }
}

it("signs as the app's own test vector says", () => {
  expect(Wire.execute("test-token", "KeepAlive", "work:collector_heartbeat", 1_700_000_000_000)).toMatchObject({
    expires_at_ms: 1_700_000_060_000,
    auth: { hmac_sha256: "3e914a2a60d2c1700d122c116de974b7da2c60ffe4070bfc9f130f2276424b7d" }
  })
})

it("sends only harmless targets, and calls what the user would see Medium risk", async () => {
  const paths = ["https://example.org/é", "content://media/1", "http://example.org/", "/etc/passwd"]
  const { act, app, executor } = await setUp({ file_sets: { news: { paths } } })
  for (const type of ["ReleaseMemory", "KeepAlive", "PreWarmProcess"])
    for (const target of ["self", "pkg:org.mail"]) await act(`${type} ${target}`)
  expect(await act("PrefetchFile set:news")).toBe("done")
  expect(app.ran).toEqual([
    "ReleaseMemory cache:volatile",
    "KeepAlive work:collector_heartbeat",
    "PreWarmProcess own:resources",
    "PreWarmProcess pkg:org.mail",
    "PrefetchFile url:https://example.org/é",
    "PrefetchFile uri:content://media/1"
  ])
  expect(executor.support({ action_type: "PreWarmProcess", target: "pkg:org.mail" }, "local").risk).toBe("Medium")
})

it.each([
  ["await_end", "done"],
  ["hang_up", "unavailable"],
  ["babble", "unavailable"],
  ["error", "failed"]
])("never offers to repeat a request that arrived, when the app does %s", async (mode, fate) => {
  const { act, app } = await setUp()
  app.mode = mode
  expect([await act("ReleaseMemory self"), app.ran.length, app.failures]).toEqual([fate, 1, 0])
})

it("may repeat one that found nobody", async () => {
  const { act, app } = await setUp()
  app.close()
  expect(await act("ReleaseMemory self")).toBe("unavailable, may repeat")
})

it("never brings the app to its fifth refusal, until the settings are reloaded", async () => {
  const { act, app, reload } = await setUp()
  vi.useFakeTimers({ toFake: ["Date"] })
  app.token = "another"
  for (let hours = 0; hours < 20; hours++) {
    await Promise.all([act("ReleaseMemory self"), act("KeepAlive self")])
    vi.setSystemTime(Date.now() + 3_600_001)
  }
  expect([app.connections, await act("KeepAlive self")]).toEqual([4, expect.stringMatching(/^denied: .*lock/)])
  app.token = "sécret token"
  reload()
  expect(await act("KeepAlive self")).toBe("done")
})
