/** All that `config.toml` can hold: the pipeline's settings and the daemon's. */
import * as Schema from "effect/Schema"
import * as AciConfig from "./AciConfig.ts"
import { between, Secret, section, setting, Settings, whole } from "./Settings.ts"

const Unguessable = Secret.check(Schema.isPattern(/^$|.{16}/, { expected: "at least 16 characters" }))

export const defaultPort = 46_322

const Origin = Schema.String.check(
  Schema.makeFilter((text) => /^https?:/.test(text) && URL.canParse(text) && new URL(text).origin === text, {
    expected: "an origin such as https://dipecs.example.org, with no path"
  })
)

/** A password with a bare slash could be read as the database's name, which is shown. */
const isSound = (url: string): boolean => /^postgres(?:ql)?:\/\/[^/?#]*(?:[/?][^@#]*)?$/.test(url) && URL.canParse(url)

const DatabaseUrl = Schema.String.check(
  Schema.makeFilter(
    (url) =>
      url === "" ||
      isSound(url) ||
      "Expected postgres://USER:PASSWORD@HOST/NAME, with any / ? # or @ in the password percent-encoded"
  )
)

const NodeAddress = Schema.String.check(
  Schema.isPattern(/^$|^(?!0\.0\.0\.0:|\[::\]:)(?:[\w.-]+|\[[\da-f:]+\]):[1-9]\d{0,4}$/i, {
    expected: "HOST:PORT, with a host that the other nodes can reach"
  })
)

// oxfmt-ignore
export const Config = Schema.Struct({
  sources: setting(Schema.Array(Schema.String), ["linux"], "What the daemon watches: linux, activitywatch[:URL], adb[:SERIAL], file:PATH, stdin, socket:PATH or http"),
  data_dir: setting(Schema.String, "", "Where it stores; if empty, dipecs in the XDG data folder"),
  dry_run: setting(Schema.Boolean, false, "Simulate every action"),
  port: setting(whole(0, 65_535), defaultPort, "Of the API, on 127.0.0.1; 0 is any free one"),
  api_token: setting(Unguessable, "", "The token that has every scope, of at least 16 characters; if empty, one is generated"),
  database_url: setting(DatabaseUrl, "", "A PostgreSQL database to store in, as postgres://USER:PASSWORD@HOST/NAME; if empty, SQLite in the data folder"),
  cluster: setting(NodeAddress, "", "Joins the fleet of that database, at this HOST:PORT, which the other nodes must reach"),
  idle_device_secs: setting(between(1, 86_400), 300, "In a fleet, a device that is silent for this long leaves memory"),
  ...Settings.fields,
  host: section({
    read_mb: setting(between(1, 16_384), 512, "The most that one pre-warm or prefetch reads"),
    disk_mb_per_hour: setting(between(0, 1_000_000), 4096, "The most that they read from the disk; what is in memory already does not count"),
    unused_prewarms: setting(whole(1, 1000), 8, "After this many in a row, an app gets none until it is opened"),
    keep_alive_mins: setting(between(0.01, 1440), 10, "How long an app stays protected")
  }),
  adb: section({
    read_mb: setting(between(1, 1024), 96, "The most of an app's code that one pre-warm reads"),
    start_processes: setting(Schema.Boolean, false, "Whether a pre-warm also starts the app's process, unseen, which runs its code"),
    keep_alive_secs: setting(between(1, 300), 120, "How long an app is exempt from Doze and standby")
  }),
  android_action_bridge: section({
    host: setting(Schema.NonEmptyString, "127.0.0.1", "Where the phone app's action socket is forwarded to"),
    port: setting(whole(1, 65_535), 46_321, "Its port"),
    token: setting(Schema.String, "", "The token that the app shows; if empty, actions on the device local are simulated")
  }),
  aci: section(AciConfig.fields),
  store: section({
    max_age_days: setting(between(0, 36_500), 90, "Records that were stored longer ago are deleted"),
    max_mb: setting(between(1, 1_000_000), 1024, "Above this size, the oldest records are deleted")
  }),
  http: section({
    max_upload_mb: setting(between(0.01, 256), 32, "A larger upload gets 413"),
    upload_timeout_secs: setting(between(0.1, 3600), 60, "A slower upload gets 408"),
    max_events_per_sec: setting(whole(1, 1_000_000), 25_000, "For each device, with a burst of four times as many; then 429"),
    origins: setting(Schema.Array(Origin), [], "Where a proxy of yours serves the dashboard, such as https://dipecs.example.org")
  })
})
export type Config = typeof Config.Type
