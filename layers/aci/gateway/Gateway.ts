/** Where callers reach the capabilities: the same contract as a provider's, with the policy behind it. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Aci from "../../../schema/Aci.ts"
import type { Step } from "../../../schema/Chain.ts"
import type { Config } from "../../../schema/Config.ts"
import { riskier } from "../../../schema/Intent.ts"
import { callerDevice, callerOf, type DeviceId } from "../../../schema/Primitives.ts"
import { idOf } from "../../../schema/Trace.ts"
import { shapeOf } from "../../../src/device/Call.ts"
import type { Live } from "../../../src/live/Live.ts"
import type { Controller } from "../controller/Controller.ts"
import { type Calls, type Open, opened } from "./Calls.ts"
import * as Chain from "./Chain.ts"
import * as Chains from "./Chains.ts"

/** `caller` is who the token was issued to. */
export type Gateway = (caller: string, action: string, params: unknown) => Effect.Effect<Aci.Response>

type Outcome = Open["outcome"]

/** More would wear out the person who must read them. */
const maxWaitingPerCaller = 16

const maxRunningChains = 64
const maxTickets = 256
const ticketLifeMs = 10 * 60_000

const Asked = Schema.Struct({
  call_id: Schema.String,
  wait_secs: Schema.optional(Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 60 })))
})

const pending = (call_id: string): Aci.Response =>
  Aci.error("pending", `It waits for a person to run dipecs approve. Ask for its end with ${Aci.resultAction}.`, {
    call_id
  })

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
  controller: Controller["Service"]
) => Effect.Effect<Gateway, never, Scope.Scope> = Effect.fnUntraced(function* (config, live, calls, controller) {
  const chains = yield* FiberSet.make()
  const timers = yield* FiberSet.make()
  /** The ends of calls that were answered with `pending`, for their callers alone. */
  const tickets = new Map<string, { readonly caller: string; readonly outcome: Outcome }>()

  /** Calls that will wait, on their way to the policy. */
  const entering = new Map<Open, DeviceId>()

  const issue = (call_id: string, caller: string, outcome: Outcome): Effect.Effect<Aci.Response> => {
    const ticket = { caller, outcome }
    tickets.set(call_id, ticket)
    if (tickets.size > maxTickets) tickets.delete(tickets.keys().next().value ?? "")
    const drop = Effect.sync(() => tickets.get(call_id) === ticket && tickets.delete(call_id))
    return Effect.as(
      FiberSet.run(timers, Effect.andThen(Deferred.await(outcome), Effect.delay(drop, ticketLifeMs))),
      pending(call_id)
    )
  }

  for (const { decision } of live.waiting()) {
    const [caller, call] = [callerOf(decision.device_id), calls.open.get(idOf(decision))]
    if (caller && call) yield* issue(idOf(decision), caller, call.outcome)
  }

  /** `onPending` gives the answer for a call that waits for a person. */
  const submit = Effect.fnUntraced(function* (
    caller: string,
    id: string,
    call: Open,
    onPending: (callId: string) => Effect.Effect<Aci.Response>
  ) {
    const offer = controller.find(id) ?? (yield* Effect.map(controller.refresh, () => controller.find(id)))
    if (offer === undefined) return Aci.error("unknown_action", "No granted provider offers it. See dipecs aci list.")
    const fault = controller.fault(offer, call.params)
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
        .call(device, { _tag: "Call", capability: id, params: shapeOf(call.params) }, ({ action_id, state }) => {
          calls.open.set(action_id, call)
          entering.delete(call)
          if (state === "AwaitingApproval") waitingAs = action_id
        })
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
    const call = (id: string, given: unknown): Effect.Effect<Aci.Response> => {
      const step = opened(given, "fleeting")
      return submit(caller, id, step, (callId) =>
        Effect.andThen(Deferred.complete(first, issue(callId, caller, outcome)), Deferred.await(step.outcome))
      )
    }
    const running = Chain.run(steps, params, { call, find: controller.find })
    yield* FiberSet.run(
      chains,
      Effect.flatMap(running, (response) => Effect.forEach([outcome, first], Deferred.succeed(response)))
    )
    return yield* Deferred.await(first)
  })

  const result = (caller: string, { call_id, wait_secs = 0 }: typeof Asked.Type): Effect.Effect<Aci.Response> => {
    const ticket = tickets.get(call_id)
    if (ticket?.caller !== caller)
      return Effect.succeed(Aci.error("bad_params", `This caller has no result waiting as ${call_id}.`))
    return Effect.map(
      Effect.timeoutOption(Deferred.await(ticket.outcome), wait_secs * 1000),
      Option.getOrElse(() => pending(call_id))
    )
  }

  const list = Effect.map(Chains.withOffers(config, controller), Aci.ok)

  return (caller, action, given) => {
    const params = given ?? {}
    if (action === Aci.listAction) return list
    if (action === Aci.resultAction) return decoding(Asked, (asked) => result(caller, asked))(params)
    if (action === Chains.adHoc) return decoding(Chains.Given, ({ steps }) => chain(caller, steps, {}))(params)
    const { chains: declared } = config().aci
    if (Object.hasOwn(declared, action) && !controller.find(action))
      return chain(caller, declared[action]?.steps ?? [], params)
    const call = opened(params, "unstored")
    return submit(caller, action, call, (callId) => issue(callId, caller, call.outcome))
  }
})
