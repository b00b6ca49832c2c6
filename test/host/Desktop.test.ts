import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "vitest"
import * as Desktop from "../../layers/host/Desktop.ts"
import { app, scratch, until } from "../processes.ts"

const desktopWith = (entries) => {
  const root = scratch()
  const install = (name, keys) => {
    const path = join(root, "applications", `${name}.desktop`)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(
      path,
      `# A comment\r\n[Desktop Entry]\r\nType=Application\r\n${keys.join("\r\n")}\r\n\r\n[Desktop Action new]\r\nName=Other\r\nExec=other\r\n`
    )
  }
  for (const [name, keys] of Object.entries(entries)) install(name, keys)
  return { root, install, ...Desktop.make({ XDG_DATA_HOME: root, XDG_DATA_DIRS: "/nonexistent", PATH: root }) }
}

const installed = {
  "org.example.Quill": [
    "Name=Quill Editor",
    "Name[de]=Feder",
    "Exec=env GDK_SCALE=2 quill-bin %U",
    "StartupWMClass=QuillWin"
  ],
  "quill-url-handler": [
    "Name=Quill Editor",
    "Exec=quill-bin --open-url %U",
    "StartupWMClass=QuillWin",
    "NoDisplay=true"
  ],
  "org.example.Flat": [
    "Name=Flat",
    "Exec=/usr/bin/flatpak run --command=flat org.example.Flat",
    "X-Flatpak=org.example.Flat"
  ],
  tunes_tunes: ["Name=Tunes", "Exec=env BAMF_DESKTOP_FILE_HINT=/x /snap/bin/tunes %u", "X-SnapInstanceName=tunes"],
  "google-chrome": ["Name=Google Chrome", "Exec=/usr/bin/google-chrome-stable %U"],
  "chrome-abc-Default": ["Name=Maps", "Exec=/usr/bin/google-chrome-stable --app-id=abc", "StartupWMClass=crx_abc"],
  "vendor/3dview": ["Name=View", "Exec=python3 /opt/view.py"],
  "7pack": ["Name=Pack", "Exec=pack"],
  gone: ["Name=Gone", "Exec=gone", "Hidden=true"]
}

describe("one app has one id", () => {
  it.each([
    [
      "org.example.Quill",
      ["QuillWin", "quill", "Quill-bin", "org.example.quill", "Quill Editor", "Feder", "org.example.Quill.desktop"]
    ],
    ["org.example.Flat", ["flat", "org.example.Flat"]],
    ["tunes_tunes", ["Tunes", "tunes_tunes"]],
    ["google-chrome", ["Google-chrome", "Google Chrome", "google-chrome-stable"]],
    ["vendor-3dview", ["View"]],
    ["app-7pack", ["7pack", "pack"]],
    ["xeyes", ["XEyes", "xeyes"]]
  ])("%s", (id, names) => {
    const { focused, sender } = desktopWith(installed)
    for (const name of names)
      expect([focused({ name }), sender(name, ""), sender("Anything", name)]).toEqual([id, id, id])
  })

  it("tells a sandbox by its unit, and no other app", () => {
    const apps = desktopWith(installed).apps()
    const slice = "/user.slice/user-1000.slice/user@1000.service/app.slice"
    const units = [
      "app-flatpak-org.example.Flat-4711.scope",
      "app-flatpak-org.example.Flat@12345.service",
      "app-flatpak-org.example.a\\x2db-1.scope",
      "snap.tunes.tunes-0a1b2c3d-1111-2222-3333-444455556666.scope",
      "snap.tunes.tunes.0a1b2c3d-1111-2222-3333-444455556666.scope",
      "app-gnome-org.example.Quill-99.scope"
    ]
    expect(units.map((unit) => apps.ofSandbox(`${slice}/${unit}`))).toEqual([
      "org.example.Flat",
      "org.example.Flat",
      "org.example.a-b",
      "tunes_tunes",
      "tunes_tunes",
      undefined
    ])
  })

  it("keeps a web app apart, and a site's address or a person's name out of ids", () => {
    const desktop = desktopWith(installed)
    const apps = desktop.apps()
    expect(apps.named("Google-chrome", "crx_abc")).toBe("chrome-abc-Default")
    expect(apps.named("Google-chrome", "clinic.example.org__results")).toBe("google-chrome")
    expect(apps.named("chrome-clinic.example.org__results-Default")).toBe("google-chrome")
    for (const name of [
      "Zoë Example <zoe@example.org>",
      "Ada tax 2026.py",
      "bank.example.com__login",
      "WebApp-Bank4821",
      "web.example.com"
    ])
      for (const id of [apps.named(name), desktop.sender(name, "")]) expect(id).toMatch(/^app\+\w+$/)
    expect(apps.named("python3")).toBe("python3")
  })

  it("lets an unknown sender's name pass only if it is a program's, a window's or a reversed domain", () => {
    const { focused, root, sender } = desktopWith({})
    symlinkSync("/bin/sh", join(root, "backup"))
    focused({ name: "XEyes" })
    const ids = ["Backup", "xeyes", "org.example.clock", "Zoe"].map((name) => sender(name, ""))
    expect(ids).toEqual(["backup", "xeyes", "org.example.clock", expect.stringMatching(/^app\+\w+$/)])
    expect(sender("app.clinic.org", "")).toMatch(/^app\+/)
    expect(sender("Chat", "zoe")).toBe(ids[3])
  })

  it.each([
    ["env -u DISPLAY -i A=b tool %U", "tool"],
    [String.raw`"/opt/a \\"b\\"/tool" x`, "tool"],
    [String.raw`"/opt/my\stool"`, "my tool"]
  ])("finds the program of Exec=%s", (exec, name) => {
    expect(
      desktopWith({ "org.example.A": [`Exec=${exec}`] })
        .apps()
        .named(name)
    ).toBe("org.example.A")
  })

  it("is not caught by links that lead in circles", () => {
    const { apps, root } = desktopWith(installed)
    for (const name of ["a", "b"]) symlinkSync(".", join(root, "applications", name))
    expect(apps().named("View")).toBe("vendor-3dview")
  })

  it("knows the entry that a desktop started in a unit", () => {
    const apps = desktopWith(installed).apps()
    const units = [
      "app-gnome-google\\x2dchrome-x47.scope",
      "app-org.example.Quill@0a1b.service",
      "app-gnome-other-1.scope",
      "session-2.scope"
    ]
    expect(units.map((unit) => apps.ofLaunch(`/user.slice/app.slice/${unit}`))).toEqual([
      "google-chrome",
      "org.example.Quill",
      undefined,
      undefined
    ])
  })

  it("goes on past a folder of entries that cannot be looked at", () => {
    const loop = join(scratch(), "loop")
    symlinkSync(loop, loop)
    expect(Desktop.make({ XDG_DATA_HOME: loop, XDG_DATA_DIRS: loop }).focused({ name: "Mail" })).toBe("mail")
  })

  it("notices an app that is installed later", () => {
    const desktop = desktopWith({ first: ["Exec=first"] })
    expect(desktop.apps().named("Late")).toBe("late")
    desktop.install("org.example.Late", ["Exec=late"])
    expect(desktop.apps().named("Late")).toBe("org.example.Late")
  })
})

describe("an app's processes", () => {
  it("are found by the program of its entry", async () => {
    const desktop = desktopWith({ "org.example.Nap": ["Exec=nap 1"] })
    symlinkSync(realpathSync("/bin/sleep"), join(desktop.root, "nap"))
    const { pid } = app("exec sleep 60")
    await until(() =>
      desktop
        .running()
        .get("org.example.Nap")
        ?.some((each) => each.pid === pid)
    )
  })

  it("are its window's and their children, but not what runs in a session of its own", async () => {
    const desktop = desktopWith({})
    const terminal = app("sleep 60 & setsid tail --pid=$$ -f /dev/null & echo; wait")
    await terminal.ready
    expect(desktop.focused({ name: "Term", pid: terminal.pid })).toBe("term")
    const programs = () =>
      desktop
        .running()
        .get("term")
        .slice(1)
        .map(({ exe }) => exe)
    await until(() => programs().join() === realpathSync("/bin/sleep"))
  })
})
