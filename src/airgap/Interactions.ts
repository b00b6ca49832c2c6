/** Reduces a Binder call to a kind of interaction between apps. */
import type { Interaction } from "../../schema/Vocabulary.ts"

/** Service, method, kind. The first match counts. */
const calls: ReadonlyArray<readonly [RegExp, RegExp, Interaction]> = [
  [/notification/i, /^(?:enqueueNotification|notify)/i, "NotifyPost"],
  [/^/, /share(?!d)|chooser/i, "ShareIntent"],
  [/activity|launcherapps/i, /^start\w{0,16}Activit/i, "ActivityLaunch"],
  [/^/, /^(?:bind|start)\w{0,16}Service/i, "ServiceBind"]
]

export const of = (service: string, method: string): Interaction =>
  calls.find(([ofService, ofMethod]) => ofService.test(service) && ofMethod.test(method))?.[2] ?? "Unknown"
