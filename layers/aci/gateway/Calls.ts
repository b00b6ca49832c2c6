/**
 * The executor of `CallCapability`. Parameters and results never enter the pipeline: they wait here
 * under their action's id, and parameters are stored only while a person is being asked.
 */
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import * as Aci from "../../../schema/Aci.ts"
import type { ActionRecord } from "../../../schema/Action.ts"
import type { Config } from "../../../schema/Config.ts"
import { callerOf, type DeviceId, hostDevice, localDevice } from "../../../schema/Primitives.ts"
import { minuteMs } from "../../../schema/Time.ts"
import type { TraceRecord } from "../../../schema/Trace.ts"
import * as Executor from "../../../src/actions/Executor.ts"
import { shapeOf } from "../../../src/device/Call.ts"
import { fateOf } from "../../../src/explain/Story.ts"
import { fail } from "../../executors/Deeds.ts"
import { Space } from "../../store/Space.ts"
import { plainly, type StoreError } from "../../store/StoreError.ts"
import type { Aim, Controller } from "../controller/Controller.ts"
import * as Params from "../controller/Params.ts"

export interface Open {
  readonly params: unknown
  /** Set once a person is asked. Nothing else may run in its place. */
  aim?: Aim | undefined
  readonly outcome: Deferred.Deferred<Aci.Response>
  /** A chain's step is `fleeting`, because its chain does not outlive the daemon. */
  keeping: "fleeting" | "unstored" | "stored"
}

export interface Calls {
  readonly executor: Executor.Executor["Service"]
  /** By action id. */
  readonly open: Map<string, Open>
  /** Opens a call that began to wait in another process, if it was stored. */
  readonly reopen: (actionId: string) => Effect.Effect<Open | undefined, StoreError>
  /** Follows each commit. It ends the calls that the executor did not. */
  readonly hear: (records: ReadonlyArray<TraceRecord>) => Effect.Effect<void>
}

/** Room for waking a provider, so that the controller's own limit, which says more, comes first. */
const marginMs = 20_000

export const opened = (params: unknown, keeping: Open["keeping"], aim?: Aim): Open => ({
  params,
  aim,
  keeping,
  outcome: Deferred.makeUnsafe()
})

export const capabilityOf = ({ target }: { readonly target: string | null }): string =>
  target?.slice("cap:".length) ?? ""

/** Events from a device that is nobody's own here are no reason to act. */
const isOwn = (device: DeviceId): boolean => device === hostDevice || device === localDevice || device.includes(":")

export const responseTo = (action: ActionRecord): Aci.Response => {
  if (action.simulated) return Aci.ok({ simulated: true })
  const { action_id: call_id, denial_reason: reason, error } = action
  const code = reason === "rate_limit" ? "busy" : reason ? "denied" : error === "timeout" ? "timeout" : "unavailable"
  return Aci.error(code, `${fateOf(action)}.`, { call_id, reason: reason ?? error })
}

export const make: (config: () => Config, controller: Controller) => Effect.Effect<Calls, never, SqlClient | Space> =
  Effect.fnUntraced(function* (config, controller) {
    const sql = yield* SqlClient
    const space = yield* Space
    const clock = yield* Clock.Clock
    const open = new Map<string, Open>()

    /** What the user wrote down for the cloud model's calls. */
    const presetOf = (id: string): unknown => config().cloud_llm.capabilities[id]?.params

    const support: Executor.Executor["Service"]["support"] = (action, device) => {
      const offer = controller.find(capabilityOf(action))
      if (offer === undefined) return { can: "nothing", why: "no granted provider offers it" }
      const preset = presetOf(offer.id)
      if (callerOf(device) === undefined && (preset === undefined || Params.fault(offer.params_schema, preset)))
        return { can: "nothing", why: "cloud_llm.capabilities does not open it with valid parameters" }
      const isSimulated = !isOwn(device) || (config().dry_run && !offer.id.startsWith("main.dipecs."))
      const timeoutMs = config().aci.timeout_secs * 1000 + marginMs
      return { can: isSimulated ? "simulate" : "run", risk: offer.risk, timeoutMs }
    }

    const execute: Executor.Executor["Service"]["execute"] = Effect.fnUntraced(function* (action) {
      const [id, call] = [capabilityOf(action), open.get(action.action_id)]
      const params = call?.params ?? (callerOf(action.device_id) === undefined ? presetOf(id) : undefined)
      if (params === undefined || (call?.aim && call.aim.identity !== controller.aim(id, params)?.identity))
        return yield* fail("refused")
      const response = yield* controller.invoke(id, params)
      if (call) yield* Deferred.succeed(call.outcome, response)
      if (response.error === undefined) return shapeOf(response.data)
      return yield* fail(response.code < 500 ? "refused" : response.code === 500 ? "failed" : "unavailable")
    })

    const awaited = (action: ActionRecord): Effect.Effect<unknown, unknown> => {
      const call = open.get(action.action_id) ?? opened(presetOf(capabilityOf(action)) ?? {}, "unstored")
      open.set(action.action_id, call)
      call.aim ??= controller.aim(capabilityOf(action), call.params)
      if (call.keeping !== "unstored") return Effect.void
      call.keeping = "stored"
      const until_ms = clock.currentTimeMillisUnsafe() + Math.ceil(config().policy.approval_mins * minuteMs) + marginMs
      return sql`INSERT INTO arguments VALUES (${action.action_id}, ${until_ms}, ${JSON.stringify({ aim: call.aim, params: call.params })})
      ON CONFLICT (action_id) DO UPDATE SET body = excluded.body`
    }

    const ended = (action: ActionRecord): Effect.Effect<unknown, unknown> => {
      const call = open.get(action.action_id)
      open.delete(action.action_id)
      if (call && !Deferred.isDoneUnsafe(call.outcome))
        Deferred.doneUnsafe(call.outcome, Effect.succeed(responseTo(action)))
      return action.states.includes("AwaitingApproval")
        ? Effect.andThen(sql`DELETE FROM arguments WHERE action_id = ${action.action_id}`, space.sweep)
        : Effect.void
    }

    return {
      executor: Executor.make({ support, execute }),
      open,
      reopen: (id) =>
        Effect.map(plainly(sql<{ body: string }>`SELECT body FROM arguments WHERE action_id = ${id}`), (rows) => {
          for (const { aim, params } of rows.map(({ body }) => JSON.parse(body)))
            if (!open.has(id)) open.set(id, opened(params, "stored", aim))
          return open.get(id)
        }),
      hear: (records) => {
        const calls: Array<ActionRecord> = []
        for (const record of records)
          for (const action of record.type === "error" ? [] : record.actions) {
            // It has come from another process, and its caller's parameters are in the store.
            const isUnopened =
              record.type === "call" && action.state === "AwaitingApproval" && !open.has(action.action_id)
            if (action.action_type === "CallCapability" && !isUnopened) calls.push(action)
          }
        // A store that fails says so itself.
        const settle = (action: ActionRecord): Effect.Effect<void> =>
          Effect.ignore(action.state === "AwaitingApproval" ? awaited(action) : ended(action))
        return Effect.forEach(calls, settle, { discard: true })
      }
    }
  })
