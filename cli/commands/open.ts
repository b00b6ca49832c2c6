import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"

const parameters = {
  print: Flags.optional(Flag.Boolean("print"), "Print the link, and open no browser"),
  url: Flags.optional(
    Flag.String("url").pipe(
      Flag.withMetavar("URL"),
      Flag.filter(
        (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
        () => "a URL such as https://dipecs.example.org"
      )
    ),
    "Where the browser reaches the daemon, through a proxy or a tunnel"
  ),
  place: Flags.place
}

export const open = Command.make(
  "open",
  parameters,
  Effect.fnUntraced(function* ({ place, ...options }) {
    const [folder] = yield* (yield* Lazy.folder).find(place)
    yield* (yield* Lazy.browser).open(folder, options)
  })
).pipe(
  Command.withDescription("Open the dashboard in a browser, signed in"),
  Command.withExamples([
    { command: "dipecs open --print --url http://localhost:8000", description: "A link for the other end of a tunnel" }
  ])
)
