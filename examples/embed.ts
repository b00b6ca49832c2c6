// Rows in, decisions out. `Pipeline.live` takes the same rows as they happen.
import { Pipeline } from "dipecs"
import { Console, Effect, Stream } from "effect"

const rows = ["mail", "maps", "mail", "maps", "mail"].map((app, minute) => ({
  rawEvent: { AppTransition: { timestamp_ms: minute * 60_000, package_name: app, transition: "Foreground" } }
}))

await Pipeline.replay(Stream.fromIterable(rows)).pipe(
  Stream.runForEach(({ forecast }) => (forecast?.[0] ? Console.log(`next: ${forecast[0].app}`) : Effect.void)),
  Effect.runPromise
)
