/** A store of decisions: half are one busy device's, and half are spread over a fleet with a month of scores. */
import * as Effect from "effect/Effect"
import { SqlClient } from "effect/sql/SqlClient"
import * as Stream from "effect/Stream"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import * as Records from "../../layers/store/Records.ts"
import * as Scores from "../../layers/store/Scores.ts"
import * as Sqlite from "../../layers/store/sqlite/Sqlite.ts"
import { DeviceId } from "../../schema/Primitives.ts"
import { dayMs } from "../../schema/Time.ts"
import { type Decision, windowNumber } from "../../schema/Trace.ts"
import * as Score from "../../src/habits/Score.ts"
import * as Pipeline from "../../src/Pipeline.ts"
import { Settings } from "../../src/Settings.ts"
import * as Recording from "../Recording.ts"

export const busy = DeviceId.make("busy")

const longestPattern = 5000
const days = 30

const moved = (decision: Decision, device_id: DeviceId, round: number, decided_at_ms: number): Decision => ({
  ...decision,
  device_id,
  window_id: `${device_id}-${round * longestPattern + windowNumber(decision.window_id)}`,
  decided_at_ms
})

export const fill = (folder: string, size: number): Promise<void> => {
  const half = size / 2
  const pattern = Math.min(half, longestPattern)
  const fleet = Array.from({ length: size / 100 }, (_, index) => DeviceId.make(`phone${index}`))
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  return Effect.gen(function* () {
    const sql = yield* SqlClient
    const nowMs = Date.now()
    const decisions = yield* Pipeline.replay(Stream.fromIterable(Recording.lines("sparse", 2 * pattern))).pipe(
      Stream.take(pattern),
      Stream.runCollect
    )
    const timeOf = (serial: number): number => Math.round(nowMs - (1 - serial / half) * days * dayMs)
    for (let round = 0; round < half / pattern; round++) {
      const records = decisions.flatMap((decision, index) => {
        const serial = round * pattern + index
        const other = fleet[Math.floor((serial * fleet.length) / half)] ?? busy
        return [other, busy].map((device) => moved(decision, device, round, timeOf(serial)))
      })
      yield* sql.batch(Records.insert(sql, records, nowMs))
    }
    const [observe, score] = [Score.observer(yield* Settings), Score.initial()]
    const outcomes = decisions
      .flatMap((decision) => observe(score, decision))
      .slice(-20)
      .map((outcome) => ({ ...outcome, at_ms: nowMs }))
    const ofEach = new Map([busy, ...fleet].map((device) => [device, outcomes]))
    for (let day = 0; day < days; day++) yield* sql.batch(Scores.add(sql, ofEach, nowMs - day * dayMs))
  }).pipe(Effect.provide(Sqlite.layer(join(folder, "dipecs.db"), Sqlite.inThread)), Effect.runPromise)
}
