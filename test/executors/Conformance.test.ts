// What every executor of the daemon must do. A new one adds a device that it serves.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import * as Executors from "../../layers/executors/Executors.ts"
import * as Desktop from "../../layers/host/Desktop.ts"
import * as Sqlite from "../../layers/store/sqlite/Sqlite.ts"
import { Config } from "../../schema/Config.ts"
import { ActionType } from "../../schema/Intent.ts"
import { simulated } from "../../src/actions/Executor.ts"
import * as Authorization from "../../src/policy/Authorization.ts"
import { scratch } from "../processes.ts"

const actions = ActionType.literals
  .filter((type) => type !== "NoOp")
  .flatMap((action_type) =>
    ["pkg:org.mail", "set:none", "cap:main.x", "self"].map((target) => ({ action_type, target, urgency: "Immediate" }))
  )

const withExecutor = (settings, use) => {
  const config = Schema.decodeSync(Config)({ android_action_bridge: { token: "t" }, ...settings })
  const services = [
    Sqlite.layer(join(scratch(), "db"), Sqlite.inThread),
    Layer.succeed(Desktop.Desktop, Desktop.make({}))
  ]
  return Executors.make(() => config, simulated).pipe(
    Effect.flatMap(({ executor }) => Effect.promise(async () => use(executor))),
    Effect.scoped,
    Effect.provide(services),
    Effect.runPromise
  )
}

describe.each(["host", "adb:R58M", "local"])("the executor of %s", (device_id) => {
  it("says of every action that it runs it or why not, and never pretends", () =>
    withExecutor({}, ({ support }) => {
      for (const action of actions) expect(["run", "nothing"]).toContain(support(action, device_id).can)
    }))

  it("runs nothing in a dry run", () =>
    withExecutor({ dry_run: true }, ({ support }) => {
      for (const action of actions) expect(support(action, device_id).can).not.toBe("run")
    }))

  it("takes nothing that the policy did not authorize", () =>
    withExecutor({}, async ({ compensate, execute }) => {
      for (const work of [execute, compensate])
        await expect(Effect.runPromise(work({ ...actions[0], device_id }))).rejects.toThrow(/not authorized/)
    }))

  it("compensates harmlessly what never ran", () =>
    withExecutor({}, async ({ compensate }) => {
      for (const action of actions)
        await expect(
          Effect.runPromise(compensate(Authorization.recall(device_id, { ...action, state: "Executing" })))
        ).resolves.toBeUndefined()
    }))
})
