import { join } from "node:path"
import { setImmediate } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import * as Focus from "../../../layers/sources/linux/focus/Focus.ts"
import { frame } from "../../../layers/sources/linux/focus/I3.ts"
import { scratch, until } from "../../processes.ts"
import { checked, running, serve } from "./running.ts"

const title = "Zoë's tax return, marker"
const window = (app_id, more) => ({ app_id, name: title, pid: 4_000_000, ...more })
const event = (change, container) => frame(0x80000003, JSON.stringify({ change, container }))

const sway = (path, focused = window("first")) =>
  serve(path, (socket) =>
    socket.once("data", () => {
      const nodes = [window("other"), { floating_nodes: [{ ...focused, focused: true }] }]
      socket.write(Buffer.concat([frame(2, '{"success":true}'), frame(4, JSON.stringify({ nodes }))]))
    })
  )

const expectApps = async (seen, ...apps) => {
  await until(() => seen.events.length >= apps.length)
  expect(seen.events.map(({ app }) => app)).toEqual(apps)
  expect(JSON.stringify(seen)).not.toContain("marker")
}

describe("sway and i3", () => {
  const start = async () => {
    const SWAYSOCK = join(scratch(), "sway")
    const server = await sway(SWAYSOCK)
    const seen = running(Focus.source({ SWAYSOCK }))
    await expectApps(seen, "first")
    return { server, seen }
  }

  it("report the focus at the start and each change of app, however the frames are cut", async () => {
    const { seen, server } = await start()
    const bytes = Buffer.concat([
      event("focus", window("first")),
      event("title", window("unfocused")),
      event("focus", window(null, { window_properties: { class: "Gimp", instance: "gimp", title } })),
      event("focus", window(null)),
      event("focus", window("mail"))
    ])
    for (const byte of bytes) await server.send(Buffer.of(byte)).then(() => setImmediate())
    await expectApps(seen, "first", "gimp", "mail")
    expect(seen.batches[0]).toMatchObject([{ device_id: "host", event: { source_tier: "Daemon" } }])
    expect(seen.desktop.windows.at(-1)).toEqual({ name: "mail", pid: 4_000_000 })
  })

  it("lose only a frame whose content is bad", async () => {
    const { seen, server } = await start()
    const bad = ["", `{${title}`, "null", '{"change":"focus"}', '{"change":"focus","container":{"app_id":7}}']
    await server.send(Buffer.concat([...bad.map((text) => frame(0x80000003, text)), event("focus", window("mail"))]))
    await expectApps(seen, "first", "mail")
    expect(server.clients).toHaveLength(1)
  })

  it.each([
    ["no header", Buffer.from(`${title} and so on`)],
    ["a length beyond the limit", Buffer.from("i3-ipc\x7f\x7f\x7f\x7f\0\0\0\0", "latin1")]
  ])("connect again after %s", async (_, bytes) => {
    const { seen, server } = await start()
    await server.send(bytes)
    await until(() => seen.desktop.windows.length === 2)
    await server.send(event("focus", window("mail")))
    await expectApps(seen, "first", "mail")
  })

  it("are waited for, and found under a new name after a restart", async () => {
    const XDG_RUNTIME_DIR = scratch()
    const at = (pid) => join(XDG_RUNTIME_DIR, `sway-ipc.1000.${pid}.sock`)
    const seen = running(Focus.source({ XDG_RUNTIME_DIR, SWAYSOCK: at(1) }))
    await until(() => seen.waiting === "a display")
    const server = await sway(at(1))
    await until(() => seen.waiting === null)
    server.stop()
    await until(() => seen.waiting === "a display")
    await sway(at(2), window("second"))
    await expectApps(seen, "first", "second")
  })
})

it("follows Hyprland, with the process where it names one", async () => {
  const XDG_RUNTIME_DIR = scratch()
  let active = { class: "kitty", pid: 4_000_001, title }
  await serve(join(XDG_RUNTIME_DIR, "hypr/abc/.socket.sock"), (socket) =>
    socket.once("data", (request) => socket.end(`${request}` === "j/activewindow" ? JSON.stringify(active) : ""))
  )
  const server = await serve(join(XDG_RUNTIME_DIR, "hypr/abc/.socket2.sock"))
  const seen = running(Focus.source({ XDG_RUNTIME_DIR, HYPRLAND_INSTANCE_SIGNATURE: "abc" }))
  await expectApps(seen, "kitty")
  active = { class: "mail", pid: 4_000_002, title }
  await server.send(`activewindow>>kitty,${title}\nactivewindow>>,\nactivewindowv2>>5f\nactivewindow>>ma`)
  await server.send(`il,${title}\nactivewindow>>long,${"x".repeat(1 << 20)}\nactivewindow>>chat,${title}\n`)
  await expectApps(seen, "kitty", "mail", "chat")
  expect(seen.desktop.windows.map(({ pid }) => pid)).toEqual([4_000_001, 4_000_002, undefined])
})

it("says what it would follow, and gives up on a compositor that hangs", async () => {
  const [I3SOCK, SWAYSOCK] = [join(scratch(), "i3"), join(scratch(), "sway")]
  await sway(I3SOCK)
  await serve(SWAYSOCK)
  expect(await checked(Focus.source({ I3SOCK }))).toMatchObject([{ part: "focus", state: "works", detail: "from i3" }])
  for (const env of [{}, { SWAYSOCK }, { DISPLAY: "nonsense" }])
    expect(await checked(Focus.source(env))).toMatchObject([{ state: "missing", remedy: expect.any(String) }])
})

it.each([
  [{}, false],
  [{ XDG_SESSION_TYPE: "x11", XDG_CURRENT_DESKTOP: "GNOME" }, false],
  [{ XDG_SESSION_TYPE: "wayland", XDG_CURRENT_DESKTOP: "ubuntu:GNOME" }, true],
  [{ WAYLAND_DISPLAY: "wayland-0" }, true],
  [{ WAYLAND_DISPLAY: "wayland-1", SWAYSOCK: "sway" }, false],
  [{ WAYLAND_DISPLAY: "wayland-1", XDG_CURRENT_DESKTOP: "Hyprland" }, false]
])("knows whether %j hides the focus", (env, hides) => {
  expect(Focus.hidesFocus(env)).toBe(hides)
})
