// What every source must do. A new source adds its way of being fed.
import { once } from "node:events"
import { appendFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { connect } from "node:net"
import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { eventsIn, home, jsonl, parseLines, until } from "../processes.ts"
import { envelope, minute, T } from "../support.ts"

const dribble = async (pieces, write) => {
  for (const piece of pieces) await setTimeout(10, write(piece))
}

const sources = {
  "file:rows": (pieces, user) => dribble(pieces, (piece) => appendFileSync(user.at("rows"), piece)),
  stdin: (pieces, _, daemon) => dribble(pieces, (piece) => daemon.child.stdin.write(piece)),
  "socket:in": async (pieces, user) => {
    await until(() => statSync(user.at("in"), { throwIfNoEntry: false }))
    const socket = connect(user.at("in")).resume()
    await dribble(pieces, (piece) => socket.write(piece))
    await once(socket.end(), "close")
  },
  http: (pieces, _, daemon) =>
    daemon.call("/v1/events", { body: Buffer.concat(pieces.map((piece) => Buffer.from(piece))) })
}

const secret = "Zoë 480913 marker"
const rows = [
  { eventId: "a", ...Rows.foreground(T, "mail") },
  Rows.notification(T + 1000, "chat", `Your code is ${secret}`, { channel_id: secret, raw_title: secret }),
  { eventId: "a", ...Rows.foreground(T, "mail") },
  { rawEvent: null, text: secret },
  envelope(Rows.foreground(T, "maps"), { device_id: "tablet" }),
  Rows.foreground(T + minute, "news")
]

describe.each(Object.keys(sources))("%s", (source) => {
  const deliver = async (pieces, count) => {
    const user = home()
    const daemon = await user.start([source])
    await sources[source](pieces, user, daemon)
    await daemon.accepted(count)
    const [status] = (await daemon.status()).daemon.sources
    const whileRunning = user.storedBytes()
    expect(await daemon.stop()).toBe(0)
    return { user, status, written: whileRunning + user.storedBytes() + daemon.log, records: user.json("traces") }
  }

  it("stores the events of a replay, however the bytes are cut, and nothing personal", async () => {
    const bytes = Buffer.from(`\uFEFF${jsonl(rows).replaceAll("\n", "\r\n\r\n")}`)
    const cuts = [0, 2, 40, bytes.indexOf("ë") + 1, bytes.length - 30, bytes.length]
    const { records, status, user, written } = await deliver(
      cuts.slice(1).map((end, index) => bytes.subarray(cuts[index], end)),
      4
    )
    const replayed = parseLines(user.command(["replay", "-", "-o", "-"], { input: bytes }).stdout)
    expect(new Set(eventsIn(records))).toEqual(new Set(eventsIn(replayed)))
    expect(status).toMatchObject({ state: "running", accepted: 4, repeated: 1, rejected: 0, skipped: 1 })
    expect(written).not.toMatch(/480913|marker/)
  })

  it("loses only the bad lines, and says which", async () => {
    const pieces = [
      jsonl([rows[0]]),
      `{${secret}\n`,
      "x".repeat(3 << 20),
      "\n",
      jsonl([envelope(rows[0], { device_id: "host" }), rows[5]])
    ]
    const { records, written } = await deliver(pieces, 2)
    expect(eventsIn(records).map(({ app }) => app)).toEqual(["mail", "news"])
    expect(records.filter(({ type }) => type === "error")).toMatchObject([
      { line: 2, kind: "invalid_json", source: expect.stringContaining(source.split(":")[0]) },
      { line: 3, kind: "line_too_long" },
      { line: 4, kind: "invalid_field", field: "device_id" }
    ])
    expect(written).not.toMatch(/480913|marker/)
  })

  it("acts on what happens now, and only traces a backlog", async () => {
    const low = (atMs, device_id) => jsonl([envelope(Rows.system(atMs, { battery_pct: 5 }), { device_id })])
    const { records } = await deliver([low(T, "old"), low(Date.now(), "new")], 2)
    const fates = records
      .filter(({ firing }) => firing === "early")
      .map(({ actions: [first] }) => first.denial_reason ?? first.state)
    expect(fates).toEqual(["stale", "Completed"])
  })
})

it("keeps a socket to its owner, and takes over one that a dead daemon left", async () => {
  const user = home()
  const first = await user.start(["socket:in"])
  await sources["socket:in"]([jsonl([rows[0]])], user)
  expect(statSync(user.at("in")).mode & 0o777).toBe(0o600)
  await first.stop("SIGKILL")
  const second = await user.start(["socket:in"])
  await until(() => once(connect(user.at("in")).end(jsonl([rows[5]])), "connect").catch(() => null))
  await second.accepted(1)
})

it("tries a failing source again while the others go on", async () => {
  const user = home()
  writeFileSync(user.at("in"), "somebody's file")
  const daemon = await user.start(["socket:in", "http"])
  const socket = async () => (await daemon.status()).daemon.sources[0]
  await until(async () => (await socket()).restarts > 1)
  expect((await daemon.call("/v1/events", { body: jsonl([rows[0]]) })).body.accepted).toBe(1)
  expect(daemon.log.match(/no socket is in its place/g)).toHaveLength(1)
  rmSync(user.at("in"))
  await until(async () => (await socket()).state === "running")
})
