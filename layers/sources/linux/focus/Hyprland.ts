/** The focused window on Hyprland, whose event socket names its class, and whose request socket knows its process. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { connect } from "node:net"
import * as Lines from "../../../../src/ingress/Lines.ts"
import type { Window } from "../../../host/Desktop.ts"
import * as Link from "../Link.ts"

const maxBytes = 64 * 1024
const patienceMs = 500

const answerOf = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ class: Schema.String, pid: Schema.Int }))
)

/** Hyprland stands still while a request is open, so it is written at once and never left hanging. */
const activeWindow = (folder: string): Promise<Window | undefined> =>
  new Promise((resolve) => {
    let answer = ""
    const socket = connect({ path: `${folder}/.socket.sock`, signal: AbortSignal.timeout(patienceMs) })
    socket.write("j/activewindow")
    socket
      .setEncoding("utf8")
      .on("data", (text) => (answer += text).length > maxBytes && socket.destroy())
      .on("error", () => {})
      .on("close", () => {
        const window = Option.getOrUndefined(answerOf(answer))
        resolve(window && { name: window.class, pid: window.pid })
      })
  })

export const open = (folder: string, hear: (window: Window) => void): Link.Opening =>
  Link.dial({ path: `${folder}/.socket2.sock` }, async (socket) => {
    const lines = new Lines.Splitter(maxBytes)
    const follow = async (last: string | undefined): Promise<void> => {
      for await (const chunk of socket)
        for (const line of lines.push(chunk)) {
          const name = line === Lines.tooLong ? undefined : /^activewindow>>([^,]+),/.exec(line)?.[1]
          if (name === undefined || name === last) continue
          last = name
          const active = await activeWindow(folder)
          hear(active?.name === name ? active : { name })
        }
    }
    const active = await activeWindow(folder)
    if (active) hear(active)
    follow(active?.name).catch(() => socket.destroy())
    return "Hyprland"
  })
