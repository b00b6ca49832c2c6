import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import * as Keys from "../../layers/config/Keys.ts"
import { toml } from "../../layers/config/Starter.ts"
import { home, parseLines, root } from "../processes.ts"

const withFile = (text) => {
  const user = home()
  mkdirSync(user.at("config/dipecs"), { recursive: true })
  writeFileSync(user.at("config/dipecs/config.toml"), text)
  return user
}

const shown = (user, env, ...flags) =>
  Object.fromEntries(
    parseLines(user.command(["config", "--json", ...flags], { env }).stdout).map(({ key, ...rest }) => [key, rest])
  )

it("takes flags, then variables, then the file, and says which", () => {
  const user = withFile(
    '\uFEFFdata_dir = "a"\r\nwindow_secs = 3\r\nport = "1"\r\nsources = ["file:log"]\r\n[policy]\r\nmax_auto_risk = "medium"'
  )
  const file = user.at("config/dipecs/config.toml")
  const env = {
    DIPECS_DATA_DIR: "b",
    DIPECS_WINDOW_SECS: "4",
    DIPECS_PRIVATE_APPS: "a.b, c",
    DIPECS_API_TOKEN: "hush".repeat(4)
  }
  expect(shown(user, env, "--data-dir", "c")).toMatchObject({
    data_dir: { value: user.at("c"), origin: "a flag" },
    window_secs: { value: 4, origin: "DIPECS_WINDOW_SECS" },
    private_apps: { value: ["a.b", "c"] },
    api_token: { value: "(hidden)" },
    port: { value: 1, origin: file },
    sources: { value: [`file:${user.at("config/dipecs/log")}`] },
    "policy.max_auto_risk": { value: "Medium", origin: file },
    "policy.cooldown_mins": { value: 30, origin: "default" }
  })
})

it("writes a starter file once, which holds every default", () => {
  const user = home()
  const values = () => Object.values(shown(user)).map(({ value }) => value)
  const defaults = values()
  expect(user.command(["config", "init"]).status).toBe(0)
  const path = user.at("config/dipecs/config.toml")
  writeFileSync(path, readFileSync(path, "utf8").replace(/^# /gm, ""))
  expect(user.command(["config", "init"]).stderr).toContain("already exists")
  expect(values()).toEqual(defaults)
  expect(Object.values(shown(user)).filter(({ origin }) => origin === "default")).toEqual([])
  expect(user.command(["config", "check"]).status).toBe(0)
})

it.each([
  ["windw_secs = 1", {}, /Unknown setting windw_secs in .*config.toml \(did you mean window_secs\?\)/],
  ["[policy]\ncooldown_min = 1", {}, /policy.cooldown_min .*did you mean policy.cooldown_mins/],
  ["cooldown_mins = 1", {}, /did you mean policy.cooldown_mins/],
  ["[Polcy]\ncooldown_mins = 1", {}, /Polcy .*did you mean policy\?/],
  ['private_apps = ["my app"]', {}, /Invalid setting private_apps from .*toml: .*an app id/],
  ["[file_sets.maps]\napps = []", {}, /Invalid setting file_sets.maps.paths/],
  ['[aci.commands.main.volume.set]\ncommand = "ls"', {}, /needs quotes, as in aci.commands."main/],
  ['[aci.risks]\nmain.files.read = "Low"', {}, /needs quotes, as in aci.risks."main/],
  ['[cloud_llm.capabilities.sub.light]\nwhen = "dark"', {}, /needs quotes, as in cloud_llm.capabilities."main/],
  ["[cloud_llm]\nmodel = 4", {}, /Expected string\n/],
  ["window_secs = = 1", {}, /not TOML: .*line 1/],
  ["[cloud_llm]\napi_key = sk-hush", {}, /^(?!.*hush).*text needs quotes.*line 2/],
  [`${"a.".repeat(64)}a = 1`, {}, /more than 64 levels/],
  ['sources = ["htp"]', {}, /"htp" is no source/],
  ["", { DIPECS_WINDOW_SECS: "0" }, /Invalid setting window_secs from DIPECS_WINDOW_SECS: .*0\.1/],
  ["", { DIPECS_API_TOKEN: "hunter2" }, /^(?!.*hunter2).*api_token.*16 characters/],
  ["", { DIPECS_API_TOKEN: "two words" }, /^(?!.*two words).*api_token/],
  ["", { DIPECS_WINDOW_SEC: "1" }, /did you mean DIPECS_WINDOW_SECS/]
])("check names the fault in %j %j", (text, env, cause) => {
  expect(withFile(text).command(["config", "check"], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(cause)
  })
})

it("checks the file that it is given", () => {
  const user = home()
  writeFileSync(user.at("other.toml"), "prot = 1")
  expect(user.command(["config", "check", "other.toml"]).stderr).toContain("Unknown setting prot")
})

it("takes a table for JSON", () => {
  const user = withFile('[cloud_llm]\nextra_body = { reasoning = { effort = "low" }, seed = 1 }')
  expect(shown(user)["cloud_llm.extra_body"].value).toBe('{"reasoning":{"effort":"low"},"seed":1}')
})

it("runs cautiously, and says so, with a misspelt policy", async () => {
  const daemon = await withFile('[policy]\nmax_auto_risk = "Medium"\nblocked_action = []').start(["http"])
  expect(daemon.log).toMatch(
    /ERROR Unknown setting policy.blocked_action .*Until the policy is fixed[^]*keep alive, up to Low risk/
  )
})

it("is cautious with a table in place of a policy's value", () => {
  expect(shown(withFile("policy.allow_cloud = {}"))["policy.allow_cloud"].value).toBe(false)
})

it("reads a file of 1 MiB, and no more of any", () => {
  const check = (bytes) => withFile("#".repeat(bytes)).command(["config", "check"]).stderr
  expect([check(2 ** 20), check(2 ** 20 + 1)]).toEqual(["", expect.stringContaining("larger than 1 MiB")])
  expect(home().command(["config", "--config", "/dev/zero"]).stderr).toContain("larger than 1 MiB")
})

it("documents every setting as the schema has it", () => {
  const page = readFileSync(join(root, "docs/settings.md"), "utf8")
  for (const { description, fallback, name } of Keys.all)
    expect(page).toContain(`| \`${name}\` | \`${toml(fallback)}\` | ${description} |`)
})

it("keeps what a faulty policy did block, and can be paused whatever is wrong with its file", async () => {
  const user = withFile('[policy]\nblocked_actions = ["KeepAlive"]\ncooldown_min = 3')
  expect(shown(user)["policy.blocked_actions"]).toEqual({
    value: ["KeepAlive", "ReleaseMemory", "CallCapability"],
    origin: "the cautious policy"
  })
  const daemon = await user.start(["http"])
  writeFileSync(user.at("config/dipecs/config.toml"), "windw_secs = 3")
  expect(user.command(["pause"])).toMatchObject({ status: 0, stderr: expect.stringContaining("windw_secs") })
  expect((await daemon.status()).paused).toBe(true)
})
