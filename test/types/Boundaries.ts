// Compiled by Types.test.ts. Each expected error is a boundary that the compiler holds.
import type { RawEvent, SuggestedAction } from "../../schema/index.ts"
import type {
  AuthorizedAction,
  CloudLlm,
  DeviceState,
  Executor,
  LocalEvaluator,
  StructuredContext
} from "../../src/index.ts"

declare const executor: Executor.Executor["Service"]
declare const authorized: AuthorizedAction
declare const suggested: SuggestedAction

executor.execute(authorized)
// @ts-expect-error A suggestion is not authorized.
executor.execute(suggested)
// @ts-expect-error Nor is a copy that has every field.
executor.execute({ ...authorized })

declare const cloud: CloudLlm.CloudLlm["Service"]
declare const local: LocalEvaluator.LocalEvaluator["Service"]
declare const context: StructuredContext
declare const device: DeviceState.DeviceView
declare const raw: RawEvent.RawEvent

cloud.decide(context, () => {})
local.decide(context, device, false)
// @ts-expect-error A backend takes no raw event.
cloud.decide(raw, () => {})
// @ts-expect-error Nor one inside a context.
local.decide({ ...context, events: [raw] }, device, false)
// @ts-expect-error The cloud is not shown the device.
cloud.decide(context, device)
