/** Finds a table's header and the role of its columns: by the user's word, else by name, else by what is in them. */
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { fold } from "../../../AppNames.ts"
import { FormatError, type Options, type Role } from "../Format.ts"
import type { Record } from "./Records.ts"
import { hasTime, Table, type When } from "./Table.ts"
import * as Times from "./Times.ts"
import * as Vocabulary from "./Vocabulary.ts"

/** Indexes into a record's cells. */
export interface Columns {
  readonly header: Record | undefined
  /** The header's cells, if it was known by them. One that was only guessed may be a row, so it is never quoted. */
  readonly names: ReadonlyArray<string>
  readonly firstLine: number
  /** A row with more cells has a delimiter in its free text, and some of that text in a column that is read. */
  readonly maxCells: number
  readonly app: number
  readonly time: number
  readonly date: number | undefined
  readonly user: number | undefined
  readonly event: number | undefined
}

type Found<A> = Effect.fn.Return<A, FormatError>

export const roles: ReadonlyArray<Role> = Struct.keys(Vocabulary.headings)

const sole = <A>(items: ReadonlyArray<A>): A | undefined => (items.length === 1 ? items[0] : undefined)

const unclear = (role: Role, more = ""): FormatError =>
  new FormatError({
    message: `it is not clear which column holds the ${role}. Give its name or number with --${role}-column${more}.`
  })

const findHeader = (records: ReadonlyArray<Record>, options: Options): { header?: Record; isNamed: boolean } => {
  const given = Object.values(options.columns ?? {}).flatMap((name) => (/^\d*$/.test(name ?? "") ? [] : [name ?? ""]))
  const known = new Set([
    ...roles.flatMap((role) => Vocabulary.headings[role].names),
    ...given.map(Vocabulary.foldBare)
  ])
  const fits = records.map((record) => {
    const fit = record.cells.filter((cell) => known.has(Vocabulary.foldBare(cell))).length
    return fit > 1 && !hasTime(record) ? fit : 0
  })
  const best = Math.max(1, ...fits)
  if (best > 1) return { header: records[fits.indexOf(best)], isNamed: true }
  // Else it is the record above the data, unless that is a title, which has fewer cells.
  const width = records[records.length >> 1]?.cells.length ?? 0
  const header = records[records.findIndex((record) => record.cells.length >= width && hasTime(record)) - 1]
  return {
    header: header && header.cells.filter(Boolean).length > Math.max(1, width - 2) ? header : undefined,
    isNamed: false
  }
}

/** The column that the user gave: null for `none`, and undefined if they did not say. */
const chosen = Effect.fnUntraced(function* (
  table: Table,
  names: ReadonlyArray<string>,
  role: Role,
  name?: string
): Found<number | null | undefined> {
  if (name === undefined) return undefined
  const column =
    table.all.find((at) => table.names[at] === name) ??
    table.all.find((at) => (/^\d+$/.test(name) ? at + 1 === Number(name) : fold(table.names[at] ?? "") === fold(name)))
  if (column !== undefined) return column
  if (name === "none") return null
  const list = names.length > 0 ? `: ${names.join(", ").replace(/\s+/g, " ").slice(0, 300)}` : ""
  return yield* new FormatError({
    message: `--${role}-column ${name} is none of its ${table.all.length} columns${list}.`
  })
})

const findTime = Effect.fnUntraced(function* (table: Table, time?: number | null, date?: number | null): Found<When> {
  const ways = (times: ReadonlyArray<number>, dates: (time: number) => ReadonlyArray<number>): Array<When> =>
    times.flatMap((at): Array<When> => {
      if (date !== undefined) return at === date ? [] : [[at, date ?? undefined]]
      return [[at], ...dates(at).flatMap((other): Array<When> => (other === at ? [] : [[at, other]]))]
    })
  const dates = table.named("date").flat()
  const times = time == null ? [...table.named("time").flat(), ...dates] : [time]
  const byName = ways(times, (at) => [...dates, at - 1, at + 1]).find((way) => table.reads(way))
  const byContent = (): Array<When> => ways(table.all, (at) => [at - 1, at + 1]).filter((way) => table.reads(way))
  const [first] = times
  const cellOf = ({ cells }: Record): string => cells[first ?? -1] ?? ""
  const lossy = table.rows.find((row) => Times.isScientific(cellOf(row)))
  const found = byName ?? (time == null && !lossy ? sole(byContent()) : undefined)
  if (found) return found
  const row = lossy ?? table.rows[0]
  if (first === undefined || row === undefined) return yield* unclear("time")
  const why = lossy
    ? "has lost its last digits to a spreadsheet. Export the log again with that column as text, or name another with --time-column"
    : "is not a date with a time of day. Name the columns that hold them with --time-column and --date-column"
  return yield* new FormatError({ message: `line ${row.line}: column ${first + 1} ${why}.` })
})

const hasLetters = (value: string): boolean => /\p{L}/u.test(value) && !/^\d+:\d\d/.test(value)
const isPackage = (value: string): boolean => /^[a-z]\w*(?:\.\w+)+$/i.test(value)

/** "Type" and "state" may as well be an app's category, so a column that does not say "event" must prove itself. */
const guessEvent = (table: Table, free: ReadonlyArray<number>, openEvent?: string): number | undefined => {
  const isOpening = (value: string): boolean => value === openEvent || Vocabulary.kind(value) === "Foreground"
  const isKind = (value: string): boolean => value === openEvent || Vocabulary.kind(value) !== undefined
  const isEvents = (at: number): boolean =>
    (table.mostly(at, isKind) && table.values(at).some(isOpening)) ||
    table.values(at).some((value) => value === openEvent || (/[ _]/.test(value) && isOpening(value)))
  const saysSo = (at: number): boolean =>
    /event|interaction/i.test(table.names[at] ?? "") && (table.variety(at) > 1 || table.mostly(at, isKind))
  const named = table.named("event").flat()
  return (
    named.find((at) => free.includes(at) && (saysSo(at) || isEvents(at))) ??
    sole(free.filter((at) => table.mostly(at, hasLetters) && isEvents(at)))
  )
}

/** These names are given to a user, but also to a row, a process, an app's account or the app itself. */
const isVague = (table: Table, column: number): boolean => /^(?:(?:p|u|uu)?id|name)$/i.test(table.names[column] ?? "")

const guessApp = (table: Table, free: ReadonlyArray<number>): number | undefined => {
  const [known, hinted] = table.named("app")
  const users = table
    .named("user")
    .flat()
    .filter((at) => !isVague(table, at))
  const texts = free.filter((at) => !users.includes(at) && table.mostly(at, hasLetters))
  return (
    known.find((at) => free.includes(at)) ??
    sole(hinted.filter((at) => free.includes(at))) ??
    sole(texts.filter((at) => table.mostly(at, isPackage))) ??
    sole(texts) ??
    sole(texts.filter((at) => !table.isSteady(at)))
  )
}

const guessUser = (table: Table, free: ReadonlyArray<number>, app: number): number | undefined => {
  if (table.names.length === 0) return sole(free.filter((at) => table.isSteady(at) && table.mayBeUser(at)))
  const isOfApp = (at: number): boolean => isVague(table, at) && table.variety(at, app) < 1.5 * table.variety(at)
  return table
    .named("user")
    .flat()
    .find((at) => free.includes(at) && !isOfApp(at))
}

export const find = Effect.fnUntraced(function* (records: ReadonlyArray<Record>, options: Options): Found<Columns> {
  const { header, isNamed } = findHeader(records, options)
  const table = new Table(header, records)
  const [firstRow] = table.rows
  if (firstRow === undefined || table.all.length < 2)
    return yield* new FormatError({
      message: "it has no rows with an app and a time. For other recordings, see --format."
    })
  const names = isNamed ? table.names : []
  const given: { [role in Role]?: number | null | undefined } = {}
  for (const role of roles) given[role] = yield* chosen(table, names, role, options.columns?.[role])

  const [time, date] = yield* findTime(table, given.time, given.date)
  const taken = new Set([time, date, ...Object.values(given)])
  const free = (): Array<number> => table.all.filter((column) => !taken.has(column))
  const settle = (role: Role, guess: () => number | undefined): number | undefined => {
    const column = given[role] === undefined ? guess() : (given[role] ?? undefined)
    taken.add(column)
    return column
  }
  const [namedApp] = table.named("app")[0]
  const event = settle("event", () =>
    guessEvent(
      table,
      free().filter((at) => at !== namedApp),
      options.openEvent
    )
  )
  const app = settle("app", () => guessApp(table, free()))
  if (app === undefined) return yield* unclear("app")
  const user = settle("user", () => guessUser(table, free(), app))
  // Several users read as one would be scored without a word, and wrongly.
  const isUserOpen = !isNamed && user === undefined && given.user === undefined && given.app === undefined
  if (isUserOpen && free().some((at) => table.mayBeUser(at)))
    return yield* unclear("user", ", or say --user-column none")

  // Text before the time that spills over breaks the time, and text after all that is read moves nothing.
  const maySpill = free().some((at) => at > time && at < Math.max(app, user ?? 0, event ?? 0))
  const [firstLine, maxCells] = [header ? header.line + 1 : firstRow.line, maySpill ? table.all.length : Infinity]
  return { header, names, firstLine, maxCells, app, time, date, user, event }
})
