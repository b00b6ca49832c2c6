/**
 * Notifications, overheard on the session bus. Portals are not listened to, because they pass each
 * one on by one of the two calls here, and only then name its app.
 */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { AppId } from "../../../schema/Primitives.ts"
import type { NotificationCategory } from "../../../schema/Vocabulary.ts"
import { Desktop } from "../../host/Desktop.ts"
import { Recent } from "../../host/Recent.ts"
import { handled } from "../Envelope.ts"
import { Inlet, type Source } from "../Source.ts"
import * as Bus from "./Bus.ts"
import * as Link from "./Link.ts"
import * as Outlet from "./Outlet.ts"

const service = "org.freedesktop.Notifications"

const rules = [
  `type='method_call',interface='${service}',member='Notify'`,
  "type='method_call',interface='org.gtk.Notifications',member='AddNotification'",
  `type='method_return',sender='${service}'`,
  `type='signal',interface='${service}'`,
  `type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='${service}'`
]

/** The first that matches a freedesktop category is ours. */
const categories: ReadonlyArray<readonly [RegExp, typeof NotificationCategory.Type]> = [
  [/\.(?:error|bounced)$/, "err"],
  [/^call\.unanswered/, "missed_call"],
  [/^call\b/, "call"],
  [/^email\b/, "email"],
  [/^im\b/, "msg"],
  [/^presence\b/, "social"],
  [/^transfer$/, "progress"],
  [/^transfer\b/, "status"],
  [/^(?:device|network|os)\b/, "sys"],
  [/^alarm\b/, "alarm"],
  [/^x-gnome\.music/, "transport"]
]

const ongoingHints = ["value", "synchronous", "x-canonical-private-synchronous"]
const pictureHints = ["image-data", "image_data", "image-path", "image_path", "icon_data"]
const closedByUser = 2
const maxChars = 4096
const maxRemembered = 256

const textOf = (value: unknown): string => (typeof value === "string" ? value.slice(0, maxChars) : "")
const hintsOf = (value: unknown): Record<string, unknown> => (Predicate.isObject(value) ? value : {})

/** Makes the function that takes each message that the rules name. `server` is who shows notifications now. */
export const listener = (
  desktop: Desktop["Service"],
  emit: Outlet.Emit,
  server: unknown
): ((message: Bus.Message) => void) => {
  // Apart, so that a progress bar cannot crowd out a message.
  const allows = { fresh: Outlet.allowance(30, 1000), ongoing: Outlet.allowance(3, 10_000) }
  /** Whose a notification is: by its call until that is answered, and then by the id in the answer. */
  const senders = new Recent<unknown, AppId>(maxRemembered)

  const take = (key: unknown): AppId | undefined => {
    const app = senders.get(key)
    senders.delete(key)
    return app
  }

  const post = (
    name: unknown,
    title: unknown,
    body: unknown,
    hints: Record<string, unknown>,
    replaces: boolean
  ): AppId | undefined => {
    const category = categories.find(([pattern]) => pattern.test(textOf(hints.category)))?.[1]
    const is_ongoing = replaces || category === "progress" || ongoingHints.some((hint) => hint in hints)
    if (!allows[is_ongoing ? "ongoing" : "fresh"]()) return undefined
    const package_name = desktop.sender(textOf(name), textOf(hints["desktop-entry"]))
    const has_picture = pictureHints.some((hint) => hint in hints)
    const [raw_title, raw_text] = [textOf(title), textOf(body).replace(/<\/?(?:[abiu]|img)\b[^<>]*>/g, "")]
    emit((timestamp_ms) => [
      { NotificationPosted: { timestamp_ms, package_name, category, raw_title, raw_text, is_ongoing, has_picture } }
    ])
    return package_name
  }

  const interact = (package_name: AppId | undefined, action: string): void =>
    emit((timestamp_ms) => (package_name ? [handled(timestamp_ms, package_name, action)] : []))

  return ({ body = [], destination, member, replySerial, sender, serial }) => {
    if (member === "Notify") {
      const hints = hintsOf(body[6])
      // GNOME's server passes each call on to the shell, over the same bus.
      if (sender === server || "x-shell-sender" in hints) return
      const app = post(body[0], body[3], body[4], hints, Boolean(body[1]))
      if (app) senders.set(`${sender} ${serial}`, app)
    } else if (member === "AddNotification") {
      const fields = hintsOf(body[2])
      post(body[0], fields.title, fields.body, fields, false)
    } else if (member === "NameOwnerChanged") server = body[2]
    else if (member === "ActionInvoked") interact(take(body[0]), "Tapped")
    else if (member === "NotificationClosed") {
      const app = take(body[0])
      if (body[1] === closedByUser) interact(app, "Dismissed")
    } else if (replySerial !== undefined) {
      const app = take(`${destination} ${replySerial}`)
      if (app) senders.set(body[0], app)
    }
  }
}

const open = (env: NodeJS.ProcessEnv, listen: (server: unknown) => (message: Bus.Message) => void): Link.Opening =>
  Bus.open("session", env, async (bus) => {
    bus.hear(listen(await bus.call(Bus.daemon, "GetNameOwner", "s", service)))
    await bus.monitor(rules)
    return "the session bus"
  })

export const source = (env: NodeJS.ProcessEnv): Source => ({
  name: "linux:notifications",
  check: Effect.map(Link.probe(open(env, () => () => {})), (peer) => [
    Link.finding("notifications", peer, "there is no session bus that may be monitored", Bus.remedy)
  ]),
  run: Effect.gen(function* () {
    const [inlet, desktop, emit] = [yield* Inlet, yield* Desktop, yield* Outlet.make]
    return yield* Link.keep(
      open(env, (server) => listener(desktop, emit, server)),
      (isOpen) => inlet.waitFor(isOpen ? null : "the session bus")
    )
  })
})
