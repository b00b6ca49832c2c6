/** How well switches of app were foreseen, added up for each device and day. */
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { SqlClient } from "effect/sql/SqlClient"
import type { Statement } from "effect/sql/Statement"
import type { Accuracy } from "../../schema/Daemon.ts"
import { dayMs } from "../../schema/Time.ts"
import { marks } from "../../src/habits/Marks.ts"
import { type Outcome, percent } from "../../src/habits/Score.ts"
import type { Commit } from "../../src/Keeper.ts"
import { inChunks } from "./Chunks.ts"
import { plainly, type StoreError } from "./StoreError.ts"

/** What one switch adds to each column. */
const columns = { switches: (): number => 1, ...marks, prewarms: ({ prewarms }: Outcome): number => prewarms }

type Sums = Record<keyof typeof columns, number>

const names = Object.keys(columns)
const additions = names.map((name) => `${name} = scores.${name} + excluded.${name}`).join()

/** A switch counts on its own day, but not after today. Like a record, it ages from when it is stored. */
export const add = (sql: SqlClient, outcomes: Commit["outcomes"], nowMs: number): Array<Statement<unknown>> => {
  const dayOf = ({ at_ms }: Outcome): string => `${Math.floor(Math.min(at_ms, nowMs) / dayMs)}`
  const rows = [...outcomes].flatMap(([device_id, all]) =>
    Object.entries(Arr.groupBy(all, dayOf)).map(([day, own]) => ({
      day_ms: Number(day) * dayMs,
      device_id,
      stored_ms: nowMs,
      ...Record.map(columns, (of) => own.reduce((sum, each) => sum + Number(of(each)), 0))
    }))
  )
  return inChunks(rows).map(
    (chunk) =>
      sql`INSERT INTO scores ${sql.insert(chunk)} ON CONFLICT (day_ms, device_id) DO UPDATE SET stored_ms = excluded.stored_ms, ${sql.literal(additions)}`
  )
}

export const lastWeek: Effect.Effect<Accuracy | null, StoreError, SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient
  const sums = sql.literal(names.map((name) => `sum(${name}) AS ${name}`).join())
  const [row] =
    yield* sql<Sums>`SELECT ${sums} FROM scores WHERE day_ms > ${(yield* Clock.currentTimeMillis) - 7 * dayMs}`
  if (!row?.switches) return null
  return {
    switches: row.switches,
    hit_at_1: percent(row.hits_1, row.switches),
    hit_at_3: percent(row.hits_3, row.switches),
    previous_app: percent(row.previous_1, row.switches),
    cold_launches: row.cold,
    covered: row.covered,
    prewarms: row.prewarms
  }
}).pipe(plainly)
