// A model of your own at the head of the chain. It fails once, is retried, and then overreaches.
import { CloudLlm, Pipeline } from "dipecs"
import { Rows } from "dipecs/testing"
import { Console, Effect, Layer, Stream } from "effect"

const Model = Layer.sync(CloudLlm.CloudLlm, () => {
  let calls = 0
  return {
    decide: ({ summary }) => {
      if (++calls === 1) return Effect.fail(new CloudLlm.CloudLlmError({ reason: "connection_lost" }))
      return Effect.succeed({
        intents: summary.notified_apps.map((app) => ({
          intent_type: "CheckNotification",
          app,
          confidence: 0.8,
          risk_level: "Low",
          reasons: ["file_shared"],
          suggested_actions: [
            { action_type: "PreWarmProcess", target: `pkg:${app}`, urgency: "Immediate" },
            { action_type: "ReleaseMemory", target: "pkg:org.example.never_seen", urgency: "Deferred" }
          ]
        }))
      })
    }
  }
})

const rows = Stream.make(Rows.notification(0, "org.example.chat", "Sent you a file: plan.pdf"))

await Pipeline.replay(rows).pipe(
  Stream.filter(({ route }) => route === "CloudLlm"),
  Stream.flatMap(({ actions }) => Stream.fromIterable(actions)),
  Stream.runForEach(({ action_type, denial_reason, state, target }) =>
    Console.log(`${action_type} ${target}: ${denial_reason ?? state}`)
  ),
  Effect.provide(Model),
  Effect.runPromise
)
