import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync
} from "node:fs"
import { setTimeout } from "node:timers/promises"
import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl, until } from "../processes.ts"
import { minute, T } from "../support.ts"

/** A log whose rows have no ids, so that only the cursor keeps one from being taken twice. */
const logIn = (user) => {
  const path = user.at("log.jsonl")
  const written = []
  const next = (count) => {
    const apps = Array.from({ length: count }, (_, index) => `app${written.length + index}`)
    return jsonl(apps.map((app) => Rows.foreground(T + written.push(app) * minute, app)))
  }
  return { path, written, next, add: (count, to = path) => appendFileSync(to, next(count)) }
}

// Each goes on from a log of six rows.
const changes = {
  "a rename": (log) => [log.add(2), renameSync(log.path, `${log.path}.1`), log.add(2)],
  "a rename to a dated name": (log) => [
    log.add(2),
    renameSync(log.path, log.path.replace(".jsonl", "-2027-01-04.jsonl")),
    log.add(2)
  ],
  "a copy and a truncation": (log) => [
    log.add(2),
    copyFileSync(log.path, `${log.path}.1`),
    truncateSync(log.path),
    log.add(9)
  ],
  "a truncation, and more rows than before": (log) => writeFileSync(log.path, log.next(9)),
  "a truncation, and fewer rows": (log) => writeFileSync(log.path, log.next(1)),
  "a deletion": (log) => [rmSync(log.path), log.add(2)],
  "a longer copy put in its place": (log) => [
    copyFileSync(log.path, `${log.path}~`),
    log.add(2, `${log.path}~`),
    renameSync(`${log.path}~`, log.path)
  ],
  "a backup copy, and then a rename": async (log) => [
    copyFileSync(log.path, `${log.path}.20270104`),
    await setTimeout(15, log.add(2)),
    renameSync(log.path, `${log.path}.1`),
    log.add(2)
  ],
  "its first row being edited out": (log) => [
    writeFileSync(`${log.path}~`, readFileSync(log.path, "utf8").replace(/.*\n/, "")),
    renameSync(`${log.path}~`, log.path),
    log.add(2)
  ],
  "three rotations": async (log) => {
    for (let round = 1; round <= 3; round++) {
      log.add(2)
      for (let age = round; age > 0; age--)
        renameSync(age === 1 ? log.path : `${log.path}.${age - 1}`, `${log.path}.${age}`)
      await setTimeout(15)
    }
    log.add(1)
  }
}

it.each(Object.keys(changes).flatMap((change) => ["running", "dead"].map((state) => [change, state])))(
  "takes each row once through %s, while the daemon is %s",
  async (change, state) => {
    const user = home()
    const log = logIn(user)
    log.add(6)
    let daemon = await user.start(["file:log.jsonl"])
    await daemon.accepted(6)
    if (state === "dead") await daemon.stop()
    await changes[change](log)
    if (state === "dead") daemon = await user.start(["file:log.jsonl"])
    await daemon.accepted(log.written.length - (state === "dead" ? 6 : 0))
    await daemon.stop()
    expect(user.apps()).toEqual(log.written)
  }
)

it("reads on in a moved file until its writer goes to the new one, and leaves older rotations and other logs alone", async () => {
  const user = home()
  const log = logIn(user)
  writeFileSync(`${log.path}.7`, jsonl([Rows.foreground(T, "history")]))
  await setTimeout(15)
  log.add(1)
  const daemon = await user.start(["file:log.jsonl"])
  await daemon.accepted(1)
  for (const name of ["log-2.jsonl", "log.jsonl.bak"])
    writeFileSync(user.at(name), jsonl([Rows.foreground(T, "other")]))
  renameSync(log.path, `${log.path}.1`)
  writeFileSync(log.path, "")
  await setTimeout(100)
  log.add(1, `${log.path}.1`)
  log.add(1)
  await daemon.accepted(3)
  await daemon.stop()
  expect(user.apps()).toEqual(log.written)
})

it("waits for a file whose folder is not there yet", async () => {
  const user = home()
  const daemon = await user.start(["file:later/log"])
  await until(async () => (await daemon.status()).daemon.sources[0].state === "waiting")
  mkdirSync(user.at("later"))
  writeFileSync(user.at("later/log"), logIn(user).next(2))
  await daemon.accepted(2)
})

it("waits for the rest of a half-written line, also across a restart, but takes a whole one without its line end", async () => {
  const user = home()
  const log = logIn(user)
  const text = `${log.next(3)}oops\n`
  const [half, whole] = [text.indexOf("app1"), text.indexOf("\noops")]
  writeFileSync(log.path, text.slice(0, half))
  const first = await user.start(["file:log.jsonl"])
  await first.accepted(1)
  await first.stop()
  const second = await user.start(["file:log.jsonl"])
  appendFileSync(log.path, text.slice(half, whole))
  await second.accepted(2)
  appendFileSync(log.path, text.slice(whole))
  await until(async () => (await second.status()).daemon.sources[0].rejected)
  await second.stop()
  expect(readFileSync(log.path, "utf8")).toBe(text)
  expect(user.apps()).toEqual(log.written)
  expect(user.json("traces", "--type", "error")).toMatchObject([{ line: 4 }])
})
