/** The pipeline's metrics. Every label is a closed enum, so none names an app or a device, and their number is bounded. */
import * as Context from "effect/Context"
import * as Metric from "effect/Metric"
import type { Counts, Status } from "../../schema/Daemon.ts"
import type { CallRecord, Decision, TraceRecord } from "../../schema/Trace.ts"
import type { Outcome } from "../habits/Score.ts"

/** Whether metrics are exported. A live run counts anyway, and a replay only then or when it is traced. */
export const Exported = Context.Reference<boolean>("dipecs/Metrics/Exported", { defaultValue: () => false })

type Registry = Context.Context<never>
type Update = (registry: Registry, value: number, ...labels: ReadonlyArray<string>) => void

interface Node {
  readonly children: Map<string, Node>
  series?: Metric.Metric<number, unknown>
}

/** Each series is made once, and found without building a key. */
const family = (metric: Metric.Metric<number, unknown>, names: ReadonlyArray<string>): Update => {
  const root: Node = { children: new Map() }
  return (registry, value, ...labels) => {
    let node = root
    for (const label of labels) node = node.children.getOrInsertComputed(label, () => ({ children: new Map() }))
    node.series ??= Metric.withAttributes(
      metric,
      names.map((name, index) => [name, labels[index] ?? ""])
    )
    node.series.updateUnsafe(value, registry)
  }
}

const suffixes = new Map<string, string>()

/** A name as Prometheus wants it. */
export const prometheusName = (name: string): string => name + (suffixes.get(name) ?? "")

const counter = (name: string, description: string, ...labels: ReadonlyArray<string>): Update => {
  suffixes.set(name, "_total")
  return family(Metric.counter(name, { description, incremental: true }), labels)
}

const gauge = (name: string, description: string, ...labels: ReadonlyArray<string>): Update =>
  family(Metric.gauge(name, { description }), labels)

const timer = (name: string, description: string, ...labels: ReadonlyArray<string>): Update => {
  const boundaries = [0.0001, 0.001, 0.01, 0.05, 0.25, 1, 2.5, 5, 10, 20, 60, Infinity]
  suffixes.set(name, "_seconds")
  return family(Metric.histogram(name, { description, boundaries, attributes: { unit: "s" } }), labels)
}

const events = counter("dipecs.events", "Events accepted")
const drops = counter("dipecs.drops", "Rows that became no event", "reason")
const windows = counter("dipecs.windows", "Windows closed")
const routes = counter("dipecs.routes", "Firings, by the backend that answered", "firing", "route", "reason")
const fallbacks = counter("dipecs.fallbacks", "Attempts that failed or were skipped", "backend", "cause")
const cloudTime = timer("dipecs.cloud.duration", "Requests to the cloud model")
const tokens = counter("dipecs.cloud.tokens", "Tokens that the model's server counted", "type")
const actions = counter("dipecs.actions", "Actions that were let through, by how they ended", "type", "state")
const denials = counter("dipecs.denials", "Actions that were denied", "type", "reason")
const actionTime = timer("dipecs.action.duration", "Actions that ended; a simulated one takes no time", "type")
const switches = counter("dipecs.forecast.switches", "Switches of app, by the app's place in the forecast", "place")
const accuracy = gauge(
  "dipecs.forecast.accuracy",
  "The last week's share of switches that were among the top so many",
  "top"
)
const breakers = gauge("dipecs.breaker.state", "1 for the state that each breaker is in", "backend", "state")
const queues = gauge("dipecs.queue.depth", "What waits in each state of the pipeline", "state")
const devices = gauge("dipecs.devices", "Devices in memory")
const storeFailing = gauge("dipecs.store.failing", "1 while nothing can be stored")

const countDecision = (registry: Registry, decision: Decision): void => {
  if (decision.outcome === "awaiting_approval") return
  if (decision.firing === "final") windows(registry, 1)
  routes(registry, 1, decision.firing, decision.route, decision.route_reason)
  for (const { backend, call, error, latency_us, outcome } of decision.attempts) {
    if (outcome !== "answered" && outcome !== "escalated") fallbacks(registry, 1, backend, error ?? outcome)
    if (call === undefined) continue
    cloudTime(registry, latency_us / 1e6)
    tokens(registry, call.input_tokens ?? 0, "input")
    tokens(registry, call.output_tokens ?? 0, "output")
  }
  countActions(registry, decision)
}

const countActions = (registry: Registry, record: Decision | CallRecord): void => {
  if (record.outcome === "awaiting_approval") return
  for (const { action_type, denial_reason, latency_us = 0, state } of record.actions) {
    if (denial_reason !== null) denials(registry, 1, action_type, denial_reason)
    else {
      actions(registry, 1, action_type, state)
      actionTime(registry, latency_us / 1e6, action_type)
    }
  }
}

export const countRecords = (registry: Registry, records: ReadonlyArray<TraceRecord>): void => {
  for (const record of records) {
    if (record.type === "decision") countDecision(registry, record)
    else if (record.type === "call") countActions(registry, record)
    else if (record.stage === "ingress" || record.stage === "airgap") drops(registry, 1, record.kind)
  }
}

/** Rejected rows are counted from their records, which have the reason. */
export const countRows = (
  registry: Registry,
  { accepted, forgotten, repeated, skipped }: Omit<Counts, "rejected">
): void => {
  events(registry, accepted)
  if (repeated > 0) drops(registry, repeated, "repeated")
  if (forgotten > 0) drops(registry, forgotten, "forgotten")
  if (skipped > 0) drops(registry, skipped, "skipped")
}

export const countSwitches = (registry: Registry, outcomes: ReadonlyArray<Outcome>): void => {
  for (const { forecast_rank } of outcomes)
    switches(registry, 1, forecast_rank < 1 ? "first" : forecast_rank < 3 ? "second_or_third" : "lower")
}

export const setGauges = (registry: Registry, status: Status): void => {
  if (status.accuracy) accuracy(registry, status.accuracy.hit_at_1 / 100, "1")
  if (status.accuracy) accuracy(registry, status.accuracy.hit_at_3 / 100, "3")
  if (status.daemon === null) return
  for (const { backend, state } of status.daemon.breakers)
    for (const each of ["closed", "open", "probing"]) breakers(registry, Number(each === state), backend, each)
  for (const [state, depth] of Object.entries(status.daemon.queues)) queues(registry, depth, state)
  devices(registry, status.daemon.devices)
  storeFailing(registry, Number(status.daemon.store_failure !== null))
}
