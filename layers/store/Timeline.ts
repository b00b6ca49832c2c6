/** One device's use of apps over a span of time, with its decisions. A short span is exact, and a long one is counted in steps. */
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import type { Lane, Timeline, TimelineQuery } from "../../schema/Dashboard.ts"
import type { AppId } from "../../schema/Primitives.ts"
import { minuteMs } from "../../schema/Time.ts"
import { plainly } from "./StoreError.ts"
import { decisionsOf, maxCounted, pageSize, parsed, type Query, recent } from "./Views.ts"

const steps = 120
const maxExact = 3000
const maxLanes = 12

/** After this long without a decision, nobody knows what is in front. */
const maxSilenceMs = 30 * minuteMs

/** One decision, or those of a step that are alike. */
interface Row {
  readonly at_ms: number
  readonly app: AppId | null
  readonly subject: AppId | null
  readonly outcome: string
  readonly decisions: number
  readonly matches: number
}

interface Draft {
  readonly uses: Array<[number, number, number]>
  readonly acted: Set<number>
  readonly notified: Set<number>
  size: number
}

/** `rows` are in order of time, and `stepMs` is null if they are exact. */
const lanesOf = (rows: ReadonlyArray<Row>, stepMs: number | null, chosen: AppId | undefined): Array<Lane> => {
  const drafts = new Map<AppId, Draft>()
  const draftOf = (app: AppId): Draft =>
    drafts.getOrInsertComputed(app, () => ({ uses: [], acted: new Set(), notified: new Set(), size: 0 }))
  rows.forEach(({ app, at_ms, decisions, matches, outcome, subject }, index) => {
    if (subject !== null && matches > 0)
      draftOf(subject)[outcome === "effective" ? "acted" : "notified"].add(at_ms + (stepMs ?? 0) / 2)
    if (app === null) return
    const draft = draftOf(app)
    const last = draft.uses.at(-1)
    const endMs = at_ms + (stepMs ?? Math.min((rows[index + 1]?.at_ms ?? at_ms) - at_ms, maxSilenceMs))
    draft.size += stepMs ? decisions : endMs - at_ms
    if (stepMs && last?.[0] === at_ms) last[2] += decisions
    else if (!stepMs && last?.[1] === at_ms) last[1] = endMs
    else draft.uses.push([at_ms, endMs, decisions])
  })
  return [...drafts]
    .sort(([a, first], [b, second]) => Number(b === chosen) - Number(a === chosen) || second.size - first.size)
    .slice(0, maxLanes)
    .map(([app, { acted, notified, uses }]) => ({ app, uses, acted_ms: [...acted], notified_ms: [...notified] }))
}

export const of: (query: TimelineQuery) => Query<Timeline> = Effect.fnUntraced(function* (query) {
  const sql = yield* SqlClient
  const { app, device, outcome, route, span_ms } = query
  const until_ms = query.until_ms ?? ((yield* recent(device, 1))[0]?.decided_at_ms ?? 0) + 1
  const [since_ms, step_ms] = [until_ms - span_ms, Math.ceil(span_ms / steps)]
  const from = (ms: number): ReturnType<typeof decisionsOf> =>
    sql`${decisionsOf(sql, device)} AND at_ms >= ${ms} AND at_ms < ${until_ms}`
  const timeOfNewest = (skipped: number): Effect.Effect<number | null, unknown> =>
    Effect.map(
      sql<Row>`SELECT at_ms FROM ${from(since_ms)} ORDER BY at_ms DESC LIMIT 1 OFFSET ${skipped}`,
      ([row]) => row?.at_ms ?? null
    )
  const matching = sql.and(
    [
      app && sql`(app = ${app} OR subject = ${app})`,
      route && sql`route = ${route}`,
      outcome && sql`outcome = ${outcome}`
    ].flatMap((condition) => condition ?? [])
  )
  const columns = sql`app, subject, outcome, CASE WHEN ${matching} THEN 1 ELSE 0 END AS matches`
  const isExact = (yield* timeOfNewest(maxExact)) === null
  const cut_ms = isExact ? null : yield* timeOfNewest(maxCounted)
  const counted = from(cut_ms ?? since_ms)

  // An exact span starts earlier, for the app that was in front already.
  const rows = yield* isExact
    ? sql<Row>`SELECT * FROM (
          SELECT at_ms, 1 AS decisions, ${columns} FROM ${from(since_ms - maxSilenceMs)} ORDER BY at_ms DESC LIMIT ${maxExact + 1}
        ) AS latest ORDER BY at_ms`
    : sql<Row>`
        SELECT step_ms AS at_ms, app, subject, outcome, count(*) AS decisions, sum(matches) AS matches FROM (
          SELECT at_ms - (at_ms - CAST(${since_ms} AS BIGINT)) % CAST(${step_ms} AS BIGINT) AS step_ms, ${columns} FROM ${counted}
        ) AS stepped GROUP BY step_ms, app, subject, outcome ORDER BY step_ms`
  const inSpan = rows.filter((_, index) => (rows[index + 1]?.at_ms ?? Infinity) >= since_ms)
  const [decided, effective] = [Array<number>(steps).fill(0), Array<number>(steps).fill(0)]
  for (const row of inSpan.filter(({ at_ms }) => at_ms >= since_ms)) {
    const step = Math.floor((row.at_ms - since_ms) / step_ms)
    for (const counts of row.outcome === "effective" ? [decided, effective] : [decided])
      counts[step] = (counts[step] ?? 0) + row.matches
  }
  const listed = yield* sql<{ body: string }>`
    SELECT body FROM ${counted} AND ${matching} ORDER BY at_ms DESC LIMIT ${pageSize}`
  const lanes = lanesOf(inSpan, isExact ? null : step_ms, app)
  return { since_ms, until_ms, cut_ms, step_ms, decided, effective, lanes, decisions: parsed(listed) }
}, plainly)
