/** How the daemon stands, in plain words. */
import type { Account, Accuracy, SourceStatus, Status } from "../../schema/Daemon.ts"
import { megabytes, moment, number, some } from "./Text.ts"

export const paused = "no action runs and no cloud model is asked"

export const ofSource = (source: SourceStatus): string => {
  const { detail, restarts, state } = source
  const counts = (["accepted", "repeated", "rejected", "skipped", "forgotten"] as const).filter(
    (fate) => fate === "accepted" || source[fate] > 0
  )
  const how = detail ? (state === "waiting" ? `waiting for ${detail}` : `${state} (${detail})`) : state
  return [
    how,
    ...counts.map((fate) => `${number(source[fate])} ${fate}`),
    ...(restarts ? [some(restarts, "restart")] : [])
  ].join(", ")
}

export const ofAccuracy = (accuracy: Accuracy | null): Array<string> => {
  if (accuracy === null) return ["no switch of app to score in the last week"]
  const { cold_launches, covered, hit_at_1, hit_at_3, previous_app, prewarms, switches } = accuracy
  return [
    `right ${hit_at_1}% of the time, and among the first three ${hit_at_3}%, over the last week's ${number(switches)} switches`,
    `"back to the previous app" would be right ${previous_app}%`,
    `${number(covered)} of ${number(cold_launches)} cold launches were pre-warmed in time, with ${some(prewarms, "pre-warm")}`
  ]
}

export const ofHost = ({ bytes_from_disk, bytes_read, prewarms, warm_in_time, wasted }: Account): Array<string> => [
  `${some(prewarms, "pre-warm")} in the last week: ${number(warm_in_time)} in time for a launch, ${number(wasted)} wasted`,
  `${megabytes(bytes_read)} read, ${megabytes(bytes_from_disk)} of it from the disk`
]

export const cpuShare = (cpuMs: number, elapsedMs: number): string =>
  `${((100 * cpuMs) / Math.max(elapsedMs, cpuMs)).toFixed(1)}%`

export const ofCloud = (cloud: NonNullable<Status["cloud"]>): string =>
  `${cloud.model}: ${number(cloud.requests)} of ${number(cloud.requests_per_hour)} requests and ${number(cloud.tokens)} of ${number(cloud.tokens_per_hour)} tokens in the last hour`

export const ofStore = ({ bytes, newest_ms, oldest_ms }: Status["store"]): string =>
  `${megabytes(bytes)}, ${oldest_ms === null ? "no records" : `records from ${moment(oldest_ms)} to ${moment(newest_ms ?? 0)}`}`

export const ofStoreFailure = (failure: string): string =>
  `${failure}. Decisions go on and wait in memory; no action runs, and uploads get 503.`
