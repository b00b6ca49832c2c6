import { Effect } from "effect"
import { expect, it, onTestFinished, vi } from "vitest"
import { source } from "../../../layers/sources/activitywatch/ActivityWatch.ts"
import { Place } from "../../../layers/sources/activitywatch/Place.ts"
import * as Server from "../../../layers/sources/activitywatch/Server.ts"
import * as Timeline from "../../../layers/sources/activitywatch/Timeline.ts"
import { eventsIn, home, until } from "../../processes.ts"
import { serve, status } from "../../servers.ts"
import { hour, minute, T } from "../../support.ts"
import { bucketsOf, presence, routine, select, standIn, window } from "./standIn.ts"

const seen = (user) => eventsIn(user.json("traces")).map(({ app, state }) => app ?? state)
const stateOf = async (daemon) => (await daemon.status()).daemon.sources[0]

it("teaches 30 days, follows the present, and resumes with no gap or repeat", async () => {
  const now = Date.now()
  const windows = [
    window(now - 40 * 24 * hour, "Ancient", 5),
    ...routine(["Editor", "Atlas", "Chat"], 300, now - 50 * hour),
    window(now - minute, "Editor", 120)
  ]
  const afk = []
  const server = await standIn({
    ...bucketsOf(windows, afk),
    ...bucketsOf([window(now - hour, "Elsewhere", 7200)], [], "other-machine"),
    "copy-synced-from-twin": Object.values(bucketsOf([window(now - hour, "Twin", 7200)]))[0]
  })
  const user = home()
  let daemon = await user.start([`activitywatch:${server.url}`])
  await daemon.accepted(302)
  windows.push(window(Date.now(), "Editor"), window(Date.now() + 1, "Atlas"))
  await daemon.accepted(303)
  await daemon.stop("SIGKILL")

  windows.at(-1).duration = 0.5
  windows.push(window(Date.now() + 600, "Atlas"), window(Date.now() + 1200, "Chat"))
  afk.push(presence(Date.now() + 2000, "afk", 5))
  daemon = await user.start([`activitywatch:${server.url}`])
  await daemon.accepted(2)
  await daemon.stop()

  expect(seen(user)).toEqual(["editor", "atlas", "chat", "NonInteractive"])
  const [first] = user.json("traces")
  expect([first.device_id, first.forecast[0].app]).toEqual(["host", "atlas"])
  expect(user.storedBytes() + daemon.log).not.toMatch(/marker|ancient|elsewhere|"twin/i)
})

it("waits quietly for a server, and then for its watcher", async () => {
  const buckets = {}
  const server = await standIn(buckets)
  const { answer } = server
  server.answer = (_, response) => response.destroy()
  const daemon = await home().start([`activitywatch:${server.url}`])
  await until(async () => (await stateOf(daemon)).state === "waiting")
  server.answer = answer
  await until(async () => (await stateOf(daemon)).detail.includes("window watcher"))
  Object.assign(buckets, bucketsOf([window(Date.now(), "Editor", 60)]))
  await daemon.accepted(1)
  expect(await stateOf(daemon)).toMatchObject({ state: "running", restarts: 0 })
  expect(daemon.log).not.toContain("failed")
})

it("takes each change once, however late it is written and wherever a slice cuts it", () => {
  const stored = { currentwindow: [], afkstatus: [] }
  let place = new Place(null, T)
  const poll = (nowMs) => {
    const slice = place.next(nowMs)
    const spans = Timeline.kinds.flatMap((kind) =>
      select(stored[kind], new URLSearchParams(place.query(kind, slice))).map((each) => Timeline.spanOf(kind, each))
    )
    const values = place.take(slice, spans).map(({ value }) => value)
    return slice.isLast ? values : [...values, ...poll(nowMs)]
  }
  expect(poll(T)).toEqual([])
  stored.currentwindow.push(window(T + 1000, "a"), window(T + 2 * minute, "b"), window(T + 999 * hour, "wild"))
  expect(poll(T + 3 * minute)).toEqual(["a", "b"])
  stored.afkstatus.push(presence(T + minute, "afk", 180))
  stored.currentwindow.push(window(T + 2 * minute, "c", 20 * 3600))
  expect(poll(T + 4 * minute).sort()).toEqual(["afk", "c"])
  expect(poll(T + 5 * minute)).toEqual([])
  place = new Place(place.cursor, T + 30 * hour)
  stored.currentwindow.push(window(T + 21 * hour, "d", 9 * 3600))
  expect(poll(T + 30 * hour)).toEqual(["d"])
  stored.currentwindow.push(window(T + 10 * hour + 5000, "after the clock was set back"))
  poll(T + 10 * hour - 2 * minute)
  expect(poll(T + 10 * hour + 6000)).toContain("after the clock was set back")
})

it.each([
  ["localhost:5666/api/0/", "http://localhost:5666", true],
  ["http://[::1]:5666/", "http://[::1]:5666", true],
  ["https://me:secret@127.0.0.1.example.org/aw", "https://127.0.0.1.example.org/aw", false]
])("reads the address %s", (address, url, isLoopback) => {
  expect(Server.at(address)).toEqual({ url, isLoopback })
})

it("says what is wrong, and how to mend it", async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv("XDG_SESSION_TYPE", "wayland")
  vi.stubEnv("ACTIVITYWATCH_API_KEY", "hush")
  const check = async (server) => {
    const [{ detail, remedy, state }] = await Effect.runPromise(source((await server).url).check)
    return `${state}: ${detail}. ${remedy}`
  }
  const working = await standIn(bucketsOf([window(Date.now(), "Editor")]))
  expect(await check(working)).toMatch(/^works/)
  expect(working.requests[0].headers.authorization).toBe("Bearer hush")
  expect(await check(standIn(bucketsOf([window(Date.now(), "unknown")])))).toMatch(/^broken.*"unknown".*awatcher/)
  expect(await check(standIn({}))).toMatch(/^broken.*awatcher/)
  expect(await check(serve(status(401)))).toMatch(/^broken.*API_KEY/)
  expect(await check(serve(status(200, "<html>")))).toMatch(/^broken.*unlike/)
  expect(await check(serve(status(200, " ".repeat(33 << 20))))).toMatch(/^broken.*32 MiB/)
  expect(await check(serve(() => {}))).toMatch(/^missing.*Install/)
  expect(await check({ url: "ftp://" })).toMatch(/^broken.*no http/)
})
