/** How a command calls capabilities through a data folder's daemon. It finds the daemon again after a restart. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as RcMap from "effect/RcMap"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Aci from "../../schema/Aci.ts"
import type { Access, DataFolder } from "../daemon/DataFolder.ts"
import { AciError } from "./AciError.ts"
import * as Endpoint from "./transport/Endpoint.ts"

export interface Patience {
  /** How long to wait for a person's approval, before the answer is `pending`. */
  readonly waitMs: number
  readonly onPending?: (callId: string) => Effect.Effect<void>
}

export interface Session {
  readonly offers: Effect.Effect<ReadonlyArray<Aci.Offer>, AciError>
  readonly call: (action: string, params: unknown, patience: Patience) => Effect.Effect<Aci.Response>
}

const pollSecs = 20

/** How long a daemon may be gone while a call waits, which outlives it. */
const restartMs = 30_000

const pendingId = ({ error }: Aci.Response): string | undefined =>
  error?.code === "pending" && Predicate.hasProperty(error.detail, "call_id") ? String(error.detail.call_id) : undefined

const decodeOffers = Schema.decodeUnknownEffect(Schema.Array(Aci.Offer))

export const make: (folder: DataFolder, caller: keyof Access["tokens"]) => Effect.Effect<Session, never, Scope.Scope> =
  Effect.fnUntraced(function* (folder, caller) {
    const links = yield* RcMap.make({
      lookup: (endpoint: string) => Endpoint.connect(endpoint),
      idleTimeToLive: "5 minutes"
    })
    const absent = Aci.error(
      "unavailable",
      `No dipecs is running on ${folder.path}. Start dipecs run, or name its --data-dir.`,
      { sent: false }
    )

    const send = Effect.fnUntraced(function* (action: string, params: unknown) {
      const { access } = folder
      if (access === undefined) return absent
      const link = yield* RcMap.get(links, access.endpoint)
      const response = yield* link({ action, params, caller, token: access.tokens[caller] })
      return response.error?.code === "unavailable" && !(yield* Effect.orElseSucceed(folder.isInUse, () => true))
        ? absent
        : response
    }, Effect.scoped)

    return {
      offers: Effect.flatMap(send(Aci.listAction, {}), ({ data, error }) =>
        error ? Effect.fail(new AciError({ message: error.message })) : Effect.orDie(decodeOffers(data))
      ),
      call: Effect.fnUntraced(function* (action, params, { onPending, waitMs }) {
        let response = yield* send(action, params)
        const call_id = pendingId(response)
        if (call_id === undefined || waitMs === 0) return response
        yield* onPending?.(call_id) ?? Effect.void
        let heardMs = yield* Clock.currentTimeMillis
        for (const endMs = heardMs + waitMs; ;) {
          const nowMs = yield* Clock.currentTimeMillis
          if (response !== absent) heardMs = nowMs
          const isOver = response === absent ? nowMs > heardMs + restartMs : !pendingId(response)
          if (isOver || nowMs >= endMs) return response
          if (response === absent) yield* Effect.sleep(300)
          response = yield* send(Aci.resultAction, { call_id, wait_secs: Math.min((endMs - nowMs) / 1000, pollSecs) })
          if (Predicate.hasProperty(response.error?.detail, "sent") && folder.access === undefined) response = absent
        }
      })
    }
  })
