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
import { callerDevice } from "../../../schema/Primitives.ts"
import type { CallRecord } from "../../../schema/Trace.ts"
import { fateOf } from "../../../src/explain/Story.ts"
import type { Live } from "../../../src/live/Live.ts"
import * as Records from "../../store/Records.ts"
import { type Open, responseTo } from "./Calls.ts"

export const Asked = Schema.Struct({
  call_id: Schema.String,
  wait_secs: Schema.optional(Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 60 })))
})

type Answering = (caller: string, asked: typeof Asked.Type) => Effect.Effect<Aci.Response>

export interface Tickets {
  readonly issue: (callId: string, caller: string, outcome: Open["outcome"]) => Effect.Effect<Aci.Response>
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
const ticketLifeMs = 10 * 60_000

const pending = (call_id: string): Aci.Response =>
  Aci.error("pending", `It waits for a person to run dipecs approve. Ask for its end with ${Aci.resultAction}.`, {
    call_id
  })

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

export const make: (live: Live) => Effect.Effect<Tickets, never, SqlClient | Scope.Scope> = Effect.fnUntraced(
  function* (live) {
    const inStore = Effect.provideContext(yield* Effect.context<SqlClient>())
    const timers = yield* FiberSet.make()
    const tickets = new Map<string, Ticket>()

    const issue: Tickets["issue"] = Effect.fnUntraced(function* (id, caller, outcome) {
      tickets.set(id, { caller, outcome })
      const ended = [...tickets].filter(([, ticket]) => Deferred.isDoneUnsafe(ticket.outcome))
      for (const [oldest] of ended.slice(0, -maxTickets)) tickets.delete(oldest)
      const drop = Effect.sync(() => tickets.delete(id))
      yield* FiberSet.run(timers, Effect.andThen(Deferred.await(outcome), Effect.delay(drop, ticketLifeMs)))
      return pending(id)
    })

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

    return {
      issue,
      result,
      withdraw: (caller, { call_id, wait_secs = 1 }) => {
        const steps = own(caller).filter(([, { outcome }]) => outcome === tickets.get(call_id)?.outcome)
        return Effect.andThen(Effect.forEach(steps, deny), result(caller, { call_id, wait_secs }))
      },
      dismiss: (caller) =>
        Effect.forEach(own(caller), (entry) => Effect.map(deny(entry), () => tickets.delete(entry[0])), {
          discard: true
        })
    }
  }
)
