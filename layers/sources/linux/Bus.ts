/** The session bus and the system bus. */
import type { Message } from "dbus-native"
import { unescape } from "node:querystring"
import * as Link from "./Link.ts"

export type { Message }

type Address = readonly [destination: string, path: string, interfaceName: string]

export interface Bus {
  readonly hear: (listener: (message: Message) => void) => void
  /** Gives undefined for a call that failed. It never starts a service. */
  readonly call: (to: Address, member: string, signature?: string, ...body: Array<unknown>) => Promise<unknown>
  /** Asks for the signals that these match rules name. */
  readonly match: (...rules: ReadonlyArray<string>) => Promise<unknown>
  /** From now on it hears what these rules name of others' messages, and can call nothing. */
  readonly monitor: (rules: ReadonlyArray<string>) => Promise<unknown>
}

export const daemon: Address = ["org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"]

export const sleepRule = "sender='org.freedesktop.login1',member='PrepareForSleep'"

/** Room for a notification with a 4K picture. A longer message costs the connection, which is opened again. */
const maxMessageSize = 40 * 1024 * 1024

const noAutoStart = 2

/** The Unix sockets of an address. A service may have no variable, and then the bus is in its usual place. */
export const pathsOf = (bus: "session" | "system", env: NodeJS.ProcessEnv): Array<string> => {
  const address = env[`DBUS_${bus.toUpperCase()}_BUS_ADDRESS`]
  if (address)
    return [...address.matchAll(/(?:^|;)unix:(?:[^;]*,)?(path|abstract)=([^,;]+)/g)].map(
      ([, kind, name = ""]) => (kind === "path" ? "" : "\0") + unescape(name)
    )
  if (bus === "system") return ["/run/dbus/system_bus_socket"]
  return env.XDG_RUNTIME_DIR ? [`${env.XDG_RUNTIME_DIR}/bus`] : []
}

export const remedy = "Start dipecs from within a desktop session, or set DBUS_SESSION_BUS_ADDRESS."

export const open = (
  bus: "session" | "system",
  env: NodeJS.ProcessEnv,
  greet: (bus: Bus) => Promise<string>
): Link.Opening =>
  Link.first(
    pathsOf(bus, env).map((path) =>
      Link.dial({ path }, async (stream) => {
        const { default: dbus } = await import("dbus-native")
        const client = dbus.createClient({ stream, maxMessageSize, authMethods: ["EXTERNAL"], ayBuffer: "view" })
        const invoke = async (
          [destination, path, name]: Address,
          member: string,
          signature?: string,
          ...body: Array<unknown>
        ): Promise<unknown> =>
          client.invoke({ destination, path, interface: name, member, signature, body, flags: noAutoStart })
        // What a listener throws may quote the message, so it is dropped with it.
        client.connection.on("error", () => stream.destroy()).on("handlerError", () => {})
        return greet({
          // Any user of the system bus can address a signal to us, whatever the rules say of its sender.
          hear: (listener) =>
            client.connection.on(
              "message",
              (message) => (bus === "session" || !message.destination) && listener(message)
            ),
          call: (...args) => invoke(...args).catch(() => undefined),
          match: (...rules) =>
            Promise.all(rules.map((rule) => invoke(daemon, "AddMatch", "s", `type='signal',${rule}`))),
          monitor: (rules) =>
            invoke([daemon[0], daemon[1], `${daemon[2]}.Monitoring`], "BecomeMonitor", "asu", rules, 0)
        })
      })
    )
  )
