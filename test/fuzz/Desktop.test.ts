// What a desktop says: its compositor, its bus, its files, and ActivityWatch.
import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { hostname } from "node:os"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import * as Desktop from "../../layers/host/Desktop.ts"
import * as Proc from "../../layers/host/Proc.ts"
import * as ActivityWatch from "../../layers/sources/activitywatch/ActivityWatch.ts"
import { envelope } from "../../layers/sources/Envelope.ts"
import * as Files from "../../layers/sources/linux/Files.ts"
import * as Focus from "../../layers/sources/linux/focus/Focus.ts"
import { frame } from "../../layers/sources/linux/focus/I3.ts"
import * as Notifications from "../../layers/sources/linux/Notifications.ts"
import * as System from "../../layers/sources/linux/System.ts"
import * as AirGap from "../../src/airgap/AirGap.ts"
import * as Ingress from "../../src/ingress/Ingress.ts"
import { scratch, until } from "../processes.ts"
import * as Http from "../servers.ts"
import { bareDesktop, running, serve, tree } from "../sources/linux/running.ts"
import { fuzz, marker } from "./Mangler.ts"

const [ingress, airGap] = [Ingress.make(), Effect.runSync(Effect.provide(AirGap.AirGap, AirGap.layer))]

/** An `Emit` that takes only valid events, which the air gap leaves without the marker. */
const emit = (make) => {
  for (const raw of make(1)) {
    const reading = ingress.read(envelope(raw))
    expect(reading._tag).toBe("Event")
    expect(JSON.stringify(airGap.sanitize(reading.event, "Daemon"))).not.toContain(marker)
  }
}

const stillFollows = async (seen) => {
  await until(() => seen.events.at(-1)?.app === "last")
  expect(seen.events.filter(({ kind }) => kind !== "AppTransition")).toEqual([])
  expect(JSON.stringify(seen)).not.toContain(marker)
}

it("follows sway past damaged messages", async () => {
  const SWAYSOCK = join(scratch(), "sway")
  const server = await serve(SWAYSOCK, (socket) => socket.write(frame(4, "{}")))
  const seen = running(Focus.source({ SWAYSOCK }))
  await until(() => seen.waiting === null)
  const container = { app_id: "mail", name: marker, pid: 1, window_properties: { class: "Mail", title: marker } }
  await fuzz(300, (mangler) => {
    const message = mangler.value({ change: "focus", container, nodes: [{ ...container, focused: true }] })
    const text = JSON.stringify(message) ?? ""
    return server.send(frame(mangler.pick([4, 0x80000003]), mangler.pick([text, text.slice(0, mangler.below(200))])))
  })
  await server.send(frame(0x80000003, '{"change":"focus","container":{"app_id":"last"}}'))
  await stillFollows(seen)
})

it("follows Hyprland past damaged lines and answers", async () => {
  const XDG_RUNTIME_DIR = scratch()
  let answer = ""
  await serve(join(XDG_RUNTIME_DIR, "hypr/a/.socket.sock"), (socket) => socket.resume().end(answer))
  const server = await serve(join(XDG_RUNTIME_DIR, "hypr/a/.socket2.sock"))
  const seen = running(Focus.source({ XDG_RUNTIME_DIR }))
  await until(() => seen.waiting === null)
  await fuzz(100, (mangler) => {
    answer = JSON.stringify(mangler.value({ class: "mail", pid: 1, title: marker })) ?? ""
    // Hyprland turns the line ends of a title into spaces.
    const title = mangler.personal("\nactivewindow>>").replaceAll("\n", " ")
    return server.send(`${mangler.text("activewindow>>chat,a")}\nactivewindow>>mail,${title}\n`)
  })
  await server.send("activewindow>>last,\n")
  await stillFollows(seen)
})

it("makes valid events of notifications, with nothing of their sender or text", () => {
  const desktop = bareDesktop()
  const hints = { category: marker, "desktop-entry": marker, value: 1 }
  const messages = [
    { member: "Notify", sender: ":1.7", serial: 1, body: [marker, 0, marker, marker, `<b>${marker}</b>`, [], hints] },
    { destination: ":1.7", replySerial: 1, body: [5] },
    { member: "NotificationClosed", body: [5, 2] },
    { member: "AddNotification", body: [marker, marker, { title: marker, body: marker }] }
  ]
  return fuzz(300, (mangler) => {
    const hear = Notifications.listener(desktop, emit, ":1.1")
    for (const { body, ...header } of messages) hear({ ...header, body: [mangler.value(body)].flat() })
  })
})

it("makes valid events of fatrace's lines", () => {
  const home = tree({ [`${marker}.pdf`]: "" })
  return fuzz(500, (mangler) =>
    Files.listener(home, emit)(mangler.text(`vi(${process.ppid}): CW ${home}/${marker}.pdf`))
  )
})

it("makes a valid state of sysfs and the routing tables", () => {
  const root = scratch()
  const files = {
    "sys/class/power_supply/a/type": "Battery",
    "sys/class/power_supply/a/energy_now": "20",
    "sys/class/power_supply/a/energy_full": "40",
    "sys/class/net/eth0/uevent": "DEVTYPE=wlan",
    "proc/net/route": "Iface\neth0\t00000000\t0100A8C0\t0003\t0\t0\t100\t00000000\t0\t0\t0",
    "proc/net/ipv6_route": `${"0".repeat(32)} 00 0 00 0 00000400 00000001 00000000 00000003     eth0`
  }
  return fuzz(100, (mangler) => {
    const name = mangler.pick(Object.keys(files))
    tree({ ...files, [name]: mangler.text(files[name]) }, root)
    expect(String(System.power(root).battery_pct)).toMatch(/^(?:null|100|\d\d?)$/)
    expect(System.network(root)).toMatch(/^(?:Wifi|Offline|Unknown)$/)
  })
})

it("gives valid ids, whatever a desktop entry, a class or a unit says", () => {
  const root = scratch()
  const entry = `[Desktop Entry]\nType=Application\nName[de]=Post\nExec=env -u A B=c "/opt/my \\\\" mail" %U\nX-SnapInstanceName=a\n[Other]`
  return fuzz(200, (mangler) => {
    tree({ "applications/org.a.Mail.desktop": mangler.text(entry) }, root)
    const apps = Desktop.make({ XDG_DATA_HOME: root, XDG_DATA_DIRS: root }).apps()
    const unit = mangler.text(
      mangler.pick(["/app-flatpak-org.a\\x2db-1.scope", "/app-gnome-org.a.Mail@1.service"]),
      300
    )
    for (const id of [apps.named(mangler.text("chrome-a.org__b-Default")), apps.ofSandbox(unit), apps.ofLaunch(unit)])
      expect(id ?? "none").toMatch(/^[A-Za-z][\w.+-]{0,254}$/)
  })
})

it("says what it finds of an ActivityWatch server that answers nonsense, without quoting it", async () => {
  const peer = await Http.serve()
  const bucket = { type: "currentwindow", hostname: hostname() }
  const events = [{ timestamp: new Date().toISOString(), duration: 1, data: { app: "mail", title: marker } }]
  await fuzz(50, async (mangler) => {
    const buckets = { [mangler.text("a\ud800")]: mangler.pick([bucket, mangler.value(bucket)]) }
    peer.answer = ({ path }, response) =>
      response.end(JSON.stringify(path.includes("/events") ? mangler.value(events) : buckets))
    expect(JSON.stringify(await Effect.runPromise(ActivityWatch.source(peer.url).check))).not.toContain(marker)
  })
})

it("finds a process, whatever it calls itself", async () => {
  const rename = `process.on("message", (name) => (fs.writeFileSync("/proc/self/comm", name), process.send(0)))`
  const child = spawn(process.execPath, ["--eval", rename], { stdio: ["ignore", "ignore", "inherit", "ipc"] })
  onTestFinished(() => void child.kill())
  const { state: _, ...known } = Proc.find(child.pid)
  expect(known).toMatchObject({ parent: process.pid })
  await fuzz(100, async (mangler) => {
    child.send(mangler.pick(["\n", "\r", "\u2028", ") "]) + mangler.pick(["VmRSS: 1", mangler.personal(") Z 1 (")]))
    await once(child, "message")
    expect(Proc.find(child.pid)).toMatchObject(known)
    expect(Proc.field(Proc.text(`/proc/${child.pid}/status`), "VmRSS")).toBeGreaterThan(5000)
  })
})
