/** The recording that `replay`, `evaluate` and `learn` read: the flags that say how, and its rows. */
import * as Flag from "effect/cli/Flag"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { dateOrders, type Options } from "../layers/sources/formats/Format.ts"
import * as Formats from "../layers/sources/formats/Formats.ts"
import type { Totals } from "../schema/Trace.ts"
import * as Words from "../src/explain/Words.ts"
import * as Pipeline from "../src/Pipeline.ts"
import { Trace, type TraceError } from "../src/Trace.ts"
import { CommandError } from "./Failure.ts"
import type { Input } from "./Files.ts"
import { optional } from "./Flags.ts"
import * as Progress from "./print/Progress.ts"
import type { Tally } from "./print/Tally.ts"

const column = (role: string, holds: string): Flag.Flag<string | undefined> =>
  optional(Flag.String(`${role}-column`).pipe(Flag.withMetavar("NAME|NUMBER")), `csv: the column with ${holds}`)

const tableFlags = {
  columns: {
    app: column("app", "the app's id or name"),
    time: column("time", "the time, or the time of day"),
    date: column("date", "the date, if it stands apart"),
    user: column("user", "the user, or none"),
    event: column("event", "the kind of event, or none")
  },
  dateOrder: optional(Flag.Literals("date-order", dateOrders), "csv: how to read a date such as 01/02/03"),
  openEvent: optional(
    Flag.String("open-event").pipe(Flag.withMetavar("KIND")),
    "csv: the kind of event that opens an app"
  ),
  year: optional(
    Flag.withSchema(Flag.Int("year"), Schema.Int.check(Schema.isBetween({ minimum: 1970, maximum: 9998 }))),
    "logcat: the year of the first line, if the dates have none (default: the latest that fits)"
  )
}

export const flags = (
  byDefault: string
): typeof tableFlags & { readonly format: Flag.Flag<Formats.Name | undefined> } => ({
  format: optional(Flag.Literals("format", Formats.names), `The recording's format (default: ${byDefault})`),
  ...tableFlags
})

/** With no format, it is told by the content. */
export type How = Options & { readonly format: Formats.Name | undefined }

export const rows = (input: Input, { format, ...options }: How): Stream.Stream<unknown, CommandError> =>
  (format ? Formats.named(format) : Formats.detected)(Progress.track(input), {
    ...options,
    size: Number(input.info?.size ?? 0)
  }).pipe(
    Stream.mapError((error) =>
      error._tag === "FormatError"
        ? new CommandError({ message: `Cannot read ${input.name}: ${error.message}` })
        : error
    )
  )

export const unreadable = (name: string, tally: Tally): CommandError => {
  const [fault] = tally.faults.values()
  const others = Formats.names.filter((format) => format !== "jsonl")
  const first = fault ? ` (line ${fault.first.line}: ${Words.what(fault.first)})` : ""
  return new CommandError({
    message: `${name} is not JSON Lines of collector rows in UTF-8: no line could be read${first}. For another kind of recording, give --format, one of ${others.join(", ")}; a trace must come from traces --json.`
  })
}

/** Counts the records in `tally` and hands them to `trace`. Returns what that makes of the totals, and fails if no line could be read. */
export const replay = Effect.fnUntraced(function* <A extends Totals>(
  input: Input,
  rows: Stream.Stream<unknown, CommandError>,
  tally: Tally,
  trace: { readonly write: Trace["Service"]["write"]; readonly end: (totals: Totals) => Effect.Effect<A, TraceError> }
) {
  const ended = yield* Deferred.make<A>()
  yield* Effect.provideService(Stream.runDrain(Pipeline.replay(rows)), Trace, {
    write: (records) =>
      Effect.andThen(
        Effect.sync(() => tally.add(records)),
        trace.write(records)
      ),
    end: (totals) => Effect.flatMap(trace.end(totals), (result) => Effect.asVoid(Deferred.succeed(ended, result)))
  })
  const result = yield* Deferred.await(ended)
  const isUnreadable = result.lines_total > 0 && result.lines_rejected === result.lines_total
  return isUnreadable ? yield* unreadable(input.name, tally) : result
})
