/** The first rows of a usage log, and what can be asked of their columns. */
import type { Role } from "../Format.ts"
import { Calendar } from "./Dates.ts"
import type { Record } from "./Records.ts"
import * as Times from "./Times.ts"
import * as Vocabulary from "./Vocabulary.ts"

export type When = readonly [time: number, date?: number | undefined]

const isTime = (time = "", date?: string): boolean => Times.read(new Calendar(), time, date) !== undefined

export const hasTime = ({ cells }: Record): boolean =>
  cells.some((cell, at) => isTime(cell) || isTime(cell, cells[at - 1] ?? "") || isTime(cell, cells[at + 1] ?? ""))

export class Table {
  readonly names: ReadonlyArray<string>
  readonly rows: ReadonlyArray<Record>
  readonly all: ReadonlyArray<number>

  constructor(header: Record | undefined, records: ReadonlyArray<Record>) {
    const below = records.filter(({ line }) => line > (header?.line ?? 0))
    const timed = below.filter(hasTime)
    this.names = header?.cells ?? []
    this.rows = timed.length > 0 ? timed : below
    this.all = Array.from((header ?? this.rows[this.rows.length >> 1])?.cells.keys() ?? [])
  }

  values(column: number): Array<string> {
    return this.rows.map(({ cells }) => cells[column] ?? "").filter(Boolean)
  }

  mostly(column: number, test: (value: string) => boolean): boolean {
    const values = this.values(column)
    return values.filter(test).length * 2 > values.length
  }

  reads([time, date]: When): boolean {
    const read = this.rows.filter(({ cells }) => isTime(cells[time], date === undefined ? date : (cells[date] ?? "")))
    return read.length * 2 > this.rows.length
  }

  /** Whether a column keeps its value for many rows, as a user does. */
  isSteady(column: number): boolean {
    const values = this.values(column)
    return values.filter((value, at) => at > 0 && value !== values[at - 1]).length * 20 < values.length
  }

  mayBeUser(column: number): boolean {
    const hasFewValues = this.variety(column) * 5 <= this.values(column).length
    return hasFewValues && !this.mostly(column, (value) => /^\d+:\d\d/.test(value))
  }

  /** How many different values these columns have together. */
  variety(...columns: ReadonlyArray<number>): number {
    return new Set(this.rows.map(({ cells }) => columns.map((column) => cells[column]).join())).size
  }

  /** The columns with a known name for this role, best first, and then those with a name that hints at it. */
  named(role: Role): readonly [Array<number>, Array<number>] {
    const { names, part } = Vocabulary.headings[role]
    const folded = this.names.map(Vocabulary.foldBare)
    const filled = this.all.filter((column) => this.values(column).length > 0)
    return [
      names.flatMap((name) => filled.filter((column) => folded[column] === name)),
      filled.filter((column) => part.test(folded[column] ?? ""))
    ]
  }
}
