/** What the daemon says when it starts: what it watches, where it stores, and what it may do. */
import { fileURLToPath } from "node:url"
import type { Finding } from "../../layers/Finding.ts"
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

const sample = fileURLToPath(new URL("../../examples/sample-day.jsonl", import.meta.url))

const blind = `
Until it sees which app is in use, it has nothing to foresee. To see it at work on a sample day: npm run demo
in a checkout, or dipecs replay ${sample} --serve
`

/** `reach` names the places where actions are real. */
export const powers = ({ cloud_llm, dry_run, policy }: Config, reach: ReadonlyArray<string>): string => {
  const real =
    reach.length > 0
      ? `It acts on ${reach.join(" and ")}, as far as dipecs doctor shows that it can.`
      : "Actions are simulated."
  const cloud =
    cloud_llm.endpoint && policy.allow_cloud
      ? `Up to ${cloud_llm.requests_per_hour} windows an hour go, without any text, to ${cloud_llm.model} at ${new URL(cloud_llm.endpoint).host}.`
      : "No cloud model is asked."
  const calls =
    dry_run || policy.blocked_actions.includes("CallCapability") ? "" : "Calls of granted capabilities are real. "
  const allowed = Object.entries(deeds).filter(([type]) => !policy.blocked_actions.some((blocked) => blocked === type))
  return `${allowed.map(([, deed]) => deed).join(", ") || "nothing"}, up to ${policy.max_auto_risk} risk. ${real} ${calls}${cloud}`
}

export const render = (start: {
  readonly config: Config
  readonly file: string | null
  readonly sight: ReadonlyArray<Finding>
  readonly reach: ReadonlyArray<string>
  readonly store: string
  readonly url: string
  readonly paused: boolean
  readonly hasTelemetry: boolean
  readonly tokenFile: string | null
}): string => {
  const { config, file, paused, reach, sight, store, tokenFile, url } = start
  const { max_age_days, max_mb } = config.store
  const lacking = sight.filter(({ state }) => state === "missing" || state === "broken")
  const said = ({ detail, part }: Finding): string => `${part}: ${part === "http" ? `POST ${url}/v1/events` : detail}`
  const isBlind = lacking.some(({ part }) => part === "focus")
  const lines = labelled(
    [
      ...under("Watches", sight.filter(({ state }) => state === "works").map(said)),
      ...under("Cannot see", lacking.length > 0 ? [...lacking.map(said), "dipecs doctor says how to get these."] : []),
      [
        "Stores",
        `${store}, for ${some(max_age_days, "day")} and up to ${number(max_mb)} MB. No text or path of an event is stored.`
      ],
      ...under("Fleet", config.cluster ? [`this node is ${config.cluster}`] : []),
      ["May", paused ? "nothing: it is paused until dipecs resume" : powers(config, reach)],
      ["Dashboard", `${url}/, which dipecs open signs you in to`],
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
  return `dipecs ${manifest.version} is running\n${lines}\n${isBlind ? blind : ""}`
}
