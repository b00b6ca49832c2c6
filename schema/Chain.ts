/** Tool chains, as they are declared in settings or given in a call. */
import * as Schema from "effect/Schema"
import { CapabilityId } from "./Aci.ts"

const call = {
  action: CapabilityId,
  params: Schema.optionalKey(Schema.Record(Schema.String, Schema.Unknown)).annotate({
    description: 'In place of any value, {"$from": "steps.0.id"} takes the field id of the first step\'s result.'
  })
}

export const Step = Schema.Struct({
  ...call,
  undo: Schema.optionalKey(Schema.Struct(call)).annotate({
    description: "Called if a later step fails, in place of the capability's own undo."
  })
})
export type Step = typeof Step.Type

export const Steps = Schema.Array(Step).check(Schema.isMinLength(1), Schema.isMaxLength(16))

export const Chain = Schema.Struct({
  description: Schema.String.check(Schema.isMaxLength(4000)),
  steps: Steps
})
export type Chain = typeof Chain.Type
