/** The active window, as an X11 window manager names it on the root window. Titles are never asked for. */
import { readFileSync } from "node:fs"
import type { Socket } from "node:net"
import { homedir, hostname } from "node:os"
import type { Client } from "x11"
import type { Window } from "../../../host/Desktop.ts"
import * as Proc from "../../../host/Proc.ts"
import * as Link from "../Link.ts"

const atoms = { WM_CLIENT_MACHINE: 36, WM_CLASS: 67 }
const maxPropertyWords = 1024

const wordsOf = (data: Buffer): Uint32Array => new Uint32Array(Uint8Array.from(data).buffer, 0, data.length >> 2)

const greet = async (
  display: string,
  screen: number,
  stream: Socket,
  hear: (window: Window) => void
): Promise<string> => {
  const { default: x11 } = await import("x11")
  // The library throws, out of any caller's reach, at a cookie file that it cannot read.
  const hasCookies = Proc.attempt(() => readFileSync(process.env.XAUTHORITY || `${homedir()}/.Xauthority`))
  const options = { display, stream, auth: hasCookies ? undefined : { name: "", data: "" }, disableBigRequests: true }
  const [client, root] = await new Promise<[Client, number]>((resolve, reject) => {
    const client = x11.createClient(options, (error, setup) => {
      if (error) reject(error)
      else resolve([client, setup.screen[screen]?.root ?? 0])
      return true
    })
    client.on("error", () => stream.destroy())
  })
  // Its clients share one table of atoms, which a restarted server numbers differently.
  client.atoms = {}

  const ask = <A>(request: (reply: (error: unknown, value: A) => true) => void): Promise<A> =>
    new Promise((resolve) => request((_, value) => (resolve(value), true)))
  const atom = (name: string): Promise<number> => ask((reply) => client.InternAtom(false, name, reply))
  /** Empty for a window that has gone. */
  const property = async (window: number, name: number): Promise<Buffer> =>
    (
      await ask<{ data: Buffer } | undefined>((reply) =>
        client.GetProperty(0, window, name, 0, 0, maxPropertyWords, reply)
      )
    )?.data ?? Buffer.alloc(0)

  const [active, owner, supported] = await Promise.all([
    atom("_NET_ACTIVE_WINDOW"),
    atom("_NET_WM_PID"),
    atom("_NET_SUPPORTED")
  ])
  if (!wordsOf(await property(root, supported)).includes(active)) throw new Error("no window manager names the focus")

  const look = async (): Promise<void> => {
    const [window] = wordsOf(await property(root, active))
    if (!window) return
    const [names, machine, pid] = await Promise.all([
      property(window, atoms.WM_CLASS),
      property(window, atoms.WM_CLIENT_MACHINE),
      property(window, owner)
    ])
    const [instance = "", name] = names.toString().split("\0")
    const isLocal = `${machine}.`.startsWith(`${hostname()}.`)
    hear({ name: name || instance, instance, pid: isLocal ? wordsOf(pid)[0] : undefined })
  }
  client.on("event", (event: { atom?: number }) => event.atom === active && look().catch(() => stream.destroy()))
  client.ChangeWindowAttributes(root, { eventMask: x11.eventMask.PropertyChange })
  await look()
  return "X11"
}

export const open = (display: string, hear: (window: Window) => void): Link.Opening => {
  const [, host, number, screen = 0] = /^(.*):(\d+)(?:\.(\d+))?$/.exec(display) ?? []
  const path = `/tmp/.X11-unix/X${number}`
  // A service with a private /tmp reaches only the abstract socket.
  const targets = host && host !== "unix" ? [{ host, port: 6000 + Number(number) }] : [{ path }, { path: `\0${path}` }]
  return Link.first(
    (number ? targets : []).map((target) => Link.dial(target, (socket) => greet(display, Number(screen), socket, hear)))
  )
}
