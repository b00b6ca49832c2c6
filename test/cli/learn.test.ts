import { mkdirSync, writeFileSync } from "node:fs"
import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { home, jsonl } from "../processes.ts"
import { bucketsOf, routine, standIn, window } from "../sources/activitywatch/standIn.ts"
import { hour } from "../support.ts"

const start = Date.now() - 400 * hour
const withExport = (apps = ["editor", "diary", "chat"], count = 4500) => {
  const user = home()
  writeFileSync(user.at("aw.json"), JSON.stringify({ buckets: bucketsOf(routine(apps, count, start)) }))
  return user
}
const forecastAfter = (user, app) => {
  user.feed([Rows.foreground(Date.now(), app)])
  return user.json("traces")[0].forecast[0].app
}

it.each(["running", "absent"])("teaches once and durably while the daemon is %s", async (state) => {
  const user = withExport()
  const daemon = state === "running" ? await user.start(["http"]) : undefined
  const learn = () => user.json("learn", "aw.json", "--device", "local")
  expect(learn()).toMatchObject([{ events: 4500, learned: 4500, apps: 3, first_ms: start }])
  await daemon?.stop("SIGKILL")
  expect(learn()).toMatchObject([{ learned: 0, known: 4500 }])
  expect(user.json("traces")).toEqual([])
  expect(forecastAfter(user, "editor")).toBe("diary")
  expect(user.storedBytes()).not.toContain("marker")
})

it("gives this machine's apps the ids that they have live", async () => {
  const user = withExport(["Quill Editor", "Atlas"], 100)
  mkdirSync(user.at("data/applications"), { recursive: true })
  writeFileSync(
    user.at("data/applications/org.example.Quill.desktop"),
    "[Desktop Entry]\nType=Application\nName=Quill Editor\n"
  )
  expect(user.command(["learn", "aw.json"]).stdout).toMatch(/^Taught host 100 events\n.* 2 apps, from /)
  const server = await standIn(bucketsOf([window(Date.now() - 1000, "Atlas", 60)]))
  const daemon = await user.start([`activitywatch:${server.url}`])
  await daemon.accepted(2)
  await daemon.stop()
  expect(user.json("traces")[0].forecast[0].app).toBe("org.example.Quill")
})

it("forgets history, and does not learn it again", () => {
  const user = withExport(undefined, 300)
  user.feed([Rows.foreground(start - hour, "editor")])
  const learn = () => user.json("learn", "aw.json", "--device", "local")
  learn()
  user.json("forget", "--since", `${start}`, "--until", `${start + hour}`, "--yes")
  expect(user.storedBytes()).not.toContain("diary")
  user.json("forget", "--app", "diary", "--yes")
  expect(learn()).toMatchObject([{ learned: 192, forgotten: 108 }])
  expect(user.storedBytes()).not.toContain("diary")
})

it("asks whose rows to take, and fails when there are none", () => {
  const user = home()
  const table = "user,app,time\nAnn Lee,Maps,2026-03-03 09:00\nbob,Mail,2026-03-03 09:01\nbob,Maps,2026-03-03 09:02\n"
  const learn = (input, ...flags) => user.command(["learn", "-", ...flags], { input })
  const refusal = (pattern) => ({ status: 1, stderr: expect.stringMatching(pattern) })
  expect(learn(table)).toMatchObject(refusal(/"Ann Lee", "bob".*--user/))
  expect(learn(table, "--user", "eve")).toMatchObject(refusal(/no user or host "eve"/))
  expect(learn(table, "--user", "Ann Lee").stdout).toContain("Taught host 1 event\n")
  expect(learn(jsonl([{ rawEvent: null }]))).toMatchObject(refusal(/nothing to learn/))
  expect(learn(jsonl([{ other: 1 }]))).toMatchObject(refusal(/no line could be read/))
})
