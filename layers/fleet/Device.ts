/** A device as an entity. The node that has it hands its messages to the same live pipeline that a lone daemon runs. */
import * as Entity from "effect/cluster/Entity"
import type { Sharding } from "effect/cluster/Sharding"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import * as Rpc from "effect/rpc/Rpc"
import * as Schema from "effect/Schema"
import * as Semaphore from "effect/Semaphore"
import * as Tracer from "effect/Tracer"
import { Answer, Approval, Counts, Selection, Verdict } from "../../schema/Daemon.ts"
import { callerOf, Count, DeviceId } from "../../schema/Primitives.ts"
import type { Arrival } from "../../schema/SanitizedEvent.ts"
import type { Origin } from "../../src/live/Live.ts"
import type { Node } from "../daemon/Reach.ts"
import { newSecret } from "../Secrets.ts"
import * as Forget from "../store/Forget.ts"

/** The words of a failure on the other node. */
const error = Schema.String

/** Sanitized events. They were checked on the node that sends them, and go as JSON text, which costs a tenth of a schema. */
export interface Parcel extends Pick<Origin, "part" | "isHistory"> {
  readonly arrivals: ReadonlyArray<Arrival>
  /** The upload's `traceparent`. */
  readonly sender: Pick<Tracer.AnySpan, "traceId" | "spanId" | "sampled"> | undefined
}

export const Device = Entity.make("Device", [
  /** Answers once the events are stored. */
  Rpc.make("Take", { payload: { parcel: Schema.String }, success: Counts, error }),
  /** Brings it into memory, where what a lost node left open is finished. */
  Rpc.make("Wake", { error }),
  Rpc.make("Forget", { payload: Selection, success: Count, error }),
  Rpc.make("Approvals", { success: Schema.Array(Approval), error }),
  Rpc.make("Review", { payload: { id: Schema.String, answer: Answer }, success: Verdict, error }),
  Rpc.make("Dismiss", { error }),
  /** The engine sends a message again if a node is lost. A call needs a permit, good once and on one node, so that it is not repeated. */
  Rpc.make("Permit", { success: Schema.String }),
  /** For a caller of capabilities. Parameters and response are JSON text. */
  Rpc.make("Call", {
    payload: { action: Schema.String, params: Schema.String, permit: Schema.String },
    success: Schema.String,
    error
  })
])

const inWords = <A>(effect: Effect.Effect<A, { readonly message: string }>): Effect.Effect<A, string> =>
  Effect.mapError(effect, ({ message }) => message)

export const layer = (node: Node): Layer.Layer<never, never, Sharding> =>
  Device.toLayer(
    Effect.gen(function* () {
      const { desk, inContext, live } = node
      const id = DeviceId.make((yield* Entity.CurrentAddress).entityId)
      const turn = Semaphore.makeUnsafe(1)
      const permits = new Set<string>()
      const awake = <A>(work: Effect.Effect<A, { readonly message: string }>): Effect.Effect<A, string> =>
        inWords(Effect.andThen(live.admit(id), work))
      yield* Effect.addFinalizer(() => Effect.ignore(live.release(id, "flush")))
      return Device.of({
        Take: ({ payload }) => {
          const { arrivals, sender, ...origin }: Parcel = JSON.parse(payload.parcel)
          const taking = node.offer(() => ({ items: arrivals, skipped: 0 }), {
            ...origin,
            link: sender && Tracer.externalSpan(sender)
          })
          return turn.withPermit(awake(Effect.flatMap(taking, ({ kept, result }) => Effect.as(kept, result))))
        },
        Wake: () => turn.withPermit(awake(Effect.void)),
        Forget: ({ payload }) =>
          Effect.andThen(node.reload, live.release(id, "cut_off")).pipe(
            Effect.andThen(inContext(Forget.onDevice(id, payload))),
            awake,
            turn.withPermits(1)
          ),
        Approvals: () =>
          awake(Effect.map(desk.approvals.list, (all) => all.filter(({ device_id }) => device_id === id))),
        Review: ({ payload }) => awake(desk.approvals.review(payload.id, payload.answer)),
        Dismiss: () => awake(desk.dismiss(callerOf(id) ?? id)),
        Permit: () =>
          Effect.sync(() => {
            const permit = newSecret()
            permits.add(permit)
            return permit
          }),
        Call: ({ payload: { action, params, permit } }) =>
          permits.delete(permit) || action.startsWith("aci.")
            ? awake(
                Effect.map(desk.gateway(callerOf(id) ?? id, action, JSON.parse(params)), (response) =>
                  JSON.stringify(response)
                )
              )
            : Effect.fail("its node went away")
      })
    }),
    { maxIdleTime: node.config().idle_device_secs * 1000, concurrency: "unbounded", disableFatalDefects: true }
  )
