/**
 * All that is known of one device, as one bounded value. Each stage owns its part, and none keeps
 * anything else about a device, so a state that is encoded and decoded elsewhere carries on alike.
 */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Hold } from "../../schema/Action.ts"
import { DeviceId } from "../../schema/Primitives.ts"
import { RouteReason } from "../../schema/Route.ts"
import { StructuredContext } from "../../schema/StructuredContext.ts"
import { Unsettled } from "../actions/Unsettled.ts"
import * as HabitState from "../habits/HabitState.ts"
import * as Score from "../habits/Score.ts"
import * as PolicyMemory from "../policy/PolicyMemory.ts"
import * as Router from "../router/Router.ts"
import * as Windows from "../Windows.ts"
import * as Conditions from "./Conditions.ts"
import * as Known from "./Known.ts"
import * as Mutable from "./Mutable.ts"
import * as RecentRows from "./RecentRows.ts"
import * as RecentUploads from "./RecentUploads.ts"

/** A firing that waits for a backend. */
export const Unanswered = Schema.Struct({ context: StructuredContext, reason: RouteReason, hold: Schema.NullOr(Hold) })
export type Unanswered = typeof Unanswered.Type

export const DeviceState = Mutable.struct({
  device_id: DeviceId,
  /** How far the clock of its latest source is ahead of ours. */
  clock_offset_ms: Schema.Finite,
  recent_rows: RecentRows.State,
  recent_uploads: RecentUploads.State,
  known: Known.State.pipe(Schema.withDecodingDefaultKey(Effect.sync(Known.initial))),
  conditions: Conditions.Conditions,
  windows: Windows.State,
  habits: HabitState.HabitState,
  /** Kept in a live run only. */
  score: Score.State,
  high_risk: Router.State,
  policy: PolicyMemory.State,
  unanswered: Mutable.array(Unanswered),
  unsettled: Mutable.array(Unsettled)
})
export type DeviceState = typeof DeviceState.Type

/** What the router, local backends and the policy may read. */
export type DeviceView = Readonly<Pick<DeviceState, "device_id" | "conditions" | "habits" | "high_risk" | "policy">>

export const initial = (device_id: DeviceId): DeviceState => ({
  device_id,
  clock_offset_ms: 0,
  recent_rows: new RecentRows.RecentRows(),
  recent_uploads: new Map(),
  known: Known.initial(),
  conditions: Conditions.initial(),
  windows: Windows.initial(),
  habits: HabitState.initial(),
  score: Score.initial(),
  high_risk: new Map(),
  policy: PolicyMemory.initial(),
  unanswered: [],
  unsettled: []
})

/** To and from JSON text. */
export const Json: Schema.Codec<DeviceState, string> = Schema.fromJsonString(DeviceState)
