/** dipecs's own capabilities. Any caller may be a model, so they tell nothing that was kept from the cloud. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import type { Config } from "../../../schema/Config.ts"
import type { TraceFilter } from "../../../schema/Daemon.ts"
import { DeviceId } from "../../../schema/Primitives.ts"
import { appOf, type SanitizedEvent } from "../../../schema/SanitizedEvent.ts"
import type { Decision } from "../../../schema/Trace.ts"
import * as Story from "../../../src/explain/Story.ts"
import * as Forgetting from "../../../src/Forgetting.ts"
import { secrets } from "../../../src/router/Router.ts"
import * as Records from "../../store/Records.ts"
import * as Scores from "../../store/Scores.ts"
import type { StoreError } from "../../store/StoreError.ts"
import * as Choices from "../../store/Choices.ts"
import * as Warmings from "../../store/Warmings.ts"
import * as Capability from "../provider/Capability.ts"
import * as Registry from "../provider/Registry.ts"

type Final = Extract<Decision, { firing: "final" }>

/** About a day of one person's use. A notification sways the forecast for less than that. */
const recentDecisions = 2000

const isFinal = (decision: Decision): decision is Final => decision.firing === "final"

const refuse = (
  message: string,
  code: Capability.Failure["code"] = "denied"
): Effect.Effect<never, Capability.Failure> => Effect.fail(new Capability.Failure({ message, code }))

const withheld = "That is kept from models, as it is from the cloud."

const last = (filter: TraceFilter): Effect.Effect<Array<Decision>, StoreError, SqlClient> =>
  Records.beforeLast({ ...filter, type: "decision" }, recentDecisions).pipe(
    Effect.flatMap((after) => Stream.runCollect(Records.pages({ ...filter, type: "decision" }, after, false))),
    Effect.map((pages) => pages.flat().map((body) => JSON.parse(body)))
  )

export const make: (config: () => Config) => Effect.Effect<Registry.Registry, never, SqlClient> = Effect.fnUntraced(
  function* (config) {
    const inStore = Effect.provideContext(yield* Effect.context<SqlClient>())

    /** A closed window's firings, without a word of any app that is private or has lately had a secret. An open one's events are not known yet. */
    const shown = Effect.fnUntraced(function* (filter: TraceFilter, fits: (firing: Decision) => boolean) {
      if (!config().policy.allow_cloud)
        return yield* refuse("policy.allow_cloud is false, so no model is told of this user's apps.")
      const found = yield* last(filter)
      const closed = new Set(found.filter(isFinal).map(({ window_id }) => window_id))
      const chosen = found.findLast((firing) => closed.has(firing.window_id) && fits(firing))
      if (chosen === undefined) return yield* refuse("No such window has closed yet.", "bad_params")
      const tests = secrets(config())
      const isSecret = (event: SanitizedEvent): boolean => tests.some(([, is]) => is(event))
      const firings = found.filter(({ window_id }) => window_id === chosen.window_id)
      if (firings.filter(isFinal).some(({ events }) => events.some(isSecret))) return yield* refuse(withheld)
      const around = filter.window
        ? yield* last({ device: chosen.device_id, until_ms: chosen.decided_at_ms + 1 })
        : found
      const hidden = new Set<string | null>(config().private_apps)
      for (const { events } of around.filter(isFinal))
        for (const event of events) if (isSecret(event)) hidden.add(appOf(event))
      const isHidden = (app: string): boolean => hidden.has(app)
      const events = firings.filter(isFinal).flatMap((firing) => firing.events)
      const present = new Set(events.flatMap((event) => appOf(event) ?? []).filter(isHidden))
      const rest = [...present].reduce(
        (left, app) => Forgetting.scrubWindow(left, Forgetting.tombstone({ app }), isHidden),
        firings.map((firing) => Forgetting.withoutMentions(firing, isHidden))
      )
      return rest.length > 0 ? rest : yield* refuse(withheld)
    })

    const device = Schema.optionalKey(DeviceId.annotate({ description: "By default, the one that was used last" }))

    const status = Capability.make(
      {
        id: "main.dipecs.status",
        risk: "Low",
        description: "How well dipecs foresaw the user's next app last week, and what its pre-warming came to."
      },
      () =>
        inStore(
          Effect.all({
            paused: Effect.map(Choices.all, ({ isPaused }) => isPaused),
            accuracy: Scores.lastWeek,
            prewarming: Warmings.lastWeek
          })
        )
    )

    const forecast = Capability.make(
      {
        id: "main.dipecs.forecast",
        risk: "Low",
        description: "The apps that the user will most likely open next, best first.",
        params: Schema.Struct({ device })
      },
      (filter) =>
        Effect.map(inStore(shown(filter, (firing) => firing.forecast !== undefined)), (firings) => {
          const newest = firings.findLast((firing) => firing.forecast) ?? firings[0]
          return { window: newest?.window_id, made_at_ms: newest?.decided_at_ms, forecast: newest?.forecast ?? [] }
        })
    )

    const explain = Capability.make(
      {
        id: "main.dipecs.explain",
        risk: "Low",
        description: "What dipecs saw in a few seconds of use, what it decided, and why. Times are in UTC.",
        params: Schema.Struct({
          device,
          window: Schema.optionalKey(Schema.String.annotate({ description: "By default, the last that closed" }))
        })
      },
      (filter) =>
        Effect.map(inStore(shown(filter, isFinal)), (firings) => ({
          window: firings[0]?.window_id,
          story: Story.of(firings, (ms) => new Date(ms).toISOString().slice(11, 19))
        }))
    )

    return yield* Effect.orDie(Registry.make([status, forecast, explain]))
  }
)
