/** What the four backends have in common. */
import type * as Cause from "effect/Cause"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { IntentBatch } from "../../schema/Intent.ts"
import { BackendFailure } from "../../schema/Route.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import type { DeviceView } from "../device/DeviceState.ts"

/** An answer as a backend gives it. The chain checks it before anything else sees it. */
export type Answer = typeof IntentBatch.Encoded

/** The fields of each backend's error. There is no message, because a server's words may echo a key or a prompt. */
export const errorFields = {
  reason: BackendFailure,
  /** How long the other side asked us to wait. */
  retry_after_ms: Schema.optional(Schema.Finite)
}

export type BackendError = Cause.YieldableError & Schema.Struct.Type<typeof errorFields>

/**
 * A backend that runs on this machine, and so may read what is known of the device. The view is
 * live: read it before any wait. An answer given with `Effect.succeed` is used without a fiber.
 */
export interface LocalBackend<E> {
  /** A firing that is held is only learned and traced, so whatever is proposed for it is denied. */
  readonly decide: (context: StructuredContext, device: DeviceView, isHeld: boolean) => Effect.Effect<Answer, E>
}
