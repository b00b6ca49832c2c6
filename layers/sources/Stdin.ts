/** Rows from standard input, until it ends. */
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Effect from "effect/Effect"
import * as Finding from "../Finding.ts"
import { failure, pour, type Source } from "./Source.ts"

export const source = (): Source => ({
  name: "stdin",
  check: Effect.succeed([Finding.works("stdin", "is read until it ends")]),
  run: pour(NodeStream.fromReadable({ evaluate: () => process.stdin, onError: failure })).pipe(
    // There is no other standard input to try again with.
    Effect.catch(({ message }) => Effect.logError(`stdin ended with an error: ${message}`))
  )
})
