/** What waits for a person, and their answer. Only a token with the admin scope gets here. */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import type { Answer, Approval, Verdict } from "../../../schema/Daemon.ts"
import type { KeeperError } from "../../../src/Keeper.ts"
import type { Live } from "../../../src/live/Live.ts"
import { Pause } from "../../../src/Pause.ts"
import type { Controller } from "../controller/Controller.ts"
import { type Calls, capabilityOf } from "./Calls.ts"

export class ApprovalError extends Schema.TaggedError<ApprovalError>()("ApprovalError", { message: Schema.String }) {}

export interface Approvals {
  readonly list: Effect.Effect<ReadonlyArray<Approval>>
  /** A call that is allowed has ended when this returns. Its result goes to its caller alone. */
  readonly review: (actionId: string, answer: Answer) => Effect.Effect<Verdict, ApprovalError | KeeperError>
}

export const make: (
  live: Live,
  calls: Calls,
  controller: Controller,
  adopt: Effect.Effect<void>
) => Effect.Effect<Approvals> = Effect.fnUntraced(function* (live, calls, controller, adopt) {
  const { isPaused } = yield* Pause
  const answering = new Set<string>()

  const all = (): Array<Approval> =>
    live.waiting().flatMap(({ decision: { actions, decided_at_ms: asked_ms, device_id }, expires_ms }) =>
      actions
        .filter(({ state }) => state === "AwaitingApproval")
        .map(({ action_id, action_type, risk, target }) => {
          const { aim, params } = calls.open.get(action_id) ?? {}
          const call = aim ? { ...Struct.omit(aim, ["identity"]), params } : null
          return { action_id, device_id, action_type, target, risk, call, asked_ms, expires_ms: expires_ms ?? 0 }
        })
    )

  const isLost = ({ action_type, call }: Approval): boolean => action_type === "CallCapability" && call === null

  const list = Effect.map(adopt, () =>
    all().filter((approval) => !isLost(approval) && !answering.has(approval.action_id))
  )

  const refuse = (message: string): Effect.Effect<never, ApprovalError> => Effect.fail(new ApprovalError({ message }))

  const review: Approvals["review"] = Effect.fnUntraced(function* (id, { approved, asked_ms }) {
    yield* approved ? controller.refresh : Effect.void
    const approval = (yield* list).find(
      (each) => each.action_id === id && each.asked_ms === (asked_ms ?? each.asked_ms)
    )
    if (approval === undefined)
      return yield* refuse(`Nothing waits as ${id}. It may have expired, or been answered already.`)
    if (approved && isPaused()) return yield* refuse("dipecs is paused, so nothing may run. Resume it first.")
    const { aim, outcome, params } = calls.open.get(id) ?? {}
    if (approved && aim && aim.identity !== controller.aim(capabilityOf(approval), params)?.identity)
      return yield* refuse(`${aim.provider} is gone, or has changed since this was asked. Deny it, and call again.`)
    answering.add(id)
    yield* Effect.ensuring(
      live.review(approval.device_id, id, approved),
      Effect.sync(() => answering.delete(id))
    )
    const error = approved && outcome ? (yield* Deferred.await(outcome)).error : undefined
    return { action_id: id, approved, failure: error?.code ?? null }
  })

  return { list, review }
})
