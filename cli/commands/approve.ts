import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Prompt from "effect/cli/Prompt"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import type { Approval } from "../../schema/Daemon.ts"
import * as Requests from "../../src/explain/Requests.ts"
import { printable } from "../../src/explain/Text.ts"
import { CommandError } from "../Failure.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as Capabilities from "../print/Capabilities.ts"

const parameters = {
  id: Argument.String("id").pipe(
    Argument.withDescription("One action (default: each that waits)"),
    Argument.withDefault(undefined)
  ),
  yes: Flags.optional(Flag.withAlias(Flag.Boolean("yes"), "y"), "Allow the one that is named, without asking"),
  deny: Flags.optional(Flag.Boolean("deny"), "Deny the one that is named, or all"),
  json: Flags.json,
  place: Flags.place
}

const choices = [
  { title: "Leave it waiting", value: undefined },
  { title: "Allow it once", value: true },
  { title: "Deny it", value: false }
]

const choose = (message: string): Effect.Effect<boolean | undefined, CommandError, Prompt.Environment> =>
  Effect.mapError(
    Prompt.run(Prompt.Select({ message, choices })),
    () => new CommandError({ message: "It is left waiting." })
  )

export const approve = Command.make(
  "approve",
  parameters,
  Effect.fnUntraced(function* ({ deny, id, json, place, yes }) {
    if (yes && (deny || id === undefined))
      return yield* new CommandError({
        message: deny
          ? "Say --yes or --deny, not both."
          : "--yes needs the id of one action. dipecs approve lists them."
      })
    const { operate } = yield* Lazy.folder
    const all = yield* operate(place, (operations) => operations.approvals())
    const chosen = all.filter(({ action_id }) => id === undefined || action_id === id)
    if (id !== undefined && chosen.length === 0)
      return yield* new CommandError({
        message: `Nothing waits as ${id}. It may have expired, or been answered already.`
      })
    if (chosen.length === 0 && !json) return yield* Console.log("Nothing waits for approval.")
    const canAsk = process.stdin.isTTY && !json
    const given = yes ? true : deny ? false : undefined

    const handle = Effect.fnUntraced(function* (approval: Approval) {
      if (!json || given === undefined)
        yield* Console.log(json ? printable(JSON.stringify(approval)) : `${Capabilities.ofApproval(approval)}\n`)
      const approved = given ?? (canAsk ? yield* choose(approval.action_id) : undefined)
      if (approved === undefined) return
      const answer = { params: { id: approval.action_id }, payload: { approved, asked_ms: approval.asked_ms } }
      const verdict = yield* operate(place, (operations) => operations.review(answer), {
        withoutDaemon: approved
          ? "Only a running dipecs can allow it, under its own settings. It waits until you start dipecs run."
          : undefined
      })
      yield* Console.log(json ? JSON.stringify(verdict) : Requests.ofVerdict({ ...verdict, failure: null }))
      if (verdict.failure) return yield* new CommandError({ message: Requests.ofVerdict(verdict) })
    })

    yield* Effect.forEach(chosen, handle)
    if (given === undefined && !canAsk && !json) yield* Console.log("Answer with dipecs approve ID --yes, or --deny.")
  })
).pipe(
  Command.withDescription("Show exactly what waits for approval, and allow or deny it once"),
  Command.withExamples([
    { command: "dipecs approve", description: "Go through all that wait" },
    { command: "dipecs approve caller:mcp-1767225600001 --yes", description: "Allow one from a script" }
  ])
)
