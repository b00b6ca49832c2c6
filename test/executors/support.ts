import * as Effect from "effect/Effect"
import * as Authorization from "../../src/policy/Authorization.ts"

/** Takes an action such as `KeepAlive pkg:mail` through an executor, and says how it ended, or why it was denied. */
export const attempt = async (executor, device_id, words) => {
  const [action_type, target] = words.split(/ (.*)/s)
  const action = { action_type, target, urgency: "Immediate" }
  const support = executor.support(action, device_id)
  if (support.can === "nothing") return `denied: ${support.why}`
  const authorized = Authorization.request(
    { judge: () => "approve" },
    "a",
    { action, risk: support.risk },
    { device_id }
  )
  const outcome = {
    onSuccess: () => "done",
    onFailure: ({ reason, retryable }) => `${reason}${retryable ? ", may repeat" : ""}`
  }
  return Effect.runPromise(Effect.match(executor.execute(authorized), outcome))
}
