/** The end of the chain. It is a constant and no service, so that nothing can make it fail. */
import type { IntentBatch } from "../../schema/Intent.ts"

export const answer: IntentBatch = {
  intents: [
    {
      intent_type: "Idle",
      app: null,
      confidence: 1,
      risk_level: "Low",
      reasons: ["fallback"],
      suggested_actions: [{ action_type: "NoOp", target: null, urgency: "IdleTime" }]
    }
  ]
}
