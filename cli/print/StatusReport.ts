/** `dipecs status`, for a person. */
import type { Account, Accuracy, SourceStatus, Status } from "../../schema/Daemon.ts"
import { under } from "../../src/explain/Words.ts"
import { labelled, megabytes, moment, number, some } from "./Text.ts"

type Lines = Array<readonly [string, string]>

const ofSource = (source: SourceStatus): string => {
  const { detail, name, restarts, state } = source
  const counts = (["accepted", "repeated", "rejected", "skipped", "forgotten"] as const).filter(
    (fate) => fate === "accepted" || source[fate] > 0
  )
  const how = detail ? (state === "waiting" ? `waiting for ${detail}` : `${state} (${detail})`) : state
  return `${name}: ${[how, ...counts.map((fate) => `${number(source[fate])} ${fate}`), ...(restarts ? [some(restarts, "restart")] : [])].join(", ")}`
}

const ofDaemon = (
  { breakers, cpu_ms, devices, memory_bytes, pid, queues, sources, started_ms, state }: NonNullable<Status["daemon"]>,
  url: string | null
): Lines => [
  ["Daemon", `running since ${moment(started_ms)}, pid ${pid}, at ${url}`],
  [
    "Own cost",
    `${((100 * cpu_ms) / Math.max(Date.now() - started_ms, cpu_ms)).toFixed(1)}% of a core since then, and ${megabytes(memory_bytes)}`
  ],
  ["Pipeline", `${state}, with ${some(devices, "device")}`],
  [
    "Queues",
    Object.entries(queues)
      .filter(([stage]) => stage !== "Collecting")
      .map(([stage, count]) => `${stage} ${number(count)}`)
      .join(", ")
  ],
  ...under("Sources", sources.map(ofSource)),
  ["Breakers", breakers.map((breaker) => `${breaker.backend} ${breaker.state.replace("_", " ")}`).join(", ")]
]

const ofAccuracy = (accuracy: Accuracy | null): Array<string> => {
  if (accuracy === null) return ["no switch of app to score in the last week"]
  const { cold_launches, covered, hit_at_1, hit_at_3, previous_app, prewarms, switches } = accuracy
  return [
    `right ${hit_at_1}% of the time, and among the first three ${hit_at_3}%, over the last week's ${number(switches)} switches`,
    `"back to the previous app" would be right ${previous_app}%`,
    `${number(covered)} of ${number(cold_launches)} cold launches were pre-warmed in time, with ${some(prewarms, "pre-warm")}`
  ]
}

const ofHost = ({ bytes_from_disk, bytes_read, prewarms, warm_in_time, wasted }: Account): Array<string> => [
  `${some(prewarms, "pre-warm")} in the last week: ${number(warm_in_time)} in time for the app's next use, ${number(wasted)} wasted`,
  `${megabytes(bytes_read)} read, ${megabytes(bytes_from_disk)} of it from the disk`
]

export const render = ({
  accuracy,
  cloud,
  daemon,
  data_dir,
  host,
  paused,
  store,
  url
}: Status & { data_dir: string; url: string | null }): string => {
  const span =
    store.oldest_ms === null
      ? "no records"
      : `records from ${moment(store.oldest_ms)} to ${moment(store.newest_ms ?? 0)}`
  const failure =
    daemon?.store_failure &&
    `FAILING: ${daemon.store_failure}. Decisions go on and wait in memory; no action runs, and uploads get 503.`
  return labelled([
    ...(daemon
      ? ofDaemon(daemon, url)
      : under("Daemon", [store.bytes > 0 ? "not running" : "not running; dipecs run starts it"])),
    ...under("Paused", paused ? ["no action runs and no cloud model is asked, until dipecs resume"] : []),
    ...under(
      "Cloud",
      [
        cloud &&
          `${cloud.model}: ${number(cloud.requests)} of ${number(cloud.requests_per_hour)} requests and ${number(cloud.tokens)} of ${number(cloud.tokens_per_hour)} tokens in the last hour`,
        daemon?.cloud_problem
      ].flatMap((line) => line || [])
    ),
    ...under("Forecast", ofAccuracy(accuracy).slice(0, host ? 2 : 3)),
    ...under("This machine", host ? ofHost(host) : []),
    ...under("Store", [
      `${data_dir}: ${megabytes(store.bytes)}, ${span}`,
      ...(failure ? [failure] : []),
      ...(store.dead_letters > 0
        ? [`${some(store.dead_letters, "dead letter")}: see dipecs traces --dead-letters`]
        : [])
    ])
  ])
}
