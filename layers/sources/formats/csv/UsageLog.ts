/**
 * The `csv` format: a table of app usage, with one device for each user. It is read whole, because
 * only its last row may settle the order of its dates, and its rows may come in any order.
 */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isUtf8 } from "node:buffer"
import { localDevice } from "../../../../schema/Primitives.ts"
import { idOf } from "../../../AppNames.ts"
import { deviceOf, envelope, screen, type WireEvent, zoneOf } from "../../Envelope.ts"
import { type DateOrder, type Format, FormatError, type Options } from "../Format.ts"
import * as Whole from "../Whole.ts"
import * as Columns from "./Columns.ts"
import { Calendar, type Day } from "./Dates.ts"
import * as Records from "./Records.ts"
import * as Times from "./Times.ts"
import * as Vocabulary from "./Vocabulary.ts"

const maxBytes = 2 ** 30
const maxRows = 10_000_000
/** Of the heap, for a row, and for each different user, date and app. */
const heapBytes = { row: 120, name: 1000 }
/** More unreadable lines than this at the end are lost data, and are reported as such. */
const maxFooterLines = 20

/** What happened, and to which app. */
interface Deed {
  readonly kind: Vocabulary.Kind
  readonly app: string | undefined
}

interface Entry {
  readonly line: number
  ms: number
  readonly day: Day | undefined
  readonly offset: number | undefined
  readonly deed: Deed
}

const refuse = (message: string): FormatError => new FormatError({ message })
const tooLarge = (limit: string): FormatError => refuse(`a table can have ${limit}. Split it by user or by time.`)

const noApp = /^(?:-*|n\/?a|nan|null|none|#n\/a|\\n)$/i

const rawEvent = ({ app = "", kind }: Deed, timestamp_ms: number): WireEvent | null => {
  switch (kind) {
    case "Foreground":
    case "Background":
      return { AppTransition: { timestamp_ms, package_name: app, transition: kind } }
    case "Notification":
      return {
        NotificationPosted: {
          timestamp_ms,
          package_name: app,
          raw_title: "",
          raw_text: "",
          is_ongoing: false,
          has_picture: false
        }
      }
    case "Other":
      return null
    default:
      return screen(timestamp_ms, kind)
  }
}

/** Rows that ingress rejects for the same fault, so that it is counted and traced as in any recording. */
const faulty = {
  time: envelope(rawEvent({ kind: "Foreground", app: "app" }, NaN)),
  app: envelope(rawEvent({ kind: "Foreground", app: undefined }, 0)),
  user: envelope(null, { device: "" })
}

const cached = <Key, Value>(make: (key: Key) => Value): ((key: Key) => Value) => {
  const values = new Map<Key, Value>()
  return (key) => {
    const value = values.get(key) ?? make(key)
    values.set(key, value)
    return value
  }
}

class Log {
  readonly calendar = new Calendar()
  readonly users = new Map<string, Array<Entry>>()
  readonly faults = new Map<number, object>()
  readonly unknownKinds = new Set<string>()
  /** Lines without a time since the last that had one. */
  readonly footer: Array<number> = []
  rows = 0
  hasOpening = false
  #deeds = 0
  readonly #columns: Columns.Columns
  readonly #deed: (event: string) => (app: string) => Deed

  constructor(columns: Columns.Columns, { appId = idOf, openEvent }: Options) {
    this.#columns = columns
    this.#deed = cached((event) => {
      const known = event === "" || event === openEvent ? "Foreground" : Vocabulary.kind(event)
      return cached((padded) => {
        this.#deeds++
        const app = padded.replace(/[\s\p{Cc}]+/gu, " ").trim()
        const kind = Vocabulary.deviceKind(app) ?? Vocabulary.deviceKind(app + event) ?? known
        if (kind === undefined && this.unknownKinds.size < 10) this.unknownKinds.add(JSON.stringify(event.slice(0, 30)))
        return { kind: kind ?? "Other", app: noApp.test(app) ? undefined : (Vocabulary.shell(app) ?? appId(app)) }
      })
    })
  }

  get refusal(): FormatError | undefined {
    if (this.rows > maxRows) return tooLarge("10 million rows")
    const names = this.users.size + this.calendar.size + this.#deeds
    return this.rows * heapBytes.row + names * heapBytes.name > Whole.heapBytes ? Whole.pastHeap : undefined
  }

  add({ cells, line }: Records.Record): void {
    const { app, date, event, firstLine, header, maxCells, time, user } = this.#columns
    if (line < firstLine) return
    this.rows++
    const cell = (column: number | undefined): string => (column === undefined ? "" : (cells[column]?.trim() ?? ""))
    const when = Times.read(this.calendar, cell(time), date === undefined ? undefined : cell(date))
    if (when === undefined) {
      if (cells.join("").trim() !== "" && cell(app) !== header?.cells[app]) this.footer.push(line)
      return
    }
    this.rejectFooter()
    if (cells.findLastIndex(Boolean) >= maxCells) return void this.faults.set(line, faulty.app)
    const deed = this.#deed(cell(event))(cell(app))
    const name = user === undefined ? localDevice : cell(user)
    if (deed.app === undefined && /ground|Notification/.test(deed.kind)) return void this.faults.set(line, faulty.app)
    if (name === "") return void this.faults.set(line, faulty.user)
    this.hasOpening ||= deed.kind === "Foreground"
    if (!this.users.has(name)) this.users.set(name, [])
    this.users.get(name)?.push({ line, ms: when.ms, day: when.day, offset: when.offset, deed })
  }

  rejectFooter(): void {
    if (this.footer.length > 0) for (const line of this.footer.splice(0)) this.faults.set(line, faulty.time)
  }

  /** Gives each entry its full time, and puts each user's in order. */
  arrange(order: DateOrder): void {
    for (const [name, all] of this.users) {
      for (const entry of all) entry.ms += entry.day?.[order] ?? 0
      const entries = all.filter(({ line, ms }) => ms >= 0 || void this.faults.set(line, faulty.time))
      const trend = entries.reduce((sum, { ms }, at) => sum + Math.sign(ms - (entries[at - 1]?.ms ?? ms)), 0)
      // Rows of the same second are newest first too.
      if (trend < 0) entries.reverse()
      this.users.set(
        name,
        entries.sort((a, b) => a.ms - b.ms)
      )
    }
  }

  /** Ingress numbers rows as they come, so the faults go first, each at its own line with blank ones between. */
  *toRows(): Generator<unknown> {
    for (let line = 1, left = this.faults.size; left > 0; line++) {
      if (this.faults.has(line)) left--
      yield this.faults.get(line) ?? ""
    }
    const zone = cached(zoneOf)
    for (const [name, entries] of this.users) {
      const device = deviceOf(name)
      for (const { deed, ms, offset } of entries)
        yield envelope(rawEvent(deed, ms), { device, timezone: offset === undefined ? undefined : zone(offset) })
      this.users.delete(name)
    }
  }
}

const settleOrder = ({ calendar, users }: Log): Effect.Effect<DateOrder, FormatError> => {
  const orders = calendar.orders()
  const day = calendar.disputed(orders)
  if (day === undefined) return Effect.succeed(orders[0] ?? "ymd")
  const line = users
    .values()
    .flatMap((entries) => entries)
    .find((entry) => entry.day === day)?.line
  const flags = orders.map((order) => `--date-order ${order}`).join(" or ")
  return Effect.fail(refuse(`${line ? `line ${line}: its` : "a"} date can be read in more than one way. Say ${flags}.`))
}

const describe = (columns: Columns.Columns): string =>
  Columns.roles
    .flatMap((role) => {
      const at = columns[role]
      return at === undefined ? [] : [`${role} from ${JSON.stringify(columns.names[at] || at + 1)}`]
    })
    .join(", ")

const load = Effect.fnUntraced(function* <E, R>(stream: Stream.Stream<Uint8Array, E, R>, options: Options) {
  const bytes = yield* Whole.read(stream, (size) => (size > maxBytes ? tooLarge("1 GiB") : undefined))
  if (!isUtf8(bytes)) return yield* refuse('it is not UTF-8 text. Save it as "CSV UTF-8", or convert it with iconv.')
  const { delimiter, records } = yield* Records.sample(bytes)
  const columns = yield* Columns.find(records, options)
  const log = new Log(columns, options)
  yield* Records.forEach(bytes, delimiter, (record) => (log.add(record), log.refusal === undefined))
  if (log.refusal) return yield* log.refusal
  if (log.footer.length > maxFooterLines) log.rejectFooter()
  const unknown = [...log.unknownKinds].join(", ")
  if (!log.hasOpening && unknown)
    return yield* refuse(
      `none of its events (${unknown}) is known to open an app. Name the one that does with --open-event, or say --event-column none.`
    )
  const order = options.dateOrder ?? (yield* settleOrder(log))
  log.arrange(order)
  if (!log.users.values().some((entries) => entries.length > 0))
    return yield* refuse(`no row has an app and a valid time${options.dateOrder ? ` with --date-order ${order}` : ""}.`)
  for (const user of log.users.keys()) options.onUser?.(deviceOf(user), user)
  options.onNote?.(`Columns: ${describe(columns)}`)
  if (unknown) options.onNote?.(`Events of no known kind, left out: ${unknown}`)
  if (log.footer.length > 0) options.onNote?.(`Taken for a footer: from line ${log.footer[0]} on`)
  return Stream.fromIteratorSucceed(log.toRows(), 512)
})

export const read: Format = (bytes, options) => Stream.unwrap(load(bytes, options))
