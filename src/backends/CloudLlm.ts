/** The head of the chain: a model elsewhere. It is shown the structured context of one window, and nothing else of the device. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Call } from "../../schema/Route.ts"
import type { StructuredContext } from "../../schema/StructuredContext.ts"
import * as Backend from "./Backend.ts"

export class CloudLlmError extends Schema.TaggedError<CloudLlmError>()("CloudLlmError", Backend.errorFields) {}

export type Availability = "ready" | "not_configured" | "budget_spent" | "backing_off" | "refused"

export class CloudLlm extends Context.Service<
  CloudLlm,
  {
    /** Asked before each window is routed. Without it the model counts as ready. */
    readonly availability?: () => Availability
    /** `note` puts what was sent, and what it cost, into the trace. The last note of a try counts. */
    readonly decide: (
      context: StructuredContext,
      note: (call: Call) => void
    ) => Effect.Effect<Backend.Answer, CloudLlmError>
  }
>()("dipecs/CloudLlm") {}

/** No model, so no window is routed to it. */
export const layerOff: Layer.Layer<CloudLlm> = Layer.succeed(CloudLlm, {
  availability: () => "not_configured",
  decide: () => Effect.fail(new CloudLlmError({ reason: "unauthorized" }))
})
