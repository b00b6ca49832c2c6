/** A fixed command. A value goes into one argument, and no shell sees it. */
import * as Effect from "effect/Effect"
import { once } from "node:events"
import { setTimeout } from "node:timers/promises"
import * as Aci from "../../../schema/Aci.ts"
import { type Command, usedIn } from "../../../schema/AciConfig.ts"
import * as Programs from "../controller/Programs.ts"
import { unsent } from "../Responses.ts"
import { type Bridge, fill, type Show } from "./Bridge.ts"

/** What a command left running may hold its pipes open. */
const drainMs = 200

export const show: Show<Command> = ({ args, command }, values) => [command, ...args.map((arg) => fill(arg, values))]

export const run: Bridge<Command> = Effect.fnUntraced(
  function* (declared, values) {
    const args = declared.args.map((arg) => fill(arg, values))
    const [dashed] = declared.args
      .filter((arg, index) => !arg.startsWith("-") && args[index]?.startsWith("-"))
      .flatMap((arg) => usedIn(arg, declared).filter((name) => !declared.params[name]?.allow_dash))
    if (dashed) return Aci.error("bad_params", `params.${dashed}: With a leading dash it would be read as an option.`)

    const child = yield* Programs.start({ ...declared, args })
    child.stdin.end()
    const outputs = [child.stdout, child.stderr].map(Programs.collect)
    const exited = once(child, "exit").then(() => setTimeout(drainMs, undefined, { ref: false }))
    yield* Effect.promise(() => Promise.race([once(child, "close"), exited]))

    const [stdout, stderr] = outputs.map((output) => output().toString("utf8", 0, Programs.maxOutputBytes))
    const result = { stdout, stderr, truncated: outputs.some((output) => output().length > Programs.maxOutputBytes) }
    const status = child.exitCode ?? child.signalCode
    return status === 0
      ? Aci.ok(result)
      : Aci.error("handler_failed", `${declared.command} ended with ${status}`, { status, ...result })
  },
  Effect.scoped,
  Effect.catch((why) => Effect.succeed(unsent(why)))
)
