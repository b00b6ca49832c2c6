// A live pipeline with an executor and settings of your own.
import { Executor, Pipeline, Settings } from "dipecs"
import { Rows } from "dipecs/testing"
import { Console, Effect, Layer, Stream } from "effect"

const CacheTrimmer = Layer.succeed(
  Executor.Executor,
  Executor.make({
    support: ({ action_type, target }) =>
      action_type === "ReleaseMemory" && target === "self"
        ? { can: "run", risk: "Low", idempotent: true }
        : { can: "nothing", why: "this executor only trims its own cache" },
    execute: ({ device_id }) => Console.log(`trimming the cache of ${device_id}`)
  })
)

// A source that stays open: the timer closes the window.
const rows = Stream.concat(Stream.make(Rows.system(Date.now(), { battery_pct: 12 })), Stream.never)

await Pipeline.live(rows).pipe(
  Stream.takeUntil(({ firing }) => firing === "final"),
  Stream.runForEach(({ firing, outcome }) => Console.log(`${firing}: ${outcome}`)),
  Effect.provide([CacheTrimmer, Settings.layer({ window_secs: 0.5 })]),
  Effect.runPromise
)
