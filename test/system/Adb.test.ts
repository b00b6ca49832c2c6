// The built daemon against a stand-in adb, and against the real one with no phone.
import { once } from "node:events"
import { readdirSync, readFileSync, symlinkSync } from "node:fs"
import { createServer } from "node:net"
import { expect, it, onTestFinished } from "vitest"
import { environment } from "../../bench/DaemonProcess.ts"
import { phones, versions } from "../android/Phones.ts"
import { eventsIn, home, parseLines, run, until } from "../processes.ts"

const hour = 3_600_000

const sourceOf = async (daemon) => (await daemon.status()).daemon.sources[0]
const waitsFor = (daemon, words) => until(async () => (await sourceOf(daemon)).detail?.includes(words))

const follows = (phone) => phone.commands().filter((line) => line.includes("'-T'")).length

/** Does something, and waits until the phone's log is followed anew. */
const refollowed = async (phone, deed) => {
  const before = follows(phone)
  const result = await deed()
  await until(() => follows(phone) > before)
  return result
}

const setUp = () => {
  const [adb, user] = [phones(), home()]
  const decisions = []
  const start = async (source = "adb", env = {}) => {
    const daemon = await user.start([source], { ...adb.env, DIPECS_DRY_RUN: "true", DIPECS_WINDOW_SECS: "1", ...env })
    await daemon.listen((decision) => decisions.push(decision))
    return daemon
  }
  /** Does something, and waits until the daemon has taken so many more events. */
  const taken = async (daemon, count, deed) => {
    const { accepted } = await sourceOf(daemon)
    await deed()
    await daemon.accepted(accepted + count)
  }
  const recordsOf = (serial) => user.json("traces", "--device", `adb:${serial}`)
  const eventsOf = (serial, kind) => eventsIn(recordsOf(serial)).filter((event) => event.kind === kind)
  const switchesOf = (serial) => eventsOf(serial, "AppTransition").map(({ app }) => app)
  return { adb, decisions, eventsOf, recordsOf, start, switchesOf, taken, user }
}

it.each(versions)("follows Android %i, and keeps nothing personal", async (version) => {
  const { adb, recordsOf, start, taken, user } = setUp()
  const phone = adb.add("A", version)
  const daemon = await refollowed(phone, start)
  await taken(daemon, 6, () => {
    phone.lock(true)
    phone.lock(false)
    phone.open("org.mail")
    phone.notify("org.chat", { id: 2, flags: ["GROUP_SUMMARY"] })
    const key = phone.notify("org.chat", {
      tag: "secret'; touch pwned; '|$(x)",
      text: "Secret code: 480913 is your verification code"
    })
    phone.notify("org.chat", { id: 3, isUpdate: true, flags: ["ONLY_ALERT_ONCE"] })
    phone.notify("org.music", { flags: ["FOREGROUND_SERVICE"] })
    phone.log("wm_set_resumed_activity", "[0,org.secret/.Main,forged]", { uid: 10_123 })
    phone.log("notification_clicked", `[${key},9,9,3,0,2]`)
  })
  expect(await daemon.stop()).toBe(0)
  expect(eventsIn(recordsOf("A"))).toMatchObject([
    { kind: "SystemStatus", battery_pct: 80, is_charging: false, network: "Wifi", ringer_mode: "Normal" },
    { kind: "Memory", level: "Normal" },
    { state: "Interactive" },
    { state: "KeyguardShown" },
    { state: "KeyguardHidden" },
    { app: "org.mail", transition: "Foreground" },
    { app: "org.chat", category: "msg", semantic_hints: ["VerificationCode"], text_unread: false, is_ongoing: false },
    { app: "org.music", is_ongoing: true, text_unread: true },
    { app: "org.chat", action: "Tapped" }
  ])
  expect(user.storedBytes() + daemon.log).not.toMatch(/secret|480913/i)
  expect(readdirSync(phone.folder)).not.toContain("pwned")
})

it("learns the last day once without tracing it, and acts by the phone's clock and zone", async () => {
  const { adb, decisions, recordsOf, start, switchesOf, taken } = setUp()
  const phone = adb.add("A")
  phone.shiftClock(7200)
  phone.zone("Asia/Kolkata")
  const startMs = phone.now() - hour
  for (let turn = 0; turn < 30; turn++) phone.open(`org.app${turn % 3}`, startMs + turn * 60_000)
  const daemon = await refollowed(phone, start)
  expect(await sourceOf(daemon)).toMatchObject({ accepted: 30 + 4, repeated: 0 })
  await taken(daemon, 1, () => phone.open("org.app0"))
  const { forecast, held } = await until(() => decisions.find((each) => each.forecast?.[0]?.app === "org.app1"))
  expect([forecast[0].probability > 0.5, held]).toEqual([true, undefined])
  await daemon.stop()
  expect(switchesOf("A")).toEqual(["org.app2", "org.app0"])
  expect(recordsOf("A").at(-1).utc_offset_min).toBe(330)
})

it("has no gap or repeat through unplugging, a dead server, its own restart, a clock set back and a reboot", async () => {
  const { adb, start, switchesOf, taken } = setUp()
  const [phone, other] = [adb.add("A"), adb.add("[::1]:5555", 10)]
  let daemon = await refollowed(other, () => refollowed(phone, start))
  const apps = []
  const open = () => phone.open(apps[apps.push(`org.app${apps.length}`) - 1])
  const openTwo = () => [open(), open()]
  await taken(daemon, 2, openTwo)

  phone.unplug()
  await taken(daemon, 1, () => other.open("org.other"))
  await taken(daemon, 2, () => refollowed(phone, () => (openTwo(), phone.plug())))
  await taken(daemon, 2, () => refollowed(phone, () => (adb.killServer(), openTwo())))

  await daemon.stop()
  openTwo()
  daemon = await refollowed(phone, start)

  phone.shiftClock(-3600)
  await taken(daemon, 2, () => refollowed(phone, () => (phone.plug(), openTwo())))

  phone.reboot("unauthorized")
  await waitsFor(daemon, "Allow USB debugging")
  await taken(daemon, 2, () => refollowed(phone, () => (openTwo(), phone.plug())))
  open()
  await until(async () => switchesOf("A").includes(apps.at(-1)))
  expect(await sourceOf(daemon)).toMatchObject({ state: "running", rejected: 0 })
  await daemon.stop()
  expect(switchesOf("A").toSorted()).toEqual(apps.toSorted())
  expect(switchesOf("__5B::1__5D:5555")).toEqual(["org.other"])
})

it("learns from usagestats what the log has lost", async () => {
  const { adb, start, switchesOf, taken } = setUp()
  const phone = adb.add("A")
  const daemon = await refollowed(phone, start)
  await taken(daemon, 1, () => phone.open("org.before"))
  phone.unplug()
  await waitsFor(daemon, "Plug it in")
  phone.open("org.lost")
  phone.reboot("offline")
  const restated = 3
  await taken(daemon, 2 + restated, () => (phone.open("org.after"), phone.plug()))
  await daemon.stop()
  expect(switchesOf("A")).toEqual(["org.before", "org.after"])
})

it("asks again when the screen wakes, and goes on after the clock is set", async () => {
  const { adb, eventsOf, recordsOf, start, taken } = setUp()
  const phone = adb.add("A")
  const daemon = await refollowed(phone, start)
  const wake = () => [0, 1].forEach((state) => phone.log("screen_toggled", state))
  phone.battery(9)
  phone.network(null)
  phone.memory(5)
  phone.write("settings/mode_ringer", 0)
  await taken(daemon, 4, wake)
  await refollowed(phone, () => (phone.shiftClock(3600), wake()))
  await taken(daemon, 1, () => phone.open("org.mail"))
  await daemon.stop()
  expect(eventsOf("A", "SystemStatus").at(-1)).toMatchObject({
    battery_pct: 9,
    network: "Offline",
    ringer_mode: "Silent"
  })
  expect(eventsOf("A", "Memory").slice(0, 2)).toMatchObject([{ level: "Normal" }, { level: "Pressure" }])
  expect(recordsOf("A").find(({ trigger }) => trigger === "foreground").held).toBeUndefined()
})

it.each([10, 14])("leaves unread the text that imitates a record or does not come, on Android %i", async (version) => {
  const { adb, eventsOf, start, switchesOf, taken } = setUp()
  const phone = adb.add("A", version)
  const daemon = await refollowed(phone, start)
  const text = "hi)\n        }\nNotificationRecord(0x01: pkg=org.bank\n  key=0|org.bank|1|null|1\nYour code is 480913"
  await taken(daemon, 1, () => phone.notify("org.chat", { text }))
  const tag = "x\n[1,1,org.bank,1,NULL,0,Notification(channel=a flags=0x0 color=0x0),0]\n"
  await taken(daemon, 1, () => phone.notify("org.chat", { tag, text: "hi" }))
  for (const tool of ["cmd-notification", "dumpsys-notification"])
    phone.tool(tool, 'while [ -d "$PHONE" ]; do sleep 0.2; done')
  await taken(daemon, 2, () => (phone.notify("org.chat", { id: 2, text: "hi" }), phone.open("org.mail")))
  await daemon.stop()
  expect(eventsOf("A", "Notification")).toMatchObject([1, 2, 3].map(() => ({ app: "org.chat", text_unread: true })))
  expect(switchesOf("A")).toEqual(["org.mail"])
})

it("says what to do at each step, takes only the phone named, and leaves no process", async () => {
  const { adb, start, user } = setUp()
  const stranger = adb.add("B")
  const daemon = await start("adb:A", { ADB: user.at("adb") })
  await waitsFor(daemon, "Install adb")
  symlinkSync(adb.adb, user.at("adb"))
  await waitsFor(daemon, "turn on USB debugging")
  const phone = adb.add("A", 14, "no permissions (user in plugdev group; are your udev rules wrong?)")
  await waitsFor(daemon, "udev")
  phone.tool("date", "exit 1")
  phone.plug()
  await waitsFor(daemon, "to answer")
  await refollowed(phone, () => run("rm", [`${phone.folder}/bin/date`]))
  expect(await sourceOf(daemon)).toMatchObject({ state: "running", restarts: 0 })
  const { pid } = daemon.child
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ")
  expect(children).toHaveLength(2)
  await daemon.stop()
  await until(() => children.every((child) => !/^[^Z]/.test(run("ps", ["-o", "stat=", "-p", child]).stdout)))
  expect(stranger.commands()).toEqual([])
})

const doctor = (user, env) => parseLines(user.command(["doctor", "--source", "adb", "--json"], { env }).stdout)

it("has doctor check each phone, without reading a notification", () => {
  const { adb, user } = setUp()
  const [phone, old] = [adb.add("A", 16), adb.add("B", 10)]
  adb.add("C", 14, "unauthorized")
  phone.shiftClock(-600)
  phone.open("org.mail")
  const findings = Object.fromEntries(doctor(user, adb.env).map(({ part, ...rest }) => [part, rest]))
  expect(findings).toMatchObject({
    A: { state: "works", detail: "Android 16" },
    "A clock": { detail: expect.stringMatching(/(?:599|600) s behind/) },
    "A events log": { state: "works" },
    "A usagestats": { state: "works" },
    "A notification text": { state: "works" },
    "B events log": { state: "missing" },
    "B usagestats": { state: "missing" },
    "B notification text": { state: "works" },
    adb: { state: "missing", remedy: expect.stringContaining("Allow USB debugging") }
  })
  expect([...phone.commands(), ...old.commands()].join()).not.toMatch(/noredact|notification get/)
})

it("tells a user of the real adb to plug a phone in", async () => {
  const user = home()
  const probe = createServer().listen(0, "127.0.0.1")
  await once(probe, "listening")
  const env = {
    ADB: "",
    ANDROID_ADB_SERVER_PORT: String(probe.address().port),
    ADB_MDNS: "0",
    ADB_EMU: "0",
    ADB_LOCAL_TRANSPORT_MAX_PORT: "0",
    TMPDIR: user.path
  }
  await once(probe.close(), "close")
  const adb = (command) => run("adb", [command], { env: environment(user.path, env) })
  onTestFinished(() => adb("kill-server"))
  expect(adb("start-server").status).toBe(0)
  const daemon = await user.start(["adb:nosuchphone"], env)
  await waitsFor(daemon, "turn on USB debugging")
  expect(daemon.log).toContain("Plug it in")
  expect(await daemon.stop()).toBe(0)
  const { stdout } = user.command(["doctor", "--source", "adb:nosuchphone"], { env })
  expect(stdout).toContain("turn on USB debugging")
})
