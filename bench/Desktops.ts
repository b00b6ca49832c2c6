/** A private desktop of an unprivileged user: real displays, buses and windows, and the built daemon among them. */
import { type ChildProcess, execFile, spawn, type SpawnOptions, spawnSync } from "node:child_process"
import { randomBytes, randomInt } from "node:crypto"
import { once } from "node:events"
import { chownSync, cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { cli, DaemonProcess, until } from "./DaemonProcess.ts"

export type Manager = "openbox" | "i3" | "sway"
export type Bus = "session" | "system"

export interface Window {
  readonly child: ChildProcess
  /** Both return when the window manager has done it. */
  readonly focus: () => Promise<void>
  readonly close: () => Promise<void>
}

const nobody = 65534
const isRoot = process.getuid?.() === 0

/** What the command needs of the checkout. */
const installation = ["dist/cli", "package.json"]

/** It starts no services, and lets root in, so that a test can stand in for one. */
const busConfig = (address: string): string => `<busconfig>
  <listen>${address}</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow user="*"/><allow own="*"/><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/>
  </policy>
</busconfig>`

/** An Xauthority file with one cookie, for any host and display. */
const authority = (): Buffer =>
  Buffer.concat([Buffer.from("\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10", "latin1"), randomBytes(16)])

/** Far from the numbers that servers pick for themselves, so that none takes it during a restart. */
const freeDisplay = (): string => {
  const number = randomInt(1000, 30_000)
  return existsSync(`/tmp/.X${number}-lock`) ? freeDisplay() : `:${number}`
}

const end = async (child: ChildProcess | undefined): Promise<void> => {
  if (child?.pid === undefined || child.exitCode !== null || child.signalCode !== null) return
  const timer = setTimeout(() => child.kill("SIGKILL"), 3000)
  child.kill()
  await once(child, "exit")
  clearTimeout(timer)
}

export class Desktop {
  readonly home: string = mkdtempSync(join(tmpdir(), "dipecs-desk-"))
  readonly runtime: string = join(this.home, "run")
  /** All that its programs get. A program keeps what this held when it started. */
  readonly env: NodeJS.ProcessEnv
  /** For `spawn`. Empty unless this process is root's. */
  readonly user: Pick<SpawnOptions, "uid" | "gid"> = isRoot ? { uid: nobody, gid: nobody } : {}
  readonly #manager: Manager | undefined
  readonly #children: Array<ChildProcess> = []
  readonly #daemons: Array<DaemonProcess> = []
  readonly #buses: Partial<Record<Bus, ChildProcess>> = {}
  #display: Array<ChildProcess> = []

  /** Starts nothing. Without a manager it is a machine with no display. */
  constructor(manager?: Manager) {
    this.#manager = manager
    this.#own(this.home)
    this.#folder(this.runtime)
    this.env = {
      PATH: "/usr/local/bin:/usr/bin:/bin",
      LANG: "C.UTF-8",
      HOME: this.home,
      XDG_RUNTIME_DIR: this.runtime,
      XDG_CONFIG_HOME: join(this.home, "config"),
      XDG_DATA_HOME: join(this.home, "data"),
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.runtime}/bus`,
      DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${this.runtime}/system-bus`,
      ...(manager === "sway"
        ? { XDG_SESSION_TYPE: "wayland", XDG_CURRENT_DESKTOP: "sway" }
        : manager && { DISPLAY: freeDisplay(), XAUTHORITY: this.write(".Xauthority", authority()) })
    }
  }

  #own(path: string): void {
    if (isRoot) chownSync(path, nobody, nobody)
  }

  #folder(path: string): void {
    if (existsSync(path)) return
    this.#folder(dirname(path))
    mkdirSync(path, 0o700)
    this.#own(path)
  }

  /** Makes a file of the user's, by its path from their home. */
  write(name: string, content: string | Uint8Array): string {
    const path = join(this.home, name)
    this.#folder(dirname(path))
    writeFileSync(path, content)
    this.#own(path)
    return path
  }

  /** Adds a desktop entry. */
  install(name: string, keys: Readonly<Record<string, string>>): void {
    const lines = Object.entries({ Type: "Application", ...keys }).map(([key, value]) => `${key}=${value}\n`)
    this.write(`data/applications/${name}.desktop`, `[Desktop Entry]\n${lines.join("")}`)
  }

  /** Starts a program as the user. It ends with the desktop. */
  spawn(command: string, args: ReadonlyArray<string> = [], options: SpawnOptions = {}): ChildProcess {
    const child = spawn(command, args, { cwd: this.home, env: this.env, stdio: "ignore", ...this.user, ...options })
    this.#children.push(child)
    return child
  }

  /** Runs a program as the user, and gives its output, or undefined if it failed. */
  run(command: string, ...args: ReadonlyArray<string>): Promise<string | undefined> {
    const options = { cwd: this.home, env: this.env, timeout: 20_000, ...this.user }
    return new Promise((done) => execFile(command, args, options, (error, out) => done(error ? undefined : out)))
  }

  /** Both buses, and the display if there is one. */
  async start(): Promise<this> {
    await Promise.all([this.startBus("session"), this.startBus("system"), this.#manager && this.startDisplay()])
    return this
  }

  async startBus(bus: Bus = "session"): Promise<void> {
    const config = this.write(`.${bus}.conf`, busConfig(this.env[`DBUS_${bus.toUpperCase()}_BUS_ADDRESS`] ?? ""))
    this.#buses[bus] = await this.#serve("dbus-daemon", ["--nofork", `--config-file=${config}`, "--print-address=1"])
  }

  stopBus(bus: Bus = "session"): Promise<void> {
    return end(this.#buses[bus])
  }

  /** For a server that prints a line when it is ready. */
  async #serve(command: string, args: ReadonlyArray<string>): Promise<ChildProcess> {
    const child = this.spawn(command, args, { stdio: ["ignore", "pipe", "ignore"] })
    await new Promise((ready, fail) => {
      child.stdout?.on("data", (chunk) => chunk.includes("\n") && ready(null))
      child.on("error", fail).on("exit", () => fail(new Error(`${command} did not start`)))
    })
    return child
  }

  /** X11 comes back under the same name. Sway and i3 come back with a new socket, as they do for a person. */
  async startDisplay(): Promise<void> {
    const { DISPLAY = "", XAUTHORITY = "" } = this.env
    const found = (folder: string, pattern: RegExp): Promise<string> =>
      until(() => existsSync(folder) && readdirSync(folder).find((name) => pattern.test(name))).then(String)
    if (this.#manager === "sway") {
      const env = { ...this.env, WAYLAND_DISPLAY: undefined, SWAYSOCK: undefined }
      const headless = { WLR_BACKENDS: "headless", WLR_RENDERER: "pixman", WLR_LIBINPUT_NO_DEVICES: "1" }
      const config = this.write(".sway", "xwayland disable\nswaybg_command -\n")
      const sway = this.spawn("sway", ["--config", config], { env: { ...env, ...headless } })
      this.#display = [sway]
      this.env.SWAYSOCK = join(this.runtime, await found(this.runtime, new RegExp(`^sway-ipc.*\\.${sway.pid}\\.sock$`)))
      await until(() => this.run("swaymsg", "-t", "get_version"))
      this.env.WAYLAND_DISPLAY = await found(this.runtime, /^wayland-\d+$/)
      return
    }
    const screen = ["-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-displayfd", "1"]
    this.#display = [await this.#serve("Xvfb", [DISPLAY, "-auth", XAUTHORITY, ...screen])]
    if (this.#manager === "i3") {
      const config = this.write(".i3", "# i3 config file (v4)\nfont fixed\n")
      const i3 = this.spawn("i3", ["-c", config], { env: { ...this.env, I3SOCK: undefined } })
      this.#display.unshift(i3)
      const folder = join(this.runtime, "i3")
      this.env.I3SOCK = join(folder, await found(folder, new RegExp(`^ipc-socket\\.${i3.pid}$`)))
      await until(() => this.run("i3-msg", "-t", "get_version"))
    } else {
      // Openbox names itself on the root window a moment before it takes windows.
      const ready = join(this.runtime, `openbox-${randomInt(2 ** 32)}`)
      this.#display.unshift(this.spawn("openbox", ["--sm-disable", "--startup", `touch ${ready}`]))
      await until(() => existsSync(ready))
    }
  }

  async stopDisplay(): Promise<void> {
    for (const child of this.#display) await end(child)
  }

  /** Opens a terminal whose class, or Wayland app id, is `name`, and returns when it has the focus. */
  open(name: string, title: string = name): Promise<Window> {
    return this.#manager === "sway"
      ? this.launch(name, "foot", ["--app-id", name, "--title", title, "cat"])
      : this.launch(name, "xterm", ["-class", name, "-name", name.toLowerCase(), "-title", title, "-e", "cat"])
  }

  /** The same for any program whose window has the class `name`. */
  async launch(name: string, command: string, args: ReadonlyArray<string>): Promise<Window> {
    const child = this.spawn(command, args)
    const exactly = `^${name}$`
    const isSway = this.#manager === "sway"
    const windowId = async (): Promise<string | undefined> =>
      (await this.run("xdotool", "search", "--onlyvisible", "--class", exactly))?.split("\n")[0]
    const takesFocus = async (): Promise<unknown> => {
      if (isSway) return this.run("swaymsg", `[app_id="${exactly}"] focus`)
      const id = await windowId()
      if (id) await this.run("xdotool", "windowactivate", id)
      return id && (await this.run("xdotool", "getactivewindow"))?.trim() === id
    }
    const isOpen = (): Promise<unknown> => (isSway ? this.run("swaymsg", `[app_id="${exactly}"] nop`) : windowId())
    const focus = async (): Promise<void> => void (await until(takesFocus))
    await focus()
    const close = async (): Promise<void> => {
      await end(child)
      await until(async () => !(await isOpen()))
    }
    return { child, focus, close }
  }

  /** Node and the built command, copied if they are where the user cannot read them. */
  command(): [node: string, cli: string] {
    const works = (node: string, argument: string): boolean =>
      spawnSync(node, [argument, "--version"], { cwd: this.home, env: this.env, ...this.user }).status === 0
    const copy = (from: string, name: string): string => {
      const to = join(this.home, ".dipecs", name)
      if (!existsSync(to)) cpSync(from, to, { recursive: true })
      return to
    }
    const node = works(process.execPath, "--no-warnings") ? process.execPath : copy(process.execPath, "node")
    if (works(node, cli)) return [node, cli]
    for (const name of installation) copy(resolve(cli, "../../..", name), name)
    return [node, join(this.home, ".dipecs/dist/cli/main.js")]
  }

  /** Starts `dipecs run` as the user. A variable that is undefined in `env` is left out. */
  daemon(args: ReadonlyArray<string> = ["--source", "linux"], env: NodeJS.ProcessEnv = {}): Promise<DaemonProcess> {
    const cleared = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]))
    const wrapper = [
      ...(isRoot ? ["setpriv", `--reuid=${nobody}`, `--regid=${nobody}`, "--clear-groups"] : []),
      // Puts the user's Node and command in place of the two that follow.
      ...["sh", "-c", 'cli=$1; shift 3; exec "$0" "$cli" "$@"'].concat(this.command())
    ]
    // A script switches windows faster than a person, and each switch is to get its forecast.
    const own = { DIPECS_PORT: "0", DIPECS_EARLY_FIRINGS_PER_SEC: "100" }
    const daemon = new DaemonProcess(this.home, args, { ...cleared, ...own, ...this.env, ...env }, wrapper)
    this.#daemons.push(daemon)
    return daemon.ready()
  }

  /** Ends all that it started, and removes the home. */
  async close(): Promise<void> {
    await Promise.all(this.#daemons.map((daemon) => daemon.stop("SIGKILL")))
    await Promise.all(this.#children.map(end))
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 })
  }
}
