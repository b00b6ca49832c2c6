/** How a command calls capabilities through a data folder's daemon. It finds the daemon again after a restart. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as RcMap from "effect/RcMap"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Aci from "../../schema/Aci.ts"
import type { Access, DataFolder } from "../daemon/DataFolder.ts"
import { AciError } from "./AciError.ts"
import { isUnsent, pendingId, unsent } from "./Responses.ts"
import * as Endpoint from "./transport/Endpoint.ts"

export interface Patience {
  /** How long to wait for a person's approval, before the answer is `pending`. */
  readonly waitMs: number
  /** Ends the wait and withdraws the call, as an interruption does. */
  readonly givenUp?: Effect.Effect<unknown>
  readonly onPending?: (callId: string) => Effect.Effect<void>
}

export interface Session {
  readonly offers: Effect.Effect<ReadonlyArray<Aci.Offer>, AciError>
  readonly call: (action: string, params: unknown, patience: Patience) => Effect.Effect<Aci.Response>
}

const pollSecs = 20

/** How long a daemon may be gone while a call waits, which outlives it. */
const restartMs = 30_000

const cutOff = Aci.error("unavailable", "dipecs stopped during the call, which may have run.")

const decodeOffers = Schema.decodeUnknownEffect(Schema.Array(Aci.Offer))

export const make: (folder: DataFolder, caller: keyof Access["tokens"]) => Effect.Effect<Session, never, Scope.Scope> =
  Effect.fnUntraced(function* (folder, caller) {
    const links = yield* RcMap.make({
      lookup: (endpoint: string) => Endpoint.connect(endpoint),
      idleTimeToLive: "5 minutes"
    })
    const absent = unsent(`No daemon is running on ${folder.path}. Start dipecs run, or name its --data-dir.`)

    const send = Effect.fnUntraced(function* (action: string, params: unknown) {
      const { access } = folder
      if (access === undefined) return absent
      const link = yield* RcMap.get(links, access.endpoint)
      const response = yield* link({ action, params, caller, token: access.tokens[caller] })
      if (response.error?.code !== "unavailable" || (yield* Effect.orElseSucceed(folder.isInUse, () => true)))
        return response
      return isUnsent(response) || action.startsWith("aci.") ? absent : cutOff
    }, Effect.scoped)

    const wait = Effect.fnUntraced(function* (call_id: string, waitMs: number) {
      let heardMs = yield* Clock.currentTimeMillis
      for (let [nowMs, endMs] = [heardMs, heardMs + waitMs]; ;) {
        const wait_secs = Math.min(Math.max(endMs - nowMs, 0) / 1000, pollSecs)
        const response = yield* send(Aci.resultAction, { call_id, wait_secs })
        const isGone = response === absent || (response.error?.code === "unavailable" && folder.access === undefined)
        nowMs = yield* Clock.currentTimeMillis
        if (!isGone) heardMs = nowMs
        if (nowMs >= endMs || (isGone ? nowMs > heardMs + restartMs : !pendingId(response))) return response
        if (isGone) yield* Effect.sleep(300)
      }
    })

    return {
      offers: Effect.gen(function* () {
        for (const all: Array<Aci.Offer> = []; ;) {
          const { data, error } = yield* send(Aci.listAction, { skip: all.length })
          if (error) return yield* new AciError({ message: error.message })
          const page = yield* Effect.orDie(decodeOffers(data))
          if (page.length === 0) return all
          all.push(...page)
        }
      }),
      call: Effect.fnUntraced(function* (action, params, { givenUp = Effect.never, onPending, waitMs }) {
        const response = yield* send(action, params)
        const call_id = pendingId(response)
        if (call_id === undefined || waitMs === 0) return response
        yield* onPending?.(call_id) ?? Effect.void
        const withdraw = send(Aci.withdrawAction, { call_id })
        return yield* Effect.raceFirst(wait(call_id, waitMs), Effect.as(givenUp, undefined)).pipe(
          Effect.onInterrupt(() => withdraw),
          Effect.flatMap((end) => (end ? Effect.succeed(end) : withdraw))
        )
      })
    }
  })
