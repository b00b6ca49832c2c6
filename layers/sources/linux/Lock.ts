/** Whether the screen is locked or the machine asleep, from the screen saver and from logind. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { screen } from "../Envelope.ts"
import { Inlet, type Source } from "../Source.ts"
import * as Bus from "./Bus.ts"
import * as Link from "./Link.ts"
import * as Outlet from "./Outlet.ts"

interface Screen {
  readonly locked: boolean
  readonly asleep: boolean
}

type Tell = (change: Partial<Screen>) => void

const login = "org.freedesktop.login1"

/** The caller's session, or for a service the user's graphical one. */
const ownSession = [login, "/org/freedesktop/login1/session/auto", "org.freedesktop.DBus.Properties"] as const

/** GNOME, Cinnamon, MATE and Xfce each have freedesktop's interface under a name of their own. */
const isSaver = (name: unknown): name is string => typeof name === "string" && /^org\.\w+\.ScreenSaver$/.test(name)

const saver = (env: NodeJS.ProcessEnv, tell: Tell): Link.Opening =>
  Bus.open("session", env, async (bus) => {
    bus.hear(({ body = [], interface: name, member }) => {
      if (member === "ActiveChanged" && isSaver(name)) tell({ locked: body[0] === true })
    })
    await bus.match("member='ActiveChanged'")
    const names = [await bus.call(Bus.daemon, "ListNames")].flat().filter(isSaver)
    // Not waited for: a screen saver that hangs is no reason to stop listening.
    for (const name of names)
      void bus
        .call([name, `/${name.replaceAll(".", "/")}`, name], "GetActive")
        .then((locked) => Predicate.isBoolean(locked) && tell({ locked }))
    return names.length > 0 ? "the screen saver" : ""
  })

const logind = (env: NodeJS.ProcessEnv, tell: Tell): Link.Opening => {
  let hint = false
  return Bus.open("system", env, async (bus) => {
    // The signal may be about anybody's session. Not every locker sets the hint, so only a change of it counts.
    const look = async (): Promise<void> => {
      const locked = (await bus.call(ownSession, "Get", "ss", `${login}.Session`, "LockedHint")) === true
      if (locked !== hint) tell({ locked })
      hint = locked
    }
    bus.hear(({ body = [], member }) => {
      if (member === "PrepareForSleep") tell({ asleep: body[0] === true })
      else if (Predicate.hasProperty(body[1], "LockedHint")) void look()
    })
    await bus.match(Bus.sleepRule, `sender='${login}',member='PropertiesChanged',arg0='${login}.Session'`)
    await look()
    return (await bus.call(Bus.daemon, "NameHasOwner", "s", login)) ? "logind" : ""
  })
}

const isOn = ({ asleep, locked }: Screen): boolean => !locked && !asleep

/** Makes the function that turns what the two say, often twice over, into events. */
export const teller = (emit: Outlet.Emit): Tell => {
  let known: Screen | undefined
  return (change) => {
    const before = known ?? { locked: false, asleep: false }
    const now = { ...before, ...change }
    const states: Array<string> = []
    if (isOn(now) !== isOn(before)) states.push(isOn(now) ? "Interactive" : "NonInteractive")
    // The first word is always passed on, because the last run may have ended behind the lock.
    if (now.locked !== known?.locked) states.push(now.locked ? "KeyguardShown" : "KeyguardHidden")
    known = now
    emit((timestamp_ms) => states.map((state) => screen(timestamp_ms, state)))
  }
}

export const source = (env: NodeJS.ProcessEnv): Source => ({
  name: "linux:lock",
  check: Effect.forEach([saver, logind], (open) => Link.probe(open(env, () => {})), { concurrency: 2 }).pipe(
    Effect.map((peers) => [
      Link.finding(
        "screen lock",
        peers.filter(Boolean).join(" and "),
        "neither a screen saver nor logind is on a bus",
        `It needs logind or a screen saver on a bus. ${Bus.remedy}`
      )
    ])
  ),
  run: Effect.gen(function* () {
    const inlet = yield* Inlet
    const tell = teller(yield* Outlet.make)
    const areOpen: Array<boolean | undefined> = [undefined, undefined]
    const keep = (open: typeof saver, index: number): Effect.Effect<never> =>
      Link.keep(open(env, tell), (isOpen) => {
        areOpen[index] = isOpen
        if (isOpen) tell({ asleep: false })
        return inlet.waitFor(areOpen.every((each) => each === false) ? "the session bus or the system bus" : null)
      })
    yield* Effect.forEach([saver, logind], keep, { concurrency: 2 })
  })
})
