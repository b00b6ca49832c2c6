// The built daemon, as an unprivileged user, among real displays, windows and buses.
import dbus from "dbus-native"
import { readFileSync } from "node:fs"
import { describe, expect, it, onTestFinished } from "vitest"
import { Desktop } from "../../bench/Desktops.ts"
import { bytesIn, eventsIn, parseLines, until } from "../processes.ts"

const secret = "Zoë 480913 marker"

const desktopOf = (manager) => {
  const desktop = new Desktop(manager)
  onTestFinished(() => desktop.close())
  desktop.install("org.example.Mail", { Name: "Post Office", Exec: "post-office", StartupWMClass: "MailWindow" })
  return desktop
}

const watch = async (desktop, env) => {
  const daemon = await desktop.daemon(["--source", "linux", "--window-secs", "1"], env)
  const decisions = []
  await daemon.listen((decision) => decisions.push(decision))
  const statusOf = async (sense) => (await daemon.status()).daemon.sources.find(({ name }) => name === `linux:${sense}`)
  const counts = {}
  return {
    daemon,
    decisions,
    statusOf,
    reaches: (sense, state) => until(async () => (await statusOf(sense)).state === state),
    /** Waits for so many more events of a sense. */
    takes: (sense, more = 1) => {
      counts[sense] = (counts[sense] ?? 0) + more
      return until(async () => (await statusOf(sense)).accepted >= counts[sense])
    },
    /** Stops it, sees that nothing failed or leaked, and gives its events by kind. */
    finish: async () => {
      const stored = () => bytesIn(daemon.folder)
      for (const source of (await daemon.status()).daemon.sources)
        expect(source).toMatchObject({ restarts: 0, rejected: 0 })
      const whileRunning = stored()
      expect(await daemon.stop()).toBe(0)
      const traces = await desktop.run(...desktop.command(), "traces", "--json")
      expect([whileRunning, stored(), traces, daemon.log].join()).not.toMatch(/480913|marker/)
      expect(daemon.log).not.toMatch(/warn|error|failed/i)
      return (kind) => eventsIn(parseLines(traces)).filter((event) => event.kind === kind)
    }
  }
}

/** Owns a name on one of the desktop's buses, and answers each method from a table. */
const standIn = async (desktop, bus, name, path, methods) => {
  const client = dbus.createClient({ busAddress: desktop.env[`DBUS_${bus}_BUS_ADDRESS`] })
  client.connection.on("error", () => {})
  onTestFinished(() => void client.connection.stream.destroy())
  const answers = Object.fromEntries(Object.entries(methods).map(([member, [, answer]]) => [member, answer]))
  const signatures = Object.fromEntries(Object.entries(methods).map(([member, [out]]) => [member, ["", out]]))
  client.exportInterface(answers, path, { name, methods: signatures })
  await client.requestName(name, 0)
  return client
}

const notifications = ["org.freedesktop.Notifications", "/org/freedesktop/Notifications"]
const notificationServer = (desktop) =>
  standIn(desktop, "SESSION", ...notifications, {
    Notify: ["u", () => 7],
    GetCapabilities: ["as", () => ["body"]],
    GetServerInformation: ["ssss", () => ["server", "test", "1", "1.2"]]
  })

const lock = (desktop, isActive) =>
  desktop.run("dbus-send", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver.ActiveChanged", `boolean:${isActive}`)

describe.each([
  ["openbox", "X11", {}],
  ["sway", "its own socket", {}],
  ["i3", "a socket that it has to find", { DISPLAY: undefined, I3SOCK: undefined }]
])("under %s, by %s", (manager, _, env) => {
  it("follows the focus, learns a habit, and outlives the display", async () => {
    const desktop = await desktopOf(manager).start()
    const windows = [await desktop.open("MailWindow", secret)]
    const { decisions, finish, reaches, takes } = await watch(desktop, env)
    await takes("focus")
    for (const name of ["Editor", "Browser"]) {
      windows.push(await desktop.open(name, secret))
      await takes("focus")
    }
    const rounds = 5
    for (const window of Array.from({ length: rounds }, () => windows).flat()) {
      await window.focus()
      await takes("focus")
    }

    await desktop.stopDisplay()
    await reaches("focus", "waiting")
    await desktop.startDisplay()
    await reaches("focus", "running")
    const before = decisions.length
    await desktop.open("MailWindow", secret)
    const { forecast } = await until(() => decisions.slice(before).find((each) => each.forecast?.[0]?.app === "editor"))
    expect(forecast[0].probability).toBeGreaterThan(0.5)

    const apps = (await finish())("AppTransition").map(({ app }) => app)
    const habit = Array.from({ length: rounds + 1 }, () => ["org.example.Mail", "editor", "browser"]).flat()
    expect(apps.slice(0, habit.length)).toEqual(habit)
    expect(apps.at(-1)).toBe("org.example.Mail")
  })
})

it("hears notifications and the lock, and outlives the bus", async () => {
  const desktop = await desktopOf().start()
  const { finish, reaches, takes } = await watch(desktop)
  const send = (...args) => desktop.run("notify-send", ...args, secret, `Your verification code is 480913`)
  // A source counts as running from the start, so it is listening only once it has been seen to wait.
  const restart = async () => {
    await Promise.all([desktop.stopBus("session"), desktop.stopBus("system")])
    await Promise.all([reaches("notifications", "waiting"), reaches("lock", "waiting")])
    await desktop.startBus("session")
    await Promise.all([reaches("notifications", "running"), reaches("lock", "running")])
  }
  await takes("lock")
  await restart()

  const shown = await notificationServer(desktop)
  await send("--app-name=Post Office", "--category=email.arrived")
  shown.sendSignal(notifications[1], notifications[0], "ActionInvoked", "us", [7, "default"])
  await takes("notifications", 2)
  await lock(desktop, true)
  await takes("lock", 2)

  await restart()
  // With no server this time, and a picture of 16 MB.
  const sender = await standIn(desktop, "SESSION", "org.example.Mail", "/", {})
  const picture = new dbus.Variant("(iiibiiay)", [2048, 2048, 8192, true, 8, 4, Buffer.alloc(16 << 20)])
  const hints = { "desktop-entry": new dbus.Variant("s", "org.example.Mail"), "image-data": picture }
  const [destination, path] = notifications
  const body = [secret, 0, "", secret, "Lunch?", [], hints, -1]
  await sender
    .invoke({ destination, path, interface: destination, member: "Notify", signature: "susssasa{sv}i", body })
    .catch(() => {})
  await takes("notifications")
  await lock(desktop, false)
  await takes("lock", 2)

  const events = await finish()
  expect(events("Notification")).toMatchObject([
    { app: "org.example.Mail", category: "email", semantic_hints: ["VerificationCode"], source_tier: "Daemon" },
    { app: "org.example.Mail", has_picture: true, text_hint: { length_chars: 6 } }
  ])
  expect(events("NotificationInteraction")).toMatchObject([{ app: "org.example.Mail", action: "Tapped" }])
  expect(
    events("Screen")
      .map(({ state }) => state)
      .join(" ")
  ).toBe("KeyguardHidden NonInteractive KeyguardShown Interactive KeyguardHidden")
})

it("takes the lock and sleep from logind, for its own session only", async () => {
  const desktop = desktopOf()
  await desktop.startBus("system")
  const name = "org.freedesktop.login1"
  const session = { LockedHint: true }
  const logind = await standIn(desktop, "SYSTEM", name, "/", {})
  const properties = { LockedHint: "b" }
  logind.exportInterface(session, "/org/freedesktop/login1/session/auto", { name: `${name}.Session`, properties })
  const changed = (id, isLocked) =>
    logind.sendSignal(
      `/org/freedesktop/login1/session/${id}`,
      "org.freedesktop.DBus.Properties",
      "PropertiesChanged",
      "sa{sv}as",
      [`${name}.Session`, { LockedHint: new dbus.Variant("b", isLocked) }, []]
    )
  const sleep = (isAsleep) =>
    logind.sendSignal("/org/freedesktop/login1", `${name}.Manager`, "PrepareForSleep", "b", [isAsleep])

  const { finish, takes } = await watch(desktop)
  await takes("lock", 2)
  session.LockedHint = false
  changed("own", false)
  await takes("lock", 2)
  changed("other", true)
  sleep(true)
  sleep(false)
  await takes("lock", 2)
  expect(
    (await finish())("Screen")
      .map(({ state }) => state)
      .join(" ")
  ).toBe("NonInteractive KeyguardShown Interactive KeyguardHidden NonInteractive Interactive")
})

it("waits quietly on a machine with no desktop, and still knows its memory and network", async () => {
  const { daemon, finish, reaches, takes } = await watch(desktopOf())
  for (const sense of ["focus", "notifications", "lock", "files"]) await reaches(sense, "waiting")
  await Promise.all([takes("system"), takes("memory")])
  expect(readFileSync(`/proc/${daemon.child.pid}/status`, "utf8")).not.toMatch(/^Uid:\t0\t/m)
  const events = await finish()
  expect(events("SystemStatus")).toHaveLength(1)
  expect(events("Memory")).not.toHaveLength(0)
})
