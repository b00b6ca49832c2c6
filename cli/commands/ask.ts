import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { CommandError } from "../Failure.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as Capabilities from "../print/Capabilities.ts"
import { printable } from "../print/Text.ts"
import * as Settings from "../Settings.ts"

const words = Argument.String("request").pipe(
  Argument.withDescription("What you want, in your own words"),
  Argument.atLeast(1)
)

export const ask = Command.make(
  "ask",
  { words, place: Flags.place },
  Effect.fnUntraced(function* (flags) {
    const { cloud_llm, policy } = yield* Settings.of(flags.place.config, {})
    if (cloud_llm.endpoint === "")
      return yield* new CommandError({ message: "ask needs a model: set cloud_llm.endpoint and cloud_llm.model." })
    if (!policy.allow_cloud)
      return yield* new CommandError({ message: "policy.allow_cloud is false, so no model is asked." })
    const [{ onPending, session }, cloud] = yield* Effect.all([Lazy.calling, Lazy.cloud])
    const { call, offers } = yield* session(flags.place, "ask")
    const answer = yield* cloud.ask(cloud_llm, {
      request: flags.words.join(" "),
      offers: yield* offers,
      call: (id, params) =>
        Console.error(printable(`Calling ${id} ${JSON.stringify(params ?? {})}`)).pipe(
          Effect.andThen(call(id, params, { waitMs: Infinity, onPending })),
          Effect.tap((response) =>
            response.error ? Console.error(`  ${Capabilities.ofError(response)}`) : Effect.void
          )
        )
    })
    yield* Console.log(answer.split("\n").map(printable).join("\n"))
  }, Effect.scoped)
).pipe(
  Command.withDescription(
    "Have the configured model do something with the capabilities. It is sent your words and their results."
  ),
  Command.withExamples([{ command: 'dipecs ask "turn on the light"' }])
)
