import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"

export const mcp = Command.make(
  "mcp",
  Flags.place,
  Effect.fnUntraced(function* (place) {
    const [{ session }, { serve }] = yield* Effect.all([Lazy.calling, Lazy.mcp])
    yield* serve(yield* session(place, "mcp"))
  }, Effect.scoped)
).pipe(Command.withDescription("Serve the daemon's capabilities to an MCP client, on stdin and stdout"))
