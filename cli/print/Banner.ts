/** What the daemon says when it starts: what it watches, where it stores, and what it may do. */
import type { Source } from "../../layers/sources/Source.ts"
import manifest from "../../package.json" with { type: "json" }
import type { Config } from "../../schema/Config.ts"
import { under } from "../../src/explain/Words.ts"
import { labelled, number, some } from "./Text.ts"

const deeds = {
  PreWarmProcess: "pre-warm",
  PrefetchFile: "prefetch",
  KeepAlive: "keep alive",
  ReleaseMemory: "release memory"
}

export const powers = ({ cloud_llm, policy }: Config): string => {
  const cloud =
    cloud_llm.endpoint && policy.allow_cloud
      ? `Up to ${cloud_llm.requests_per_hour} windows an hour go, without any text, to ${cloud_llm.model} at ${new URL(cloud_llm.endpoint).host}.`
      : "No cloud model is asked."
  const allowed = Object.entries(deeds).filter(([type]) => !policy.blocked_actions.some((blocked) => blocked === type))
  return `${allowed.map(([, deed]) => deed).join(", ") || "nothing"}, up to ${policy.max_auto_risk} risk. Actions are simulated. ${cloud}`
}

export const render = (start: {
  readonly config: Config
  readonly file: string | null
  readonly sources: ReadonlyArray<Source>
  readonly url: string
  readonly paused: boolean
  readonly hasTelemetry: boolean
  readonly tokenFile: string | null
}): string => {
  const { config, file, paused, sources, tokenFile, url } = start
  const { max_age_days, max_mb } = config.store
  const lines = labelled(
    [
      ...under(
        "Watches",
        sources.map(({ name }) => (name === "http" ? `http: POST ${url}/v1/events` : name))
      ),
      [
        "Stores",
        `${config.data_dir}, for ${some(max_age_days, "day")} and up to ${number(max_mb)} MB. No text or path of an event is stored.`
      ],
      ["May", paused ? "nothing: it is paused until dipecs resume" : powers(config)],
      ["API", `${url}, with ${tokenFile ? `the token in ${tokenFile}` : "the token that you set"}`],
      ...under(
        "Exports",
        start.hasTelemetry
          ? [`OpenTelemetry, ${config.telemetry.app_names ? "with" : "without"} the names of apps`]
          : []
      ),
      ["Settings", file ?? "the defaults; dipecs config init writes a file"]
    ],
    "  "
  )
  return `dipecs ${manifest.version} is running\n${lines}\n`
}
