/** Rows from standard input, until it ends. */
import * as Effect from "effect/Effect"
import * as Finding from "../Finding.ts"
import { linesOf, pour, type Source } from "./Source.ts"

export const source = (): Source => ({
  name: "stdin",
  check: Effect.succeed([Finding.works("stdin", "is read until it ends")]),
  run: pour(linesOf(() => process.stdin)).pipe(
    // There is no other standard input to try again with.
    Effect.catch(({ message }) => Effect.logError(`stdin ended with an error: ${message}`))
  )
})
