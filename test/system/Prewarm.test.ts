// The whole loop, as an unprivileged user: real windows teach a habit, and the forecast app's files come back into memory.
import { chmodSync, readFileSync } from "node:fs"
import { expect, it, onTestFinished } from "vitest"
import { Desktop } from "../../bench/Desktops.ts"
import { bytesIn, sqlIn, until } from "../processes.ts"

const eager = { DIPECS_FORECAST_COLD_AFTER_MINS: "0", DIPECS_POLICY_COOLDOWN_MINS: "0" }

it.each([
  ["openbox", "/usr/bin/xterm", ["-class", "Mail", "-e", "cat"]],
  ["sway", "/usr/bin/foot", ["--app-id", "Mail", "cat"]]
])("under %s, brings the evicted files of the forecast app into memory", async (manager, terminal, args) => {
  const desktop = new Desktop(manager)
  onTestFinished(() => desktop.close())
  await desktop.start()
  const program = desktop.write("apps/postbox/postbox-bin", readFileSync(terminal))
  chmodSync(program, 0o755)
  desktop.install("org.example.Mail", { Name: "Mail", Exec: program })
  const residentPages = async () => Number(/Resident Pages: (\d+)/.exec(await desktop.run("vmtouch", program))[1])
  const dipecs = (...words) => desktop.run(...desktop.command(), ...words)

  const daemon = await desktop.daemon([], eager)
  expect(daemon.log).toMatch(/focus: from .*It acts on this machine/s)
  const actions = []
  await daemon.listen((decision) => actions.push(...decision.actions))
  const [browser, editor] = [await desktop.open("Browser"), await desktop.open("Editor")]
  const prewarmed = ({ action_type, state, target }) =>
    `${action_type} ${target} ${state}` === "PreWarmProcess pkg:org.example.Mail Completed"

  const lesson = async () => {
    await dipecs("pause")
    const mail = await desktop.launch("Mail", program, args)
    await until(() => sqlIn(daemon, "SELECT 1 FROM footprints WHERE app = 'org.example.Mail'").length)
    for (let round = 0; round < 4; round++) for (const window of [browser, editor, mail]) await window.focus()
    await browser.focus()
    await mail.close()
    await until(
      async () => (await desktop.run("sh", "-c", 'sync "$0"; vmtouch -e "$0"', program), (await residentPages()) === 0)
    )
    // One that came too late for an earlier round has been evicted since.
    actions.length = 0
    await dipecs("resume")
    await editor.focus()
    return until(() => actions.find(prewarmed), 3000).catch(() => undefined)
  }
  // Again if need be, because a busy disk puts a pre-warm off.
  const action = await until(lesson, 120_000)
  expect(action.simulated).toBeUndefined()
  expect(await residentPages()).toBeGreaterThan(20)
  expect(await desktop.run("pgrep", "-f", program)).toBeUndefined()
  expect(await dipecs("status")).toMatch(/pre-warms? in the last week.*MB read/s)
  expect((await dipecs("traces", "--json")) + daemon.log).not.toContain("postbox")

  await dipecs("forget", "--app", "org.example.Mail", "--yes")
  expect(bytesIn(daemon.folder)).not.toContain("postbox")
})
