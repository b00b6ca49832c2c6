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

const [devices, rowsPerUpload, connections] = [10_000, 100, 64]

/** A few hundred people, each of whom stands for many devices. */
const bodiesOf = (pace: Recording.Pace): Array<Buffer> =>
  Array.from({ length: 200 }, (_, seed) => {
    const own = Iterable.take(moments(Date.now() - 86_400_000, seed + 1, Recording.paces[pace]), rowsPerUpload)
    return Buffer.from([...own].map(({ row }) => JSON.stringify(row)).join("\n"))
  })

const sum = (values: ReadonlyArray<number>): number => values.reduce((all, value) => all + value, 0)

/** Returns how long each upload took, in ms. */
const upload = async (nodes: ReadonlyArray<DaemonProcess>, bodies: ReadonlyArray<Buffer>): Promise<Array<number>> => {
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

async function* trial(size: number, pace: Recording.Pace): AsyncGenerator<Figure> {
  const [database, home] = [new Postgres(await freePort()), mkdtempSync(join(tmpdir(), "dipecs-bench-"))]
  const nodes: Array<DaemonProcess> = []
  try {
    const env = { DIPECS_DATABASE_URL: database.url, DIPECS_STORE_MAX_MB: "100000" }
    while (nodes.length < size) {
      const args = ["--source", "http", "--cluster", `127.0.0.1:${await freePort()}`]
      nodes.push(await new DaemonProcess(mkdtempSync(join(home, "node")), args, env).ready())
    }
    await until(() => database.sharers() === size)
    const [bodies, events, name] = [bodiesOf(pace), devices * rowsPerUpload, `${size} node, ${pace}:`]
    const [beforeMb, beforeCpu] = [sum(nodes.map(residentMb)), sum(nodes.map(cpuSeconds))]
    const [before] = rows<Record<string, number>>(database.url, written)
    let took: Array<number> = []
    yield [`${name} uploads`, events / (await seconds(async () => (took = await upload(nodes, bodies)))), "events/s"]
    yield [`${name} p99 with ${connections} at once`, took[Math.floor(0.99 * took.length)] ?? 0, "ms"]
    yield [`${name} nodes' processor time`, ((sum(nodes.map(cpuSeconds)) - beforeCpu) * 1e6) / events, "µs an event"]
    yield [`${name} memory`, ((sum(nodes.map(residentMb)) - beforeMb) * 1024) / devices, "kB a device"]
    yield [`${name} draining`, await seconds(() => Promise.all(nodes.map((node) => node.stop()))), "s"]
    const [after] = rows<Record<string, number>>(database.url, written)
    for (const [key, unit] of Object.entries({
      rows: "rows written",
      log_bytes: "bytes of log",
      bytes: "bytes stored"
    }))
      yield [`${name} database`, ((after?.[key] ?? 0) - (before?.[key] ?? 0)) / events, `${unit} an event`]
  } finally {
    await Promise.all(nodes.map((node) => node.stop("SIGKILL")))
    database.stop()
    rmSync(home, { recursive: true })
  }
}

export async function* measure(): AsyncGenerator<Figure> {
  for (const size of [1, 2]) yield* trial(size, "dense")
}
