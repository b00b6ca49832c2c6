/** A fleet of one node and of two, with 10,000 devices that each upload 100 rows at a time. */
import * as Iterable from "effect/Iterable"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { DaemonProcess, until } from "../DaemonProcess.ts"
import type { Figure } from "../Measure.ts"
import { moments } from "../Person.ts"
import { freePort, Postgres, rows } from "../Postgres.ts"
import * as Recording from "../Recording.ts"
import { cpuSeconds, residentMb, seconds } from "./Trial.ts"

const [fleetSize, rowsPerUpload, connections] = [10_000, 100, 64]

/** A few hundred people, each of whom stands for many devices. */
const bodies = Array.from({ length: 200 }, (_, seed) => {
  const own = Iterable.take(moments(Date.now() - 86_400_000, seed + 1, Recording.paces.dense), rowsPerUpload)
  return Buffer.from([...own].map(({ row }) => JSON.stringify(row)).join("\n"))
})

const sum = (values: ReadonlyArray<number>): number => values.reduce((all, value) => all + value, 0)

/** Returns how long each upload took, in ms. */
const upload = async (nodes: ReadonlyArray<DaemonProcess>, devices: number): Promise<Array<number>> => {
  const took: Array<number> = []
  let next = 0
  const connection = async (node: DaemonProcess | undefined): Promise<void> => {
    for (let device = next++; device < devices; device = next++) {
      const startMs = performance.now()
      const answer = await node?.call(`/v1/events?device=phone${device}`, {
        body: bodies[device % bodies.length] ?? ""
      })
      if (answer?.status !== 200) throw new Error(JSON.stringify(answer))
      took.push(performance.now() - startMs)
    }
  }
  await Promise.all(Array.from({ length: connections }, (_, index) => connection(nodes[index % nodes.length])))
  return took.toSorted((a, b) => a - b)
}

const written = `SELECT (SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables) AS rows,
  pg_current_wal_lsn() - '0/0' AS log_bytes, pg_database_size(current_database()) AS bytes`

const withFleet = async <A>(
  size: number,
  measure: (nodes: ReadonlyArray<DaemonProcess>, url: string) => Promise<A>
): Promise<A> => {
  const [database, home] = [new Postgres(await freePort()), mkdtempSync(join(tmpdir(), "dipecs-bench-"))]
  const nodes: Array<DaemonProcess> = []
  try {
    const env = { DIPECS_DATABASE_URL: database.url, DIPECS_STORE_MAX_MB: "100000" }
    while (nodes.length < size) {
      const args = ["--source", "http", "--cluster", `127.0.0.1:${await freePort()}`]
      nodes.push(await new DaemonProcess(mkdtempSync(join(home, "node")), args, env).ready())
    }
    await until(() => database.sharers() === size)
    return await measure(nodes, database.url)
  } finally {
    await Promise.all(nodes.map((node) => node.stop("SIGKILL")))
    database.stop()
    rmSync(home, { recursive: true })
  }
}

/** One node's seconds for this many events, once it has taken a first upload. */
export const time = (events: number): Promise<number> =>
  withFleet(1, async (nodes) => {
    await nodes[0]?.call("/v1/events", { body: bodies[0] ?? "" })
    return seconds(() => upload(nodes, events / rowsPerUpload))
  })

const trial = async (nodes: ReadonlyArray<DaemonProcess>, url: string): Promise<Array<Figure>> => {
  const [events, name] = [fleetSize * rowsPerUpload, `${nodes.length} node:`]
  const [beforeMb, beforeCpu] = [sum(nodes.map(residentMb)), sum(nodes.map(cpuSeconds))]
  const [before] = rows<Record<string, number>>(url, written)
  let took: Array<number> = []
  const figures: Array<Figure> = [
    [`${name} uploads`, events / (await seconds(async () => (took = await upload(nodes, fleetSize)))), "events/s"],
    [`${name} p99 with ${connections} at once`, took[Math.floor(0.99 * took.length)] ?? 0, "ms"],
    [`${name} nodes' processor time`, ((sum(nodes.map(cpuSeconds)) - beforeCpu) * 1e6) / events, "µs an event"],
    [`${name} memory`, ((sum(nodes.map(residentMb)) - beforeMb) * 1024) / fleetSize, "kB a device"],
    [`${name} draining`, await seconds(() => Promise.all(nodes.map((node) => node.stop()))), "s"]
  ]
  const [after] = rows<Record<string, number>>(url, written)
  for (const [key, unit] of Object.entries({ rows: "rows written", log_bytes: "bytes of log", bytes: "bytes stored" }))
    figures.push([`${name} database`, ((after?.[key] ?? 0) - (before?.[key] ?? 0)) / events, `${unit} an event`])
  return figures
}

export async function* measure(): AsyncGenerator<Figure> {
  for (const size of [1, 2]) yield* await withFleet(size, trial)
}
