/** Which app has the focus, from whichever display this session has. */
import * as Effect from "effect/Effect"
import { join } from "node:path"
import type { AppId } from "../../../../schema/Primitives.ts"
import { Desktop, type Window } from "../../../host/Desktop.ts"
import * as Proc from "../../../host/Proc.ts"
import { foreground } from "../../Envelope.ts"
import { Inlet, type Source } from "../../Source.ts"
import * as Link from "../Link.ts"
import * as Outlet from "../Outlet.ts"
import * as Hyprland from "./Hyprland.ts"
import * as I3 from "./I3.ts"
import * as X11 from "./X11.ts"

/** There, DISPLAY leads to XWayland, which misses native windows. */
const isWayland = (env: NodeJS.ProcessEnv): boolean =>
  env.XDG_SESSION_TYPE === "wayland" || (env.XDG_SESSION_TYPE !== "x11" && Boolean(env.WAYLAND_DISPLAY))

const found = ({ XDG_RUNTIME_DIR }: NodeJS.ProcessEnv, folder: string, pattern: RegExp): Array<string> =>
  XDG_RUNTIME_DIR
    ? Proc.names(join(XDG_RUNTIME_DIR, folder)).flatMap((name) =>
        pattern.test(name) ? [join(XDG_RUNTIME_DIR, folder, name)] : []
      )
    : []

const swaySockets = (env: NodeJS.ProcessEnv): Array<string> => found(env, "", /^sway-ipc\..*\.sock$/)
const hyprlandFolders = (env: NodeJS.ProcessEnv): Array<string> => found(env, "hypr", /^/)

/** Whether this session tells no other program which window has the focus. */
export const hidesFocus = (env: NodeJS.ProcessEnv): boolean => {
  if (process.platform !== "linux") return true
  if (!isWayland(env) || env.SWAYSOCK || env.HYPRLAND_INSTANCE_SIGNATURE) return false
  return env.XDG_CURRENT_DESKTOP
    ? !/sway|hyprland/i.test(env.XDG_CURRENT_DESKTOP)
    : swaySockets(env).length + hyprlandFolders(env).length === 0
}

/** A restarted compositor has a new socket, and a service may have no variables, so the rest are looked for. */
const open = (env: NodeJS.ProcessEnv, hear: (window: Window) => void): Link.Opening =>
  Effect.suspend(() => {
    const { DISPLAY, HYPRLAND_INSTANCE_SIGNATURE: hyprland, I3SOCK, SWAYSOCK, XDG_RUNTIME_DIR = "" } = env
    return Link.first([
      ...(hyprland ? [Hyprland.open(join(XDG_RUNTIME_DIR, "hypr", hyprland), hear)] : []),
      ...(SWAYSOCK ? [I3.open("sway", SWAYSOCK, hear)] : []),
      ...(DISPLAY && !isWayland(env) ? [X11.open(DISPLAY, hear)] : []),
      ...(I3SOCK ? [I3.open("i3", I3SOCK, hear)] : []),
      ...hyprlandFolders(env).map((folder) => Hyprland.open(folder, hear)),
      ...swaySockets(env).map((path) => I3.open("sway", path, hear)),
      ...found(env, "i3", /^ipc-socket\./).map((path) => I3.open("i3", path, hear))
    ])
  })

const absenceOf = (env: NodeJS.ProcessEnv): [detail: string, remedy: string] => {
  if (hidesFocus(env)) return ["this desktop does not tell which window has the focus", "Install ActivityWatch."]
  return env.DISPLAY && !isWayland(env)
    ? [
        `the display ${env.DISPLAY} does not answer, or does not name its active window`,
        "Check DISPLAY and XAUTHORITY, and that the window manager follows EWMH."
      ]
    : ["no X11, sway, i3 or Hyprland session was found", "Start dipecs from within a desktop session."]
}

export const source = (env: NodeJS.ProcessEnv): Source => ({
  name: "linux:focus",
  check: Effect.map(Link.probe(open(env, () => {})), (peer) => [Link.finding("focus", peer, ...absenceOf(env))]),
  run: Effect.gen(function* () {
    const [inlet, desktop, emit] = [yield* Inlet, yield* Desktop, yield* Outlet.make]
    let last: AppId | undefined
    const hear = (window: Window): void => {
      const app = window.name === "" ? last : desktop.focused(window)
      if (app === undefined || app === last) return
      last = app
      emit((timestamp_ms) => [foreground(timestamp_ms, app)])
    }
    return yield* Link.keep(open(env, hear), (isOpen) => inlet.waitFor(isOpen ? null : "a display"))
  })
})
