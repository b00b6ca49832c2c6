import { join } from "node:path"
import { describe, expect, it } from "vitest"
import * as Bus from "../../../layers/sources/linux/Bus.ts"
import * as Lock from "../../../layers/sources/linux/Lock.ts"
import * as Notifications from "../../../layers/sources/linux/Notifications.ts"
import { scratch } from "../../processes.ts"
import { bareDesktop, checked, collecting, serve } from "./running.ts"

it.each([
  [{}, []],
  [{ XDG_RUNTIME_DIR: "/run/user/7" }, ["/run/user/7/bus"]],
  [{ DBUS_SESSION_BUS_ADDRESS: "unix:guid=1,path=/a%20b;tcp:host=h;unix:abstract=/c,guid=2" }, ["/a b", "\0/c"]],
  [{ DBUS_SESSION_BUS_ADDRESS: "unixexec:path=/bin/true" }, []]
])("finds the session bus of %j", (env, paths) => {
  expect(Bus.pathsOf("session", env)).toEqual(paths)
})

it.each([
  ["is silent", () => {}],
  ["hangs up", (socket) => socket.destroy()],
  ["refuses", (socket) => socket.write("REJECTED\r\n")],
  ["talks nonsense", (socket) => socket.write(`OK 1\r\n${"?".repeat(64)}`)]
])("counts a bus that %s as missing", async (_, behave) => {
  const path = join(scratch(), "bus")
  await serve(path, behave)
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${path}`, DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${path}` }
  const findings = await Promise.all([Notifications.source(env), Lock.source(env)].map(checked))
  expect(findings.flat().map(({ state }) => state)).toEqual(["missing", "missing"])
})

describe("notifications", () => {
  const notify = (app, hints = {}, { replaces = 0, text = "text", ...header } = {}) => ({
    member: "Notify",
    sender: ":1.7",
    serial: 1,
    body: [app, replaces, "", "title", text, [], hints, -1],
    ...header
  })
  const heard = (...messages) => {
    const { emit, events } = collecting()
    const desktop = bareDesktop()
    for (const name of ["chat", "files", "player", "a", "b"]) desktop.focused({ name })
    messages.forEach(Notifications.listener(desktop, emit, ":1.1"))
    return events
  }

  it("are read with their category, picture and progress", () => {
    expect(
      heard(
        notify("Mail", { category: "email.arrived", "desktop-entry": "org.example.mail" }, { text: "<b>1</b> < 2" }),
        notify("Chat", { category: "im.received", "image-data": [] }, { text: "x".repeat(1 << 20) }),
        notify("Files", { value: 40 }),
        notify("Player", {}, { replaces: 3 }),
        { member: "AddNotification", body: ["org.example.clock", "id", { title: "a", body: "b" }] }
      )
    ).toMatchObject([
      { package_name: "org.example.mail", category: "email", raw_text: "1 < 2", is_ongoing: false },
      { package_name: "chat", category: "msg", has_picture: true, raw_text: "x".repeat(4096) },
      { package_name: "files", is_ongoing: true },
      { package_name: "player", is_ongoing: true },
      { package_name: "org.example.clock", raw_title: "a", raw_text: "b" }
    ])
  })

  it("count once where the server passes them on", () => {
    const events = heard(
      notify("a"),
      notify("a", {}, { sender: ":1.1" }),
      { member: "NameOwnerChanged", body: ["", ":1.1", ":1.2"] },
      notify("a", {}, { sender: ":1.2" }),
      notify("a", { "x-shell-sender": ":1.7" })
    )
    expect(events).toHaveLength(1)
  })

  it("are tapped or dismissed once, and not by expiring", () => {
    const shown = (app, id) => [notify(app), { destination: ":1.7", replySerial: 1, body: [id] }]
    const closed = (id, reason) => ({ member: "NotificationClosed", body: [id, reason] })
    const tapped = { member: "ActionInvoked", body: [5, "default"] }
    const events = heard(
      ...shown("a", 5),
      ...shown("b", 6),
      ...shown("c", 7),
      tapped,
      closed(5, 2),
      closed(6, 2),
      closed(7, 1)
    )
    expect(events.slice(3)).toMatchObject([
      { package_name: "a", action: "Tapped" },
      { package_name: "b", action: "Dismissed" }
    ])
  })

  it("are bounded in a flood, in which progress does not crowd out a message", () => {
    expect(heard(...Array(5000).fill(notify("a"))).length).toBeLessThan(40)
    expect(heard(...Array(5000).fill(notify("a", { value: 1 })), notify("b")).at(-1).package_name).toBe("b")
  })

  it("may be malformed, and let no word of a free name through", () => {
    const events = heard({ member: "Notify" }, { member: "Notify", body: [1, 2, 3, 4, 5, 6, 7] }, notify("Marker"))
    expect(events.map(({ package_name }) => package_name).join()).toMatch(/^unnamed,unnamed,app\+\w+$/)
  })
})

it.each([
  [[{ locked: true }, { locked: true }, { locked: false }], "NonInteractive KeyguardShown Interactive KeyguardHidden"],
  [[{ asleep: true }, { asleep: false }], "NonInteractive Interactive"],
  [[{ asleep: true }, { locked: true }, { asleep: false }], "NonInteractive KeyguardShown"]
])("tells the screen's changes %j", (changes, states) => {
  const { emit, events } = collecting()
  ;[{ asleep: false }, ...changes].forEach(Lock.teller(emit))
  expect(events.map(({ state }) => state).join(" ")).toBe(`KeyguardHidden ${states}`)
})
