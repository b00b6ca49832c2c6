import { appendFileSync, writeFileSync } from "node:fs"
import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { eventsIn, home, jsonl, sqlIn } from "../processes.ts"
import { envelope, hour, minute } from "../support.ts"

const start = Date.now() - 200 * hour
const routine = (apps, rounds, from = start) =>
  Array.from({ length: apps.length * rounds }, (_, index) => [
    Rows.notification(from + index * 20 * minute, apps[(index + 1) % apps.length], "hi"),
    Rows.foreground(from + index * 20 * minute + 1000, apps[index % apps.length])
  ]).flat()
const history = routine(["mail", "org.secret.diary", "maps"], 100)
const lastForecast = (user) =>
  user
    .json("traces")
    .findLast(({ forecast }) => forecast)
    .forecast.map(({ app }) => app)

it.each(["running", "killed"])(
  "forgets an app in every byte while the daemon is %s, and keeps the other habits",
  async (state) => {
    const user = home()
    writeFileSync(user.at("log"), jsonl(history))
    let daemon = await user.start(["file:log", "http"])
    await daemon.accepted(history.length)
    await daemon.call("/v1/events", { body: jsonl([Rows.foreground(Date.now(), "org.secret.diary")]) })
    expect(user.storedBytes()).toContain("secret.diary")
    if (state === "killed") await daemon.stop("SIGKILL")

    expect(user.json("forget", "--app", "org.secret.diary", "--yes")).toEqual([{ events: 201, devices: 1 }])
    expect(user.storedBytes()).not.toContain("secret.diary")
    expect(eventsIn(user.json("traces"))).toHaveLength(400)

    if (state === "killed") daemon = await user.start(["file:log", "http"])
    const again = history.filter((row) => JSON.stringify(row).includes("diary"))
    expect((await daemon.call("/v1/events", { body: jsonl(again) })).body).toMatchObject({
      accepted: 0,
      forgotten: 200
    })
    await daemon.call("/v1/events", { body: jsonl([Rows.foreground(Date.now(), "maps")]) })
    await daemon.stop()
    expect(lastForecast(user)).toEqual(["mail"])
    expect(user.storedBytes()).not.toContain("secret.diary")
    expect(
      user.command(["replay", "-", "--format", "trace"], { input: jsonl(user.json("traces")) }).stdout
    ).not.toContain("rejected")

    user.feed([Rows.foreground(Date.now(), "org.secret.diary")])
    expect(user.apps().at(-1)).toBe("org.secret.diary")
  }
)

it("forgets a span of time, and with it an app that was used only then", () => {
  const user = home()
  const [since, until] = [start + 110 * hour, start + 130 * hour]
  const all = [
    ...routine(["mail", "maps"], 50),
    ...routine(["casino", "mail"], 20, since),
    ...routine(["mail", "maps"], 10, until)
  ]
  user.feed(all)
  expect(user.json("forget", "--since", new Date(since).toISOString(), "--until", `${until}`, "--yes")).toMatchObject([
    { events: 80 }
  ])
  expect(user.storedBytes()).not.toContain("casino")
  user.feed([...routine(["casino"], 5, since), Rows.foreground(Date.now(), "mail")])
  expect(user.apps()).toHaveLength(all.length - 80 + 1)
  expect(lastForecast(user)).toEqual(["maps"])
})

it("forgets one device, or everything, and a file does not bring it back", async () => {
  const user = home()
  writeFileSync(
    user.at("log"),
    jsonl([...history, ...routine(["game"], 3).map((row) => envelope(row, { device_id: "kids-tablet" }))])
  )
  const daemon = await user.start(["file:log"])
  await daemon.accepted(history.length + 6)
  expect(user.json("forget", "--device", "kids-tablet", "--yes")).toEqual([{ events: 6, devices: 1 }])
  expect(user.storedBytes()).not.toMatch(/kids-tablet|game/)
  expect(user.apps()).toHaveLength(history.length)

  expect(user.command(["forget"])).toMatchObject({ status: 1, stderr: expect.stringContaining("Add --yes") })
  user.json("forget", "--yes")
  writeFileSync(user.at("log"), jsonl(history.slice(1)))
  appendFileSync(user.at("log"), jsonl([Rows.foreground(Date.now() + 1000, "news")]))
  await daemon.accepted(history.length + 7)
  await daemon.stop()
  expect(user.apps()).toEqual(["news"])
  expect(user.storedBytes()).not.toMatch(/maps|diary/)
})

it.each(["04/01/2027", "2027-02-30", "5", "soon"])("refuses the unclear time %s", (time) => {
  expect(home().command(["forget", "--since", time, "--yes"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("2027-01-31")
  })
})

it("leaves habits and cooldowns alone where a span matches nothing, and keeps the cooldowns where it does", () => {
  const user = home()
  const lowBattery = (offsetMs) => [
    Rows.system(Date.now() + offsetMs),
    Rows.system(Date.now() + offsetMs + 1, { battery_pct: 5 })
  ]
  user.feed(history)
  user.feed(lowBattery(0))
  sqlIn(user, "DELETE FROM records WHERE window_no <= 300")
  expect(user.command(["forget", "--since", "2001-01-01", "--until", "2001-01-02", "--yes"]).stdout).toContain(
    "No stored event matches"
  )
  user.feed([Rows.foreground(Date.now(), "news")])
  expect(lastForecast(user)).toHaveLength(3)
  user.json("forget", "--until", "1h", "--yes")
  expect(user.storedBytes()).not.toContain("diary")
  user.feed(lowBattery(100))
  expect(user.json("traces").findLast(({ trigger }) => trigger === "low_battery").actions[0].denial_reason).toBe(
    "cooldown"
  )
})

it("keeps out the events of a device whose clock is ahead, and takes the others' new ones", () => {
  const user = home()
  const ahead = [30_000, 8 * hour].map((ms, index) =>
    envelope(Rows.foreground(Date.now() + ms, "old"), { device_id: `fast${index}` })
  )
  user.feed(ahead)
  user.json("forget", "--yes")
  user.feed([...ahead, Rows.foreground(Date.now(), "new")])
  expect(user.apps()).toEqual(["new"])
})

it("finishes at its next start a forget that was cut off", () => {
  const user = home()
  user.feed(history)
  sqlIn(user, `INSERT INTO forgettings VALUES ('{"app":"org.secret.diary"}')`)
  user.feed([])
  expect(user.storedBytes()).not.toContain("secret.diary")
})
