/** `dipecs status`, for a person. */
import type { NodeStatus, Status } from "../../schema/Daemon.ts"
import * as Standing from "../../src/explain/Standing.ts"
import { under } from "../../src/explain/Words.ts"
import { labelled, megabytes, moment, number, some } from "./Text.ts"

type Lines = Array<readonly [string, string]>

const ofDaemon = (
  { breakers, cpu_ms, devices, memory_bytes, pid, queues, sources, started_ms, state }: NonNullable<Status["daemon"]>,
  url: string | null
): Lines => [
  ["Daemon", `running since ${moment(started_ms)}, pid ${pid}, at ${url}`],
  [
    "Own cost",
    `${Standing.cpuShare(cpu_ms, Date.now() - started_ms)} of a core since then, and ${megabytes(memory_bytes)}`
  ],
  ["Pipeline", `${state}, with ${some(devices, "device")}`],
  [
    "Queues",
    Object.entries(queues)
      .filter(([stage]) => stage !== "Collecting")
      .map(([stage, count]) => `${stage} ${number(count)}`)
      .join(", ")
  ],
  ...under(
    "Sources",
    sources.map((source) => `${source.name}: ${Standing.ofSource(source)}`)
  ),
  ["Breakers", breakers.map((breaker) => `${breaker.backend} ${breaker.state.replace("_", " ")}`).join(", ")]
]

const ofNode = ({ address, devices, memory_bytes, seen_ms }: NodeStatus): string =>
  Date.now() - seen_ms > 10_000
    ? `${address}: silent since ${moment(seen_ms)}`
    : `${address}: ${some(devices, "device")} in ${megabytes(memory_bytes)}`

export const render = ({
  accuracy,
  cloud,
  daemon,
  host,
  nodes,
  paused,
  private_apps: { marked, set },
  store,
  store_name,
  url
}: Status & { store_name: string; url: string | null }): string =>
  labelled([
    ...(daemon
      ? ofDaemon(daemon, url)
      : under("Daemon", [store.bytes > 0 ? "not running" : "not running; dipecs run starts it"])),
    ...under("Fleet", nodes.map(ofNode)),
    ...under("Paused", paused ? [`${Standing.paused}, until dipecs resume`] : []),
    ...under("Private", [...set, ...marked.map((app) => `${app}, marked in the dashboard`)]),
    ...under(
      "Cloud",
      [cloud && Standing.ofCloud(cloud), daemon?.cloud_problem].flatMap((line) => line || [])
    ),
    ...under("Forecast", Standing.ofAccuracy(accuracy).slice(0, host ? 2 : 3)),
    ...under("This machine", host ? Standing.ofHost(host) : []),
    ...under("Store", [
      `${store_name}: ${Standing.ofStore(store)}`,
      ...(daemon?.store_failure ? [`FAILING: ${Standing.ofStoreFailure(daemon.store_failure)}`] : []),
      ...(store.dead_letters > 0
        ? [`${some(store.dead_letters, "dead letter")}: see dipecs traces --dead-letters`]
        : [])
    ])
  ])
