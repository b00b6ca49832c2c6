/** Where callers reach the capabilities: the same contract as a provider's, with the policy behind it. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Aci from "../../../schema/Aci.ts"
import type { Step } from "../../../schema/Chain.ts"
import type { Config } from "../../../schema/Config.ts"
import { riskier } from "../../../schema/Intent.ts"
import { callerDevice, Count, type DeviceId } from "../../../schema/Primitives.ts"
import { shapeOf } from "../../../src/device/Call.ts"
import type { Live } from "../../../src/live/Live.ts"
import type { Controller } from "../controller/Controller.ts"
import * as Params from "../controller/Params.ts"
import * as Json from "../Json.ts"
import * as Wire from "../transport/Wire.ts"
import { type Calls, type Open, opened } from "./Calls.ts"
import * as Chain from "./Chain.ts"
import * as Chains from "./Chains.ts"
import * as Tickets from "./Tickets.ts"

/** `caller` is who the token was issued to. */
export type Gateway = (caller: string, action: string, params: unknown) => Effect.Effect<Aci.Response>

/** More would wear out the person who must read them. */
const maxWaitingPerCaller = 16

const maxRunningChains = 64

const tooDeep = Aci.error("bad_params", `A request is at most ${Json.maxDepth} levels deep.`)

const Listed = Schema.Struct({ skip: Schema.optional(Count) })

/** As many as fit into a message. */
const pageOf = (offers: ReadonlyArray<Aci.Offer>): Aci.Response => {
  let room = Json.maxDataBytes
  return Aci.ok(offers.filter((offer) => (room -= Json.bytesOf(offer) + 1) >= 0))
}

const decoding =
  <A>(schema: Schema.Codec<A, unknown>, use: (params: A) => Effect.Effect<Aci.Response>) =>
  (params: unknown): Effect.Effect<Aci.Response> =>
    Effect.matchEffect(Schema.decodeUnknownEffect(schema)(params, { onExcessProperty: "error" }), {
      onFailure: ({ message }) => Effect.succeed(Aci.error("bad_params", message.replace(/\s+/g, " "))),
      onSuccess: use
    })

export const make: (
  config: () => Config,
  live: Live,
  calls: Calls,
  controller: Controller,
  tickets: Tickets.Tickets
) => Effect.Effect<Gateway, never, Scope.Scope> = Effect.fnUntraced(
  function* (config, live, calls, controller, tickets) {
    const chains = yield* FiberSet.make()

    /** Calls that will wait, on their way to the policy. */
    const entering = new Map<Open, DeviceId>()

    /** `onPending` gives the answer for a call that waits for a person. */
    const submit = Effect.fnUntraced(function* (
      caller: string,
      id: string,
      call: Open,
      onPending: (callId: string) => Effect.Effect<Aci.Response>,
      is_undo?: true
    ) {
      const offer = controller.find(id) ?? (yield* Effect.map(controller.refresh, () => controller.find(id)))
      if (offer === undefined) return Aci.error("unknown_action", "No granted provider offers it. See dipecs aci list.")
      const fault = Params.fault(offer.params_schema, call.params)
      if (fault) return Aci.error("bad_params", fault)
      const device = callerDevice(caller)
      const isAsking = riskier(offer.risk, config().policy.max_auto_risk)
      if (isAsking) {
        const waiting = live.waiting().map(({ decision }) => decision.device_id)
        if ([...waiting, ...entering.values()].filter((each) => each === device).length >= maxWaitingPerCaller)
          return Aci.error("busy", `${maxWaitingPerCaller} of this caller's calls wait for approval already.`)
        entering.set(call, device)
      }
      let waitingAs: string | undefined
      const judged = yield* Effect.result(
        live
          .call(
            device,
            { _tag: "Call", capability: id, params: shapeOf(call.params), is_undo },
            ({ action_id, state }) => {
              calls.open.set(action_id, call)
              entering.delete(call)
              if (state === "AwaitingApproval") waitingAs = action_id
            }
          )
          .pipe(Effect.ensuring(Effect.sync(() => entering.delete(call))))
      )
      if (judged._tag === "Failure") return Aci.error("unavailable", `dipecs takes no call: ${judged.failure.message}.`)
      if (waitingAs === undefined) return yield* Deferred.await(call.outcome)
      yield* Effect.ignore(judged.success.kept)
      return yield* onPending(waitingAs)
    })

    /** A chain goes on if its caller goes away, so that it is never left half done. */
    const chain = Effect.fnUntraced(function* (caller: string, steps: ReadonlyArray<Step>, params: unknown) {
      if ((yield* FiberSet.size(chains)) >= maxRunningChains) return Aci.error("busy", "Too many chains are running.")
      yield* steps.every(({ action }) => controller.find(action)) ? Effect.void : controller.refresh
      const [first, outcome] = [Deferred.makeUnsafe<Aci.Response>(), Deferred.makeUnsafe<Aci.Response>()]
      const call: Chain.Tools["call"] = (id, given, isUndo) => {
        const step = opened(given, "fleeting")
        return submit(
          caller,
          id,
          step,
          (callId) =>
            Effect.andThen(
              Effect.flatMap(tickets.issue(callId, caller, outcome), (response) => Deferred.succeed(first, response)),
              Deferred.await(step.outcome)
            ),
          isUndo
        )
      }
      const running = Chain.run(steps, params, { call, find: controller.find })
      yield* FiberSet.run(
        chains,
        Effect.flatMap(running, (response) => Effect.forEach([outcome, first], Deferred.succeed(response)))
      )
      return yield* Deferred.await(first)
    })

    const list = decoding(Listed, ({ skip }) =>
      Effect.map(skip ? Effect.void : controller.refresh, () => pageOf(Chains.offers(config(), controller).slice(skip)))
    )

    return (caller, action, given) => {
      const params = given ?? {}
      // Not every way in is the wire, which would have seen to these.
      if (!Json.isShallow({ params })) return Effect.succeed(tooDeep)
      if (Json.bytesOf(params) > Aci.maxMessageBytes) return Effect.succeed(Wire.tooLarge)
      if (action === Aci.listAction) return list(params)
      if (action === Aci.resultAction) return decoding(Tickets.Asked, (asked) => tickets.result(caller, asked))(params)
      if (action === Aci.withdrawAction)
        return decoding(Tickets.Asked, (asked) => tickets.withdraw(caller, asked))(params)
      if (action === Chains.adHoc) return decoding(Chains.Given, ({ steps }) => chain(caller, steps, {}))(params)
      const declared = Record.get(config().aci.chains, action)
      if (Option.isSome(declared) && !controller.find(action)) {
        const fault = Params.fault(Chains.schemaOf(declared.value, controller.find), params)
        return fault ? Effect.succeed(Aci.error("bad_params", fault)) : chain(caller, declared.value.steps, params)
      }
      const call = opened(params, "unstored")
      return submit(caller, action, call, (callId) => tickets.issue(callId, caller, call.outcome))
    }
  }
)
