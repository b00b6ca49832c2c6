/** Every setting of the pipeline, with its default. `docs/settings.md` describes them for readers. */
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { ActionType } from "./Intent.ts"
import { AppId, Percent, Probability } from "./Primitives.ts"

const or = <S extends Schema.Top>(schema: S, fallback: S["Encoded"]): Schema.withDecodingDefault<S> =>
  Schema.withDecodingDefault<S>(Effect.succeed(fallback))(schema)

const between = (minimum: number, maximum: number): Schema.Finite =>
  Schema.Finite.check(Schema.isBetween({ minimum, maximum }))

const whole = (minimum: number, maximum: number): Schema.Finite => between(minimum, maximum).check(Schema.isInt())

const Apps = or(Schema.Array(AppId), [])

const TimeZone = Schema.String.check(
  Schema.makeFilter((name) => Option.isSome(DateTime.zoneFromString(name)), {
    expected: "a time zone such as Europe/Berlin or +08:00"
  })
)

export const FileSetName = Schema.String.check(Schema.isPattern(/^[A-Za-z0-9_.-]{1,64}$/))

export const PolicySettings = Schema.Struct({
  max_auto_risk: or(Schema.Literals(["Low", "Medium"]), "Low"),
  allow_cloud: or(Schema.Boolean, true),
  blocked_actions: or(Schema.Array(ActionType), []),
  protected_apps: Apps,
  min_confidence: or(Probability, 0.3),
  min_prewarm_confidence: or(Probability, 0.05),
  actions_per_firing: or(whole(0, 100), 5),
  actions_per_minute: or(whole(0, 600), 30),
  cooldown_mins: or(between(0, 1440), 30),
  low_battery_pct: or(Percent, 20),
  approval_mins: or(between(0.01, 1440), 10),
  action_timeout_secs: or(between(0.01, 600), 10)
})
export type PolicySettings = typeof PolicySettings.Type

export const Settings = Schema.Struct({
  window_secs: or(between(0.1, 3600), 10),
  early_firings: or(Schema.Boolean, true),
  timezone: or(TimeZone, "+00:00"),
  prewarms_per_cold_launch: or(between(0, 20), 2.35),
  max_devices: or(whole(1, 1_000_000), 10_000),
  private_apps: Apps,
  shell_apps: Apps,
  file_sets: or(Schema.Record(FileSetName, Schema.Struct({ apps: Apps, paths: Schema.Array(Schema.String) })), {}),
  cloud: or(Schema.Struct({ deadline_secs: or(between(0.1, 60), 20), calls_in_flight: or(whole(1, 256), 4) }), {}),
  policy: or(PolicySettings, {})
})
export type Settings = typeof Settings.Type
