/** What a format of recording is: a way from bytes to the rows that `Pipeline.replay` takes. */
import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"

/** The recording cannot be read at all. The message reads on from "Cannot read FILE:", and says what to do. */
export class FormatError extends Schema.TaggedError<FormatError>()("FormatError", { message: Schema.String }) {}

export const dateOrders = ["dmy", "mdy", "ymd"] as const
export type DateOrder = (typeof dateOrders)[number]

/** What a column of a table can hold. */
export type Role = "app" | "time" | "date" | "user" | "event"

export interface Options {
  /** In bytes, if it is known beforehand. */
  readonly size?: number
  /** Each by its name or its number from 1, or `none`. */
  readonly columns?: { readonly [role in Role]?: string | undefined }
  readonly dateOrder?: DateOrder | undefined
  /** A value of the event column that says that an app was opened. */
  readonly openEvent?: string | undefined
  /** The zone of a phone's local times. */
  readonly timezone?: string | undefined
  /** Of the first line of a log whose dates have none. */
  readonly year?: number | undefined
  /** The id of an app that the recording knows by name, in place of `AppNames.idOf`. */
  readonly appId?: ((name: string) => string) | undefined
  /** Hears which device each user or host became, before its rows. */
  readonly onUser?: ((device: string, name: string) => void) | undefined
  /** Hears, in words for a person, what the format made of the file. */
  readonly onNote?: ((note: string) => void) | undefined
}

export type Format = <E, R>(
  bytes: Stream.Stream<Uint8Array, E, R>,
  options: Options
) => Stream.Stream<unknown, E | FormatError, R>
