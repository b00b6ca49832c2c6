/** The parts of `status` that need no running pipeline. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { SqlClient } from "effect/sql/SqlClient"
import type { Config } from "../../schema/Config.ts"
import { PipelineState, type Queues, type Status } from "../../schema/Daemon.ts"
import { usageOf } from "../cloud/Budget.ts"
import * as Nodes from "../store/Nodes.ts"
import * as PrivateApps from "../store/PrivateApps.ts"
import * as Records from "../store/Records.ts"
import * as Scores from "../store/Scores.ts"
import type { Space } from "../store/Space.ts"
import * as Spendings from "../store/Spendings.ts"
import type { StoreError } from "../store/StoreError.ts"
import * as Switches from "../store/Switches.ts"
import * as Warmings from "../store/Warmings.ts"

/** The furthest state with work in it. A source that is running but silent is no work. */
export const stateOf = (queues: Queues): PipelineState =>
  PipelineState.literals.findLast((state) => state !== "Idle" && state !== "Collecting" && queues[state] > 0) ?? "Idle"

/** What the store alone can tell. */
export const storedStatus = ({
  cloud_llm,
  private_apps
}: Config): Effect.Effect<Omit<Status, "daemon">, StoreError, SqlClient | Space> => {
  const { endpoint, model, requests_per_hour, tokens_per_hour } = cloud_llm
  const cloud = Effect.zipWith(Spendings.book, Clock.currentTimeMillis, ({ recent }, nowMs) =>
    endpoint === "" ? null : { model, ...usageOf(recent, nowMs), requests_per_hour, tokens_per_hour }
  )
  return Effect.all({
    nodes: Nodes.all,
    paused: Switches.isOn("paused"),
    private_apps: Effect.map(PrivateApps.marked, (marked) => ({ set: private_apps, marked })),
    cloud,
    accuracy: Scores.lastWeek,
    host: Warmings.lastWeek,
    store: Records.extent
  })
}
