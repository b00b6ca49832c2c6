/** The built daemon as a child process, with a folder of its own. The tests use it too. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { Agent, type IncomingMessage, request } from "node:http"
import { join, resolve } from "node:path"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"
import { setTimeout } from "node:timers/promises"
import type { Status } from "../schema/Daemon.ts"
import type { Decision } from "../schema/Trace.ts"

export const cli = resolve(import.meta.dirname, "../dist/cli/main.js")

const own =
  /^(?:DIPECS_|BROWSER$|OTEL_|DBUS_|HYPRLAND_|ANDROID_|ADB_|(?:WAYLAND_)?DISPLAY|(?:SWAY|I3)SOCK|XDG_(?:SESSION|CURRENT))/

/** Keeps a command away from the user's own settings, data and desktop. */
export const environment = (home: string, more: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name))),
  XDG_CONFIG_HOME: join(home, "config"),
  XDG_DATA_HOME: join(home, "data"),
  XDG_RUNTIME_DIR: join(home, "run"),
  HOME: home,
  DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${join(home, "run/system-bus")}`,
  ...more
})

export const until = async <A>(probe: () => A | Promise<A>, timeoutMs: number = 20_000): Promise<NonNullable<A>> => {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await setTimeout(20)) {
    const found = await probe()
    if (found) return found
  }
  throw new Error(`Timed out waiting for ${probe}`)
}

interface Call {
  readonly method?: string
  readonly body?: string | Uint8Array
  readonly headers?: Record<string, string>
}

export class DaemonProcess {
  readonly child: ChildProcessWithoutNullStreams
  readonly folder: string
  readonly exited: Promise<number | null>
  log = ""
  url = ""
  token = ""
  readonly #agent = new Agent({ keepAlive: true, maxSockets: 200 })

  /** `wrapper` is a command that ends by executing its arguments. */
  constructor(
    home: string,
    args: ReadonlyArray<string>,
    env: NodeJS.ProcessEnv = {},
    wrapper: ReadonlyArray<string> = []
  ) {
    const [command = "", ...rest] = [...wrapper, process.execPath, cli, "run", ...args]
    this.folder = join(home, "data/dipecs")
    this.child = spawn(command, rest, { cwd: home, env: environment(home, { DIPECS_PORT: "0", ...env }) })
    this.child.stdin.on("error", () => {})
    this.child.stderr.on("data", (chunk) => (this.log += chunk))
    this.exited = once(this.child, "close").then(([code]) => code)
  }

  async ready(): Promise<this> {
    await until(() => this.log.includes("  Settings ") || this.child.exitCode !== null)
    if (this.child.exitCode !== null) throw new Error(`The daemon did not start: ${this.log}`)
    const address = JSON.parse(readFileSync(`/proc/${this.child.pid}/root${this.folder}/daemon.json`, "utf8"))
    ;[this.url, this.token] = [address.url, address.token]
    return this
  }

  open(
    path: string,
    { body, headers, method = body === undefined ? "GET" : "POST" }: Call = {}
  ): Promise<IncomingMessage> {
    const options = { method, agent: this.#agent, headers: { authorization: `Bearer ${this.token}`, ...headers } }
    return new Promise((resolve, reject) =>
      request(this.url + path, options, resolve)
        .on("error", reject)
        .end(body)
    )
  }

  async call<A = unknown>(
    path: string,
    call?: Call
  ): Promise<{ status: number | undefined; retryAfter: string | undefined; body: A }> {
    const response = await this.open(path, call)
    const body = JSON.parse((await text(response)) || "null")
    return { status: response.statusCode, retryAfter: response.headers["retry-after"], body }
  }

  async status(): Promise<Status & { daemon: NonNullable<Status["daemon"]> }> {
    return (await this.call<Status & { daemon: NonNullable<Status["daemon"]> }>("/v1/status")).body
  }

  /** How many its sources have accepted. */
  async events(): Promise<number> {
    return (await this.status()).daemon.sources.reduce((sum, { accepted }) => sum + accepted, 0)
  }

  async accepted(count: number, timeoutMs?: number): Promise<void> {
    await until(async () => (await this.events()) >= count || (await setTimeout(count > 1000 ? 50 : 0)), timeoutMs)
  }

  async listen(hear: (decision: Decision) => void, query: string = ""): Promise<void> {
    createInterface(await this.open(`/v1/decisions${query}`))
      .on("line", (line) => line.startsWith("data: ") && hear(JSON.parse(line.slice(6))))
      .on("error", () => {})
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    this.child.kill(signal)
    return this.exited.finally(() => this.#agent.destroy())
  }
}
