import * as Command from "effect/cli/Command"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"

const said = {
  pause:
    "Paused: no action runs and no cloud model is asked, until dipecs resume. Events are still learned and traced.",
  resume: "Resumed."
}

const flip = Effect.fnUntraced(function* (operation: keyof typeof said, place: Flags.Place) {
  yield* (yield* Lazy.folder).operate(place, (operations) => operations[operation]())
  yield* Console.log(said[operation])
})

export const pause = Command.make("pause", Flags.place, (place) => flip("pause", place)).pipe(
  Command.withDescription("Run no action and ask no cloud model, also after a restart")
)

export const resume = Command.make("resume", Flags.place, (place) => flip("resume", place)).pipe(
  Command.withDescription("End a pause")
)
