/**
 * Acts through the phone app, for the device `local`. Every target that is ever sent stands in this
 * file: with root, the app would delete other apps' caches if it were asked to.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import type { ActionType } from "../../../schema/Intent.ts"
import { localDevice } from "../../../schema/Primitives.ts"
import { minuteMs } from "../../../schema/Time.ts"
import type { ExecutorError } from "../../../src/actions/Executor.ts"
import { isPackage } from "../../android/Adb.ts"
import * as Finding from "../../Finding.ts"
import * as Deeds from "../Deeds.ts"
import type { Kind } from "../Executors.ts"
import * as Wire from "./Wire.ts"

/** Five refusals in a row, however far apart, make the app lock everybody out. After the fourth, only a reload tries again. */
const pausesMs = [minuteMs, 10 * minuteMs, 60 * minuteMs]

const maxUrls = 8

const whenRefused = "Check android_action_bridge.token, and that the phone's clock is within 30 s of this machine's."

/** With no nonce, a request that may have arrived would run twice if it were repeated. */
const outcomes: Readonly<Record<Wire.Answer, Effect.Effect<void, ExecutorError>>> = {
  ok: Effect.void,
  rejected: Deeds.fail("refused"),
  error: Deeds.fail("failed"),
  silence: Deeds.fail("unavailable"),
  unreached: Deeds.fail("unavailable", true)
}

const urlsIn = (paths: ReadonlyArray<string> = []): Array<string> =>
  paths
    .filter((path) => /^(?:https|content):\/\/\S{1,2000}$/.test(path))
    .slice(0, maxUrls)
    .map((url) => `${url.startsWith("https") ? "url" : "uri"}:${url}`)

export const make: Kind["make"] = Effect.fnUntraced(function* (config) {
  const clock = yield* Clock.Clock
  const oneAtATime = yield* Semaphore.make(1)
  const fresh = (): { settings: unknown; refusals: number; untilMs: number } => ({
    settings: config().android_action_bridge,
    refusals: 0,
    untilMs: 0
  })
  let known = fresh()
  const standing = (): typeof known => (known.settings === config().android_action_bridge ? known : (known = fresh()))

  const hindrance = (): string | undefined =>
    clock.currentTimeMillisUnsafe() < standing().untilMs
      ? "the phone app refused a request, and more would make it lock everybody out"
      : undefined

  const request = Effect.fnUntraced(function* (type: ActionType, target: string) {
    if (hindrance()) return yield* outcomes.rejected
    const [own, settings] = [standing(), config().android_action_bridge]
    const answer = yield* Wire.send(
      settings,
      Wire.execute(settings.token, type, target, clock.currentTimeMillisUnsafe())
    )
    if (answer === "ok" || answer === "error") own.refusals = 0
    if (answer === "rejected") {
      const pauseMs = pausesMs[own.refusals++] ?? Infinity
      own.untilMs = clock.currentTimeMillisUnsafe() + pauseMs
      const until = pauseMs === Infinity ? "until the settings are reloaded" : `for ${pauseMs / minuteMs} min`
      yield* Effect.logWarning(`The phone app refused a request, and gets none ${until}. ${whenRefused}`)
    }
    yield* outcomes[answer]
  }, oneAtATime.withPermits(1))

  const ofSelf = (type: ActionType, target: string): Deeds.Deed => ({ hindrance, execute: () => request(type, target) })
  const urlsOf = (set: string): Array<string> => urlsIn(config().file_sets[set]?.paths)

  const deeds: Deeds.Deeds = {
    "ReleaseMemory self": ofSelf("ReleaseMemory", "cache:volatile"),
    "KeepAlive self": ofSelf("KeepAlive", "work:collector_heartbeat"),
    "PreWarmProcess self": ofSelf("PreWarmProcess", "own:resources"),
    "PreWarmProcess pkg": {
      // The app starts the other on the screen, or posts a hint.
      risk: "Medium",
      hindrance: (app) => (isPackage(app) ? hindrance() : "that is no Android package"),
      execute: (app) => request("PreWarmProcess", `pkg:${app}`)
    },
    "PrefetchFile set": {
      hindrance: (set) => (urlsOf(set).length === 0 ? "the set has no https: or content: URL" : hindrance()),
      execute: (set) =>
        Effect.forEach(
          urlsOf(set),
          (url, index) =>
            Effect.catch(request("PrefetchFile", url), (error) =>
              index === 0 ? Effect.fail(error) : Deeds.fail(error.reason)
            ),
          { discard: true }
        )
    }
  }
  return {
    serves: (device) => device === localDevice && config().android_action_bridge.token !== "",
    executor: Deeds.executor(deeds, "the phone app has no harmless way to do this")
  }
})

export const reach: Kind["reach"] = ({ android_action_bridge }) =>
  android_action_bridge.token === "" ? undefined : "the phone app"

export const check: Kind["check"] = ({ android_action_bridge: settings }) =>
  Effect.map(Wire.send(settings, Wire.ping(settings.token)), (answer) => {
    const [part, where] = ["phone app", `${settings.host}:${settings.port}`]
    if (answer === "ok") return [Finding.works(part, `answers at ${where}`)]
    return [
      answer === "unreached"
        ? Finding.broken(part, `nothing listens at ${where}`, `Run adb forward tcp:${settings.port} tcp:46321.`)
        : Finding.broken(
            part,
            `${where} takes the connection, but does not accept the ping`,
            "Start the app's collector, and check android_action_bridge.token. After five bad tries, wait 30 s."
          )
    ]
  })
