/** All that `config.toml` can hold: the pipeline's settings and the daemon's. */
import * as Schema from "effect/Schema"
import { between, Secret, section, setting, Settings, whole } from "./Settings.ts"

export const defaultPort = 46_322

// oxfmt-ignore
export const Config = Schema.Struct({
  sources: setting(Schema.Array(Schema.String), [], "What the daemon watches: file:PATH, stdin, socket:PATH or http"),
  data_dir: setting(Schema.String, "", "Where it stores; if empty, dipecs in the XDG data folder"),
  dry_run: setting(Schema.Boolean, false, "Simulate every action"),
  port: setting(whole(0, 65_535), defaultPort, "Of the API, on 127.0.0.1; 0 is any free one"),
  api_token: setting(Secret, "", "The token that has every scope; if empty, one is generated"),
  ...Settings.fields,
  store: section({
    max_age_days: setting(between(0, 36_500), 90, "Records that were stored longer ago are deleted"),
    max_mb: setting(between(1, 1_000_000), 1024, "Above this size, the oldest records are deleted")
  }),
  http: section({
    max_upload_mb: setting(between(0.01, 256), 32, "A larger upload gets 413"),
    upload_timeout_secs: setting(between(0.1, 3600), 60, "A slower upload gets 408"),
    max_events_per_sec: setting(whole(1, 1_000_000), 25_000, "For each device, with a burst of four times as many; then 429")
  })
})
export type Config = typeof Config.Type
