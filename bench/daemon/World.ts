/** All that a soaked daemon talks to: a desktop, a phone, ActivityWatch, four senders of rows and a cloud model. */
import { spawnSync } from "node:child_process"
import { once } from "node:events"
import { appendFileSync, readFileSync, renameSync } from "node:fs"
import { createServer, type Server, type ServerResponse } from "node:http"
import { connect, type Socket } from "node:net"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { Rows } from "../../layers/testing.ts"
import type { DaemonProcess } from "../DaemonProcess.ts"
import { Desktop, type Window } from "../Desktops.ts"
import { envelope } from "../Recording.ts"

/** The tests' stand-ins have no types, so they are imported by a path that the compiler does not follow. */
export const standIn = (path: string): string => new URL(`../../test/${path}`, import.meta.url).href

/** In every title and text. */
export const marker = "Zoë marker"

export const senders = ["file", "stdin", "socket", "http"] as const

const apps = ["Mail", "Editor", "Browser"]
const packages = apps.map((app) => `org.example.${app.toLowerCase()}`)
const turnOf = <A>(items: ReadonlyArray<A>, turn: number): A | undefined => items[turn % items.length]

/** `notify-send` sends nothing while no server shows notifications. */
const notify =
  "org.freedesktop.Notifications /org/freedesktop/Notifications org.freedesktop.Notifications Notify susssasa{sv}i"

const answer = JSON.stringify({ choices: [{ message: { content: '{"intents":[]}' }, finish_reason: "stop" }] })

/** The cloud model has each for a few seconds. */
const moods: ReadonlyArray<(response: ServerResponse) => unknown> = [
  (response) => response.end(answer),
  (response) => response.writeHead(500).end(marker),
  (response) => response.writeHead(429, { "retry-after": "2" }).end(),
  () => {},
  (response) => response.end(`{"choices": [${marker}`),
  (response) => response.socket?.resetAndDestroy(),
  (response) => response.write("{")
]

const listening = async (server: Server, port: number = 0): Promise<number> => {
  await once(server.listen(port, "127.0.0.1"), "listening")
  return Object(server.address()).port
}

const shut = (server: Server): void => server.close().closeAllConnections()

export interface World {
  readonly daemon: DaemonProcess
  /** How often the cloud model was asked in each mood. */
  readonly asked: ReadonlyArray<number>
  /** Each sender's next row. Some are worth the cloud's opinion, and some are junk. */
  readonly sendRows: (turn: number) => void
  /** The next app on the desktop, in ActivityWatch and on the phone. */
  readonly use: (turn: number) => Promise<void>
  /** Each takes a source away, and brings it back. */
  readonly drops: ReadonlyArray<() => Promise<unknown>>
  /** Rotates the file, and leaves the socket in the middle of a line. */
  readonly rotate: () => void
  /** The daemon sleeps, and wakes with every clock moved. */
  readonly suspend: (hours: number) => Promise<void>
  readonly close: () => Promise<void>
}

export const start = async (settings: NodeJS.ProcessEnv): Promise<World> => {
  const desktop = await new Desktop("openbox").start()
  const at = (name: string): string => join(desktop.home, name)
  let aheadMs = 0
  const now = (): number => Date.now() + aheadMs

  const adb = (await import(standIn("android/Phones.ts"))).phones(at("phones"))
  const phone = adb.add("A")
  ;(await import(standIn("android/Apps.ts"))).install(phone, Object.fromEntries(packages.map((app) => [app, {}])))
  spawnSync("chmod", ["-R", "a+rwX", at("phones")])

  const watch = await import(standIn("sources/activitywatch/standIn.ts"))
  const watched: Array<unknown> = []
  const answerWatch = watch.answering(watch.bucketsOf(watched))
  const watcher = createServer(({ url }, response) => answerWatch({ path: url }, response))
  const asked = moods.map(() => 0)
  const cloud = createServer((request, response) => {
    const mood = Math.floor(performance.now() / 7000) % moods.length
    asked[mood] = (asked[mood] ?? 0) + 1
    request.resume().on("end", () => moods[mood]?.(response))
  })
  // It holds its port, so that nothing else can be sent to, and resets every connection.
  const collector = createServer().on("connection", (socket) => socket.resetAndDestroy())
  const servers = [watcher, cloud, collector]
  const [watchPort, cloudPort, collectorPort] = await Promise.all(servers.map((server) => listening(server)))

  for (const app of apps) desktop.install(app, { Name: app, Exec: "xterm", StartupWMClass: app })
  desktop.write("rows.jsonl", "")
  const sources = ["linux", "adb", `activitywatch:http://127.0.0.1:${watchPort}`]
    .concat("file:rows.jsonl", "stdin", "socket:in", "http")
    .flatMap((source) => ["--source", source])
  const daemon: DaemonProcess = await desktop.daemon(sources, {
    ADB: adb.adb,
    NODE_OPTIONS: `--require ${desktop.write("soaked.cjs", readFileSync(new URL("../programs/soaked.cjs", import.meta.url)))}`,
    DIPECS_CLOUD_LLM_ENDPOINT: `http://127.0.0.1:${cloudPort}/v1`,
    DIPECS_CLOUD_LLM_MODEL: "tiny",
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collectorPort}`,
    ...settings
  })

  let windows: Array<Window> = []
  const openWindows = async (): Promise<void> => {
    windows = []
    for (const app of apps) windows.push(await desktop.open(app, marker))
  }
  await openWindows()

  let socket: Socket | undefined
  const send: Record<(typeof senders)[number], (line: string) => unknown> = {
    file: (line) => appendFileSync(at("rows.jsonl"), line),
    stdin: (line) => daemon.child.stdin.write(line),
    socket: (line) => (socket ??= connect(at("in")).on("error", () => {})).write(line),
    http: (body) => daemon.call("/v1/events", { body }).catch(() => {})
  }
  const outage = (): Promise<void> => setTimeout(4000)

  return {
    daemon,
    asked,

    sendRows: (turn) => {
      const app = turnOf(packages, turn) ?? ""
      const row =
        turn % 16 === 0
          ? Rows.notification(now(), app, `${marker} sent you a file: a.pdf`)
          : Rows.foreground(now(), app)
      for (const name of senders) send[name](`${turn % 50 === 7 ? marker : envelope(name, row, turn)}\n`)
    },

    use: async (turn) => {
      await turnOf(windows, turn)?.focus()
      watched.splice(0, watched.length - 100)
      watched.push(watch.window(now(), turnOf(apps, turn)))
      phone.open(turnOf(packages, turn))
      if (turn % 5 > 0) return
      phone.notify("org.example.chat", { text: marker })
      await desktop.run(
        "busctl",
        "--user",
        "call",
        ...notify.split(" "),
        "Mail",
        "0",
        "",
        marker,
        marker,
        "0",
        "0",
        "0"
      )
    },

    drops: [
      async () => {
        await desktop.stopDisplay()
        await outage()
        await desktop.startDisplay()
        await openWindows()
      },
      async () => (phone.unplug(), await outage(), phone.reboot()),
      async () => (shut(watcher), await outage(), await listening(watcher, watchPort)),
      async () => (await desktop.stopBus(), await outage(), await desktop.startBus()),
      async () => adb.killServer()
    ],

    rotate: () => {
      renameSync(at("rows.jsonl"), at("rows.jsonl.1"))
      desktop.write("rows.jsonl", "")
      socket?.end('{"half')
      socket = undefined
    },

    suspend: async (hours) => {
      daemon.child.kill("SIGSTOP")
      await setTimeout(3000)
      aheadMs += hours * 3_600_000
      desktop.write("clock", String(aheadMs))
      phone.shiftClock(aheadMs / 1000)
      daemon.child.kill("SIGUSR2")
      daemon.child.kill("SIGCONT")
    },

    close: async () => {
      socket?.destroy()
      servers.forEach(shut)
      await desktop.close()
    }
  }
}
