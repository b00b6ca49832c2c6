/** The ends of calls that were answered with `pending`, for their callers alone. Each waiting step of a chain stands for the chain. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import * as Aci from "../../../schema/Aci.ts"
import { callerDevice, callerOf } from "../../../schema/Primitives.ts"
import { minuteMs } from "../../../schema/Time.ts"
import type { CallRecord } from "../../../schema/Trace.ts"
import { fateOf } from "../../../src/explain/Story.ts"
import type { Live } from "../../../src/live/Live.ts"
import * as Records from "../../store/Records.ts"
import { pending } from "../Responses.ts"
import { type Calls, type Open, responseTo } from "./Calls.ts"

export const Asked = Schema.Struct({
  call_id: Schema.String,
  wait_secs: Schema.optional(Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 60 })))
})

type Answering = (caller: string, asked: typeof Asked.Type) => Effect.Effect<Aci.Response>

export interface Tickets {
  readonly issue: (callId: string, caller: string, outcome: Open["outcome"]) => Effect.Effect<Aci.Response>
  /** Takes up the calls that began to wait in another process. */
  readonly adopt: Effect.Effect<void>
  readonly result: Answering
  readonly withdraw: Answering
  /** For a caller that is no more: its waiting calls are denied, and its results dropped. */
  readonly dismiss: (caller: string) => Effect.Effect<void>
}

interface Ticket {
  readonly caller: string
  readonly outcome: Open["outcome"]
}

/** Of calls that have ended. */
const maxTickets = 256
const ticketLifeMs = 10 * minuteMs

/** Without its ticket, a caller must still learn whether the call ran, or it would make it again. */
const fromTrace = (caller: string, call_id: string): Effect.Effect<Aci.Response, never, SqlClient> =>
  Stream.runCollect(Records.pages({ type: "call", device: callerDevice(caller), window: call_id }, 0, false)).pipe(
    Effect.map((pages) => {
      const [action] = pages.flat().flatMap((body): CallRecord["actions"] => JSON.parse(body).actions)
      if (action === undefined) return Aci.error("bad_params", `This caller has no call ${call_id}.`)
      const note = "Its result is no longer kept. If it was a step of a chain, the others may not have run."
      return action.state === "Completed" ? Aci.ok({ call_id, note: `${fateOf(action)}. ${note}` }) : responseTo(action)
    }),
    Effect.catch(({ message }) => Effect.succeed(Aci.error("unavailable", message)))
  )

export const make: (live: Live, calls: Calls) => Effect.Effect<Tickets, never, SqlClient | Scope.Scope> =
  Effect.fnUntraced(function* (live, calls) {
    const inStore = Effect.provideContext(yield* Effect.context<SqlClient>())
    const timers = yield* FiberSet.make()
    const tickets = new Map<string, Ticket>()

    const issue: Tickets["issue"] = Effect.fnUntraced(function* (id, caller, outcome) {
      tickets.set(id, { caller, outcome })
      const ended = [...tickets].filter(([, ticket]) => Deferred.isDoneUnsafe(ticket.outcome))
      for (const [oldest] of ended.slice(0, -maxTickets)) tickets.delete(oldest)
      const expire = Effect.sync(() => tickets.delete(id))
      yield* FiberSet.run(timers, Effect.andThen(Deferred.await(outcome), Effect.delay(expire, ticketLifeMs)))
      return pending(id)
    })

    const adopt = Effect.gen(function* () {
      for (const { actions, device_id } of live.waiting().map(({ decision }) => decision)) {
        for (const { action_id, action_type, state } of actions) {
          if (action_type !== "CallCapability" || state !== "AwaitingApproval" || calls.open.has(action_id)) continue
          const [caller, call] = [callerOf(device_id), yield* calls.reopen(action_id)]
          // What was cut off from its parameters, or from its chain, must not run.
          if (caller) yield* call ? issue(action_id, caller, call.outcome) : live.review(device_id, action_id, false)
        }
      }
    }).pipe(Effect.ignore)

    const result: Answering = (caller, { call_id, wait_secs = 0 }) => {
      const ticket = tickets.get(call_id)
      if (ticket?.caller !== caller) return inStore(fromTrace(caller, call_id))
      return Effect.map(
        Effect.timeoutOption(Deferred.await(ticket.outcome), wait_secs * 1000),
        Option.getOrElse(() => pending(call_id))
      )
    }

    const own = (caller: string): Array<[string, Ticket]> => [...tickets].filter(([, each]) => each.caller === caller)

    const deny = ([id, { caller }]: [string, Ticket]): Effect.Effect<void> =>
      Effect.ignore(live.review(callerDevice(caller), id, false))

    const withdraw: Answering = (caller, { call_id, wait_secs = 1 }) => {
      const steps = own(caller).filter(([, { outcome }]) => outcome === tickets.get(call_id)?.outcome)
      return Effect.andThen(Effect.forEach(steps, deny), result(caller, { call_id, wait_secs }))
    }

    const drop = (entry: [string, Ticket]): Effect.Effect<unknown> =>
      Effect.map(deny(entry), () => tickets.delete(entry[0]))

    return {
      issue,
      adopt,
      result: (caller, asked) => Effect.flatMap(adopt, () => result(caller, asked)),
      withdraw: (caller, asked) => Effect.flatMap(adopt, () => withdraw(caller, asked)),
      dismiss: (caller) => Effect.flatMap(adopt, () => Effect.forEach(own(caller), drop, { discard: true }))
    }
  })
