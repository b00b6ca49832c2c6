/** How long real apps take to show a window: evicted, pre-warmed by a running daemon, and fully warm, in turns. */
import { execFileSync, spawnSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync, realpathSync, statSync } from "node:fs"
import { createInterface } from "node:readline"
import { setTimeout } from "node:timers/promises"
import { attempt } from "../layers/host/Proc.ts"
import { until } from "./DaemonProcess.ts"
import { Desktop } from "./Desktops.ts"
import { type Figure, median } from "./Measure.ts"

interface App {
  readonly id: string
  readonly command: ReadonlyArray<string>
  /** Debian's packages of the app itself, without the libraries that it shares. */
  readonly packages: ReadonlyArray<string>
}

const offline = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"

const apps: ReadonlyArray<App> = [
  {
    id: "chromium",
    command: `chromium --no-sandbox --no-first-run --disable-gpu ${offline} about:blank`
      .split(" ")
      .concat("--host-resolver-rules=MAP * ~NOTFOUND"),
    packages: ["chromium", "chromium-common"]
  },
  { id: "org.inkscape.Inkscape", command: ["inkscape"], packages: ["inkscape"] },
  { id: "gimp", command: ["gimp", "--no-splash"], packages: ["gimp", "gimp-data", "libgimp2.0"] }
]

const rounds = 11
const MB = 2 ** 20

/** Every firing may pre-warm, so that opening a launcher brings one on demand. */
const eager = {
  DIPECS_FORECAST_COLD_AFTER_MINS: "0",
  DIPECS_FORECAST_PREWARMS_PER_COLD_LAUNCH: "20",
  DIPECS_POLICY_COOLDOWN_MINS: "0",
  DIPECS_HOST_DISK_MB_PER_HOUR: "100000",
  DIPECS_WINDOW_SECS: "3600"
}

const filesAmong = (paths: ReadonlyArray<string>): Array<string> => [
  ...new Set(paths.flatMap((path) => (attempt(() => statSync(path).isFile()) ? [realpathSync(path)] : [])))
]

/** Seconds from starting the app until its window has the focus. It then runs for `stayMs`. */
const launch = async (
  desktop: Desktop,
  [command = "", ...args]: ReadonlyArray<string>,
  stayMs: number
): Promise<number> => {
  const spy = desktop.spawn("xprop", ["-root", "-spy", "_NET_ACTIVE_WINDOW"], { stdio: ["ignore", "pipe", "ignore"] })
  const lines = createInterface(spy.stdout ?? process.stdin)[Symbol.asyncIterator]()
  const before = (await lines.next()).value
  const startMs = performance.now()
  const child = desktop.spawn(command, args, { detached: true })
  for (let line = before; line === before || line?.endsWith(" 0x0");) line = (await lines.next()).value
  const seconds = (performance.now() - startMs) / 1000
  spy.kill()
  await setTimeout(stayMs)
  process.kill(-Number(child.pid), "SIGKILL")
  await once(child, "exit")
  await setTimeout(700)
  return seconds
}

async function* measureApp(desktop: Desktop, { command, id, packages }: App): AsyncGenerator<Figure> {
  const [launcher, terminal] = [await desktop.open("rofi"), await desktop.open("Terminal")]
  // What is evicted is found apart from dipecs: all that the app opens outside its user's home.
  const log = desktop.write("opened", "")
  await launch(desktop, command, 3000)
  await launch(desktop, ["strace", "-f", "-e", "trace=openat,execve", "-o", log, ...command], 3000)
  const opened = filesAmong(readFileSync(log, "utf8").match(/(?<=")\/(?:usr|lib|bin|etc|opt|var)\/[^"]+/g) ?? [])
  const evict = (): unknown => spawnSync("vmtouch", ["-eq", "-m", "4G", ...opened])

  const daemon = await desktop.daemon([], eager)
  const pause = (): Promise<unknown> => daemon.call("/v1/pause", { body: "" })
  const read = async (): Promise<number> => (await daemon.status()).host?.bytes_read ?? 0
  const prewarm = async (): Promise<number> => {
    const before = await read()
    // It waits while the disk is busy, as it is after a cold start.
    await until(async () => {
      await daemon.call("/v1/resume", { body: "" })
      await launcher.focus()
      await setTimeout(1500)
      await pause()
      await terminal.focus()
      return (await read()) > before
    }, 120_000)
    return (await read()) - before
  }
  await pause()
  await launch(desktop, command, 7000)

  const [evicted, prewarmed, warm, bytes]: [Array<number>, Array<number>, Array<number>, Array<number>] = [
    [],
    [],
    [],
    []
  ]
  while (warm.length < rounds) {
    evict()
    evicted.push(await launch(desktop, command, 2500))
    evict()
    bytes.push(await prewarm())
    prewarmed.push(await launch(desktop, command, 2500))
    warm.push(await launch(desktop, command, 2500))
  }
  const installed = filesAmong(execFileSync("dpkg", ["-L", ...packages], { encoding: "utf8" }).split("\n"))
  const megabytes = (files: ReadonlyArray<string>): number =>
    files.reduce((sum, file) => sum + statSync(file).size, 0) / MB
  yield* [
    [`${id}, evicted`, 1000 * median(evicted), "ms"],
    [`${id}, pre-warmed`, 1000 * median(prewarmed), "ms"],
    [`${id}, warm`, 1000 * median(warm), "ms"],
    [`${id}, gap recovered`, (100 * (median(evicted) - median(prewarmed))) / (median(evicted) - median(warm)), "%"],
    [`${id}, read by a pre-warm`, median(bytes) / MB, "MB"],
    [`${id}, its own packages`, megabytes(installed), "MB"],
    [`${id}, with the shared files that it opens`, megabytes([...new Set([...installed, ...opened])]), "MB"]
  ] satisfies Array<Figure>
}

/** Needs Xvfb, Openbox, `strace`, `vmtouch` and the apps. One that is not installed is left out. */
export async function* measure(): AsyncGenerator<Figure> {
  for (const app of apps.filter(({ packages }) => spawnSync("dpkg", ["-s", ...packages]).status === 0)) {
    const desktop = new Desktop("openbox")
    try {
      yield* measureApp(await desktop.start(), app)
    } finally {
      await desktop.close()
    }
  }
}
