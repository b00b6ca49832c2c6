/** Events a second through each source, until the last is stored. */
import * as Arr from "effect/Array"
import { once } from "node:events"
import { renameSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { connect } from "node:net"
import { join } from "node:path"
import type { Writable } from "node:stream"
import type { DaemonProcess } from "../DaemonProcess.ts"
import { type Figure, median } from "../Measure.ts"
import * as Recording from "../Recording.ts"
import { seconds, withDaemon } from "./Trial.ts"

const rows = 200_000
const phones = 8

/** Prepares, and returns what is timed. */
type Sender = (lines: ReadonlyArray<string>, daemon: DaemonProcess, home: string) => () => unknown

const bytes = (lines: ReadonlyArray<string>): Buffer => Buffer.from(`${lines.join("\n")}\n`)

const streamed =
  (open: (daemon: DaemonProcess, home: string) => Writable): Sender =>
  (lines, daemon, home) => {
    const all = bytes(lines)
    return () => open(daemon, home).write(all)
  }

const uploads =
  (size: number): Sender =>
  (lines, daemon) => {
    // Each device uploads its own rows, one upload after another. A backlog is cut among eight.
    const deviceOf = (line: string, index: number): string =>
      /"phone\d+"/.exec(line)?.[0] ?? `${Math.floor((index * phones) / rows)}`
    const byDevice = Arr.groupBy(
      lines.map((line, index) => ({ line, device: deviceOf(line, index) })),
      ({ device }) => device
    )
    const shares = Object.values(byDevice).map((own) =>
      Arr.chunksOf(
        own.map(({ line }) => line),
        size
      ).map(bytes)
    )
    return () =>
      Promise.all(
        shares.map(async (bodies, phone) => {
          for (const body of bodies) await daemon.call(`/v1/events?device=phone${phone}`, { body })
        })
      )
  }

type Way = readonly [name: string, source: string, sender: Sender]

export const ways: ReadonlyArray<Way> = [
  [
    "`file:`",
    "file:rows.jsonl",
    (lines, _, home) => {
      writeFileSync(join(home, "next"), bytes(lines))
      return () => renameSync(join(home, "next"), join(home, "rows.jsonl"))
    }
  ],
  ["`stdin`", "stdin", streamed(({ child }) => child.stdin)],
  ["`socket:`", "socket:in", streamed((_, home) => connect(join(home, "in")))],
  ["`http`, 100 rows an upload", "http", uploads(100)],
  ["`http`, 2,000 rows an upload", "http", uploads(2000)]
]

export const time = ([, source, sender]: Way, load: () => Iterable<string>): Promise<number> =>
  withDaemon([source], {}, (daemon, home) => {
    const lines = [...load()]
    const send = sender(lines, daemon, home)
    return seconds(() => Promise.all([send(), daemon.accepted(lines.length, 120_000)]))
  })

/** The same backlog in turns with and without telemetry, whose collector takes all and does nothing. */
export async function* telemetry(): AsyncGenerator<Figure> {
  const collector = createServer((request, response) => request.resume().on("end", () => response.end())).listen(
    0,
    "127.0.0.1"
  )
  await once(collector, "listening")
  const on = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${Object(collector.address()).port}` }
  const all = bytes([...Recording.lines("dense", rows)])
  const time = (env: NodeJS.ProcessEnv): Promise<number> =>
    withDaemon(["stdin"], env, (daemon) => seconds(() => Promise.all([daemon.child.stdin.end(all), daemon.exited])))
  const ratios: Array<number> = []
  // The order changes each time, so that a machine that warms up or slows down favours neither.
  while (ratios.length < 7)
    ratios.push(
      ratios.length % 2 === 0 ? (await time(on)) / (await time({})) : (1 / (await time({}))) * (await time(on))
    )
  yield ["default sampling", median(ratios), "times as long"]
  collector.close()
}

/** One person's history, with a decision to store for nearly every event. */
export async function* backlogs(): AsyncGenerator<Figure> {
  for (const pace of ["dense", "sparse"] as const)
    for (const way of ways)
      yield [`${way[0]}, ${pace}`, rows / (await time(way, () => Recording.lines(pace, rows))), "events/s"]
}
