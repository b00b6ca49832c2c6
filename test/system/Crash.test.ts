import { spawn } from "node:child_process"
import { once } from "node:events"
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  truncateSync,
  writeFileSync
} from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { expect, it } from "vitest"
import { moments, seeded } from "../../bench/Person.ts"
import { Rows } from "../../layers/testing.ts"
import { eventsIn, home, jsonl, parseLines, root, until } from "../processes.ts"
import { envelope, T } from "../support.ts"

const eventsByDevice = (records) => {
  const devices = {}
  for (const { device_id, events } of records)
    if (events) (devices[device_id] ??= []).push(...events.map((event) => JSON.stringify(event)))
  return devices
}

it("stores every event exactly once through 50 kills, under load and across rotations", async () => {
  const user = home()
  const random = seeded(11)
  const log = user.at("log.jsonl")
  const sent = []
  const people = ["a", "b", "c", "phone"].map((device_id, seed) => ({ device_id, life: moments(T, seed + 1, 0.01) }))
  // No row has an id, so nothing but positions and upload digests can keep it from being taken twice.
  const next = (count, from) =>
    jsonl(
      Array.from({ length: count }, (_, index) => {
        const { device_id, life } = from[index % from.length]
        return sent[sent.push(envelope(life.next().value.row, { device_id })) - 1]
      })
    )
  const start = () => user.spawn(["file:log.jsonl", "http"])
  let daemon = await start().ready()
  const load = { isOn: true, rotations: 0 }

  const writing = (async () => {
    while (load.isOn) {
      const text = next(30, people.slice(0, 3))
      const cut = Math.floor(random() * text.length)
      appendFileSync(log, text.slice(0, cut))
      await setTimeout(20)
      appendFileSync(log, text.slice(cut))
      if (random() > 0.02) continue
      for (let age = ++load.rotations; age > 1; age--) renameSync(`${log}.${age - 1}`, `${log}.${age}`)
      if (load.rotations < 15) renameSync(log, `${log}.1`)
      else truncateSync(log, void copyFileSync(log, `${log}.1`))
    }
  })()
  const uploading = (async () => {
    while (load.isOn) {
      const body = next(1 + Math.floor(random() ** 3 * 1500), people.slice(3))
      await until(
        () =>
          daemon.url &&
          daemon.call("/v1/events", { body }).then(
            ({ status }) => status === 200,
            () => false
          ),
        60_000
      )
      await setTimeout(50)
    }
  })()

  for (let kill = 0; kill < 50; kill++) {
    await setTimeout(random() * 500)
    await daemon.stop("SIGKILL")
    daemon = start()
    // One in five is killed while it starts and recovers.
    await (random() < 0.2 && kill < 49 ? setTimeout(300) : daemon.ready())
  }
  load.isOn = false
  await Promise.all([writing, uploading])
  appendFileSync(log, jsonl([sent[sent.push(envelope(Rows.foreground(T, "last"), { device_id: "end" })) - 1]]))
  await until(async () => (await daemon.call("/v1/traces?window=end-1")).body.records.length, 120_000)
  expect(await daemon.stop()).toBe(0)

  const stored = user.json("traces")
  const replayed = parseLines(user.command(["replay", "-", "-o", "-", "--no-early"], { input: jsonl(sent) }).stdout)
  expect(load.rotations).toBeGreaterThan(15)
  expect(eventsIn(stored)).toHaveLength(sent.length)
  expect(eventsByDevice(stored)).toEqual(eventsByDevice(replayed))
  expect(stored.filter(({ type }) => type === "error")).toEqual([])
})

it("runs no action twice, and compensates each that a kill cut off", async () => {
  const user = home()
  const random = seeded(3)
  const [rows, deeds] = [user.at("rows"), user.at("deeds")]
  mkdirSync(user.folder, { recursive: true })
  writeFileSync(rows, "")
  let devices = 0
  for (let life = 0; life <= 8; life++) {
    const child = spawn(process.execPath, ["test/programs/acting.ts", join(user.folder, "dipecs.db"), rows, deeds], {
      cwd: root
    })
    await once(child.stdout, "data")
    for (let count = life < 8 ? 20 + random() * 20 : 0; count > 0; count--) {
      appendFileSync(
        rows,
        jsonl([envelope(Rows.system(Date.now(), { battery_pct: 5 }), { device_id: `d${devices++}` })])
      )
      await setTimeout(10)
    }
    if (life === 8) await until(() => user.json("traces").filter(({ firing }) => firing === "early").length === devices)
    await once(child, "close", void child.kill("SIGKILL"))
  }
  const done = existsSync(deeds) ? readFileSync(deeds, "utf8").split("\n") : []
  const times = (deed, id) => done.filter((line) => line === `${deed} ${id}`).length
  const actions = user.json("traces").flatMap((record) => record.actions ?? [])
  for (const { action_id, state } of actions) {
    expect(times("began", action_id)).toBeLessThanOrEqual(state === "Failed" ? 0 : 1)
    if (state !== "Failed") expect(times(state === "Completed" ? "ended" : "undone", action_id)).toBeGreaterThan(0)
  }
  expect(new Set(actions.map(({ state }) => state))).toEqual(new Set(["Completed", "RolledBack", "Failed"]))
})
