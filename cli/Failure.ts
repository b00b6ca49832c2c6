/** How a command fails: one line on stderr that names the cause, and status 1. */
import * as CliError from "effect/cli/CliError"
import * as CliOutput from "effect/cli/CliOutput"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import type * as PlatformError from "effect/PlatformError"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { getSystemErrorMap } from "node:util"

export class CommandError extends Schema.TaggedError<CommandError>()("CommandError", { message: Schema.String }) {}

/** Says `what` could not be done, and the system's words for why. */
export const cannot =
  (what: string) =>
  ({ message, reason: { cause } }: PlatformError.PlatformError): CommandError => {
    const why = Predicate.hasProperty(cause, "errno") ? getSystemErrorMap().get(Number(cause.errno))?.[1] : undefined
    return new CommandError({ message: `Cannot ${what}: ${why ?? message}` })
  }

const inOneLine = (complaint: string): string =>
  complaint
    .replace(/\s+Did you mean this\?\s+(.*)/s, (_, names) => `. Did you mean ${names.split(/\s+/).join(" or ")}?`)
    .replace(
      /^(Missing value for flag (\S+)\.) Expected: string$/,
      "$1 One that starts with a dash is written $2=VALUE"
    )
    .replace("Expected: Schema validation failed: ", "")
    .replace(/\s+/g, " ")

/** A wrong flag gets its one line too, in place of the whole help on stdout. */
export const layerPresenter: Layer.Layer<never> = CliOutput.layerPresenter({
  present: (event) =>
    event._tag === "InvalidInvocation"
      ? Console.error(
          `dipecs: ${inOneLine(event.errors[0]?.message ?? "")} (see ${event.commandPath.join(" ")} --help)`
        )
      : CliOutput.defaultPresenter.present(event)
})

export const say = ({ message }: { readonly message: string }): Effect.Effect<void> =>
  Effect.andThen(
    Console.error(`dipecs: ${message}`),
    Effect.sync(() => void (process.exitCode = 1))
  )

export const report = <R>(
  command: Effect.Effect<void, { readonly message: string }, R>
): Effect.Effect<void, CliError.CliError, R> =>
  Effect.catch(command, (error) => (CliError.isCliError(error) ? Effect.fail(error) : say(error)))
