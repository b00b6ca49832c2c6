/** The focused window, over the IPC protocol that i3 and sway share. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Socket } from "node:net"
import { maybe } from "../../../../schema/Primitives.ts"
import type { Window } from "../../../host/Desktop.ts"
import * as Link from "../Link.ts"

const magic = "i3-ipc"
const headerBytes = magic.length + 8
const maxFrameBytes = 8 * 1024 * 1024
const types = { subscribe: 2, tree: 4, window: 0x80000003 }

const containerOf = Schema.decodeUnknownOption(
  Schema.Struct({
    focused: maybe(Schema.Boolean),
    app_id: maybe(Schema.String),
    pid: maybe(Schema.Int),
    window_properties: maybe(Schema.Struct({ class: maybe(Schema.String), instance: maybe(Schema.String) })),
    nodes: maybe(Schema.Array(Schema.Unknown)),
    floating_nodes: maybe(Schema.Array(Schema.Unknown))
  })
)

/** A window event's container is the one that matters even where it is not marked as focused. */
const focusedIn = (node: unknown, isFocused: boolean = false): Array<Window> => {
  const container = Option.getOrUndefined(containerOf(node))
  if (container === undefined) return []
  const { app_id, floating_nodes, focused, nodes, pid, window_properties: x11 } = container
  return isFocused || focused
    ? [{ name: app_id || x11?.class || "", instance: x11?.instance ?? undefined, pid: pid ?? undefined }]
    : [...(nodes ?? []), ...(floating_nodes ?? [])].flatMap((child) => focusedIn(child))
}

/** Its numbers are in the machine's own byte order, as a typed array's are. */
export const frame = (type: number, payload: string): Buffer =>
  Buffer.concat([
    Buffer.from(magic),
    Buffer.from(Uint32Array.of(Buffer.byteLength(payload), type).buffer),
    Buffer.from(payload)
  ])

/** After a bad header nothing says where the next frame starts, so that ends the connection. */
const readFrames = (socket: Socket, hear: (type: number, payload: string) => void): void => {
  let header: Buffer | null = null
  socket.on("readable", () => {
    while ((header ??= socket.read(headerBytes))) {
      if (header.length < headerBytes || header.toString("latin1", 0, magic.length) !== magic) return socket.destroy()
      const [length = 0, type = 0] = new Uint32Array(Uint8Array.from(header.subarray(magic.length)).buffer)
      if (length > maxFrameBytes) return socket.destroy()
      const payload: Buffer | "" | null = length === 0 ? "" : socket.read(length)
      if (payload === null) break
      header = null
      try {
        hear(type, payload.toString())
      } catch {
        // The error would quote the frame, and with it a title.
      }
    }
    return socket
  })
}

export const open = (peer: "sway" | "i3", path: string, hear: (window: Window) => void): Link.Opening =>
  Link.dial(
    { path },
    (socket) =>
      new Promise((resolve) => {
        readFrames(socket, (type, payload) => {
          if (type === types.tree) resolve(peer)
          const message = JSON.parse(payload)
          if (type === types.tree) focusedIn(message).forEach(hear)
          if (type === types.window && message.change === "focus") focusedIn(message.container, true).forEach(hear)
        })
        socket.write(Buffer.concat([frame(types.subscribe, '["window"]'), frame(types.tree, "")]))
      })
  )
