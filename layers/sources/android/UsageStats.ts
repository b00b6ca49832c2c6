/** Reads the events of `dumpsys usagestats`. Each user has a list, so the order is known only at the end. */
import { handled, type WireEvent } from "../Envelope.ts"
import { app, Changes } from "./Changes.ts"
import * as LocalTimes from "./LocalTimes.ts"

interface Usage {
  readonly atMs: number
  readonly type: string
  readonly name: string
  readonly activity: string | undefined
}

type Meaning = (phone: Changes, usage: Usage, serviceStarts: ReadonlyMap<string, number>) => WireEvent | null

/** The dump has no flags. A notification this soon after a foreground service began is taken for that service's. */
const serviceMs = 1000
const serviceStart = "FOREGROUND_SERVICE_START"

const resumed: Meaning = (phone, { activity, atMs, name }) => phone.foreground(atMs, name, activity)

const meanings = new Map(
  Object.entries<Meaning>({
    ACTIVITY_RESUMED: resumed,
    MOVE_TO_FOREGROUND: resumed,
    SCREEN_INTERACTIVE: (phone, { atMs }) => phone.screen(atMs, true),
    SCREEN_NON_INTERACTIVE: (phone, { atMs }) => phone.screen(atMs, false),
    DEVICE_SHUTDOWN: (phone, { atMs }) => phone.screen(atMs, false),
    KEYGUARD_SHOWN: (phone, { atMs }) => phone.lock(atMs, true),
    KEYGUARD_HIDDEN: (phone, { atMs }) => phone.lock(atMs, false),
    NOTIFICATION_SEEN: (_, { atMs, name }) => handled(atMs, name, "Seen"),
    NOTIFICATION_INTERRUPTION: (phone, { atMs, name }, starts) =>
      phone.posted(atMs, name, { key: name, is_ongoing: atMs - (starts.get(name) ?? -Infinity) <= serviceMs }),
    [serviceStart]: () => null
  })
)

const form = new RegExp(String.raw`^time=(?:"([^"]*)"|(\d{1,14})) type=(\w+) package=${app}(?: class=(\S+))?(?: |$)`)

/** A newline in an id that an app chose leaves its line without the flags that end it. */
const isUnfinished = (text: string): boolean => {
  const [id, flags] = [text.search(/ (?:channel|shortcut|locus)Id=/), text.lastIndexOf(" flags=")]
  return id !== -1 && (flags < id || !/^ flags=0x\w+(?: \w+=\S*)*$/.test(text.slice(flags)))
}

/** Android's limit on a channel's id. */
const maxIdLength = 1000

export class Dump {
  readonly #usages: Array<Usage> = []
  /** The newest time of each user's lists, because dumps that were joined overlap. */
  readonly #newest = new Map<string, number>()
  readonly #zone: string
  #list: { readonly user: string; readonly afterMs: number; readonly instant: (text: string) => number }
  #isInList = true
  #maybeId = 0

  /** `zone` is that of local times. */
  constructor(zone: string) {
    this.#zone = zone
    this.#list = { user: "", afterMs: -1, instant: LocalTimes.reader(zone) }
  }

  /** Says whether the line is one that only such a dump has. */
  add(line: string): boolean {
    const text = line.trim()
    if (this.#maybeId > 0) {
      this.#maybeId -= text.length + 1
      return false
    }
    const found = form.exec(text)
    if (!found) return this.#heading(text)
    if (isUnfinished(text)) this.#maybeId = maxIdLength
    const [, local = "", epoch, type = "", name = "", activity] = found
    if (!this.#isInList || !meanings.has(type)) return true
    const { afterMs, instant, user } = this.#list
    const atMs = epoch ? Number(epoch) : instant(local)
    if (atMs > afterMs) {
      this.#usages.push({ atMs, type, name, activity })
      this.#newest.set(user, atMs)
    }
    return !Number.isNaN(atMs)
  }

  #heading(text: string): boolean {
    const [user] = /^user=\d+/.exec(text) ?? []
    if (user) this.#list = { user, afterMs: this.#newest.get(user) ?? -1, instant: LocalTimes.reader(this.#zone) }
    const isList = text.startsWith("Last 24 hour events")
    if (isList || text.startsWith("In-memory ")) this.#isInList = isList
    return isList
  }

  /** Oldest first, of the times between two. */
  events(afterMs: number = -1, beforeMs: number = Infinity): Array<WireEvent> {
    const [phone, serviceStarts] = [new Changes(), new Map<string, number>()]
    return this.#usages
      .toSorted((a, b) => a.atMs - b.atMs)
      .flatMap((usage) => {
        if (usage.type === serviceStart) serviceStarts.set(usage.name, usage.atMs)
        const event = meanings.get(usage.type)?.(phone, usage, serviceStarts)
        return event && usage.atMs > afterMs && usage.atMs < beforeMs ? [event] : []
      })
  }
}
