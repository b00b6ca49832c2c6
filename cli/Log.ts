/** Logs go to stderr, one plain line each. */
import * as Cause from "effect/Cause"
import type * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { moment } from "./print/Text.ts"

export const layer: Layer.Layer<never> = Logger.layer([
  Logger.make(({ cause, date, logLevel, message }) => {
    const words = [message, cause.reasons.length > 0 ? Cause.pretty(cause) : []].flat().join(" ")
    process.stderr.write(`${moment(date.getTime())} ${logLevel.toUpperCase()} ${words}\n`)
  })
])
