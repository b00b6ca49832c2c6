/** The parts of `status` that need no running pipeline. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Config } from "../../schema/Config.ts"
import { PipelineState, type Queues, type Status } from "../../schema/Daemon.ts"
import { usageOf } from "../cloud/Budget.ts"
import * as Choices from "../store/Choices.ts"
import * as Nodes from "../store/Nodes.ts"
import * as Records from "../store/Records.ts"
import * as Scores from "../store/Scores.ts"
import type { Space } from "../store/Space.ts"
import * as Spendings from "../store/Spendings.ts"
import type { StoreError } from "../store/StoreError.ts"
import * as Warmings from "../store/Warmings.ts"

/** The furthest state with work in it. A source that is running but silent is no work. */
export const stateOf = (queues: Queues): PipelineState =>
  PipelineState.literals.findLast((state) => state !== "Idle" && state !== "Collecting" && queues[state] > 0) ?? "Idle"

/** What the store alone can tell. */
export const storedStatus: (config: Config) => Effect.Effect<Omit<Status, "daemon">, StoreError, SqlClient | Space> =
  Effect.fnUntraced(function* ({ cloud_llm: { endpoint, model, requests_per_hour, tokens_per_hour }, private_apps }) {
    const { isPaused, marked } = yield* Choices.all
    const usage = usageOf((yield* Spendings.book).recent, yield* Clock.currentTimeMillis)
    return {
      nodes: yield* Nodes.all,
      paused: isPaused,
      private_apps: { set: private_apps, marked },
      cloud: endpoint === "" ? null : { model, ...usage, requests_per_hour, tokens_per_hour },
      accuracy: yield* Scores.lastWeek,
      host: yield* Warmings.lastWeek,
      store: yield* Records.extent
    }
  })
