import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import { resolve } from "node:path"
import * as Json from "../../layers/aci/Json.ts"
import type { Operations } from "../../layers/api/Operations.ts"
import { Name } from "../../schema/Aci.ts"
import { CommandError } from "../Failure.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import * as Capabilities from "../print/Capabilities.ts"
import { printable } from "../print/Text.ts"

type Failure = { readonly message: string }
type Work<A> = (operations: Operations<Failure>) => Effect.Effect<A, Failure>

const { json, place } = Flags

const name = Argument.String("provider").pipe(
  Argument.withDescription("Its name, as aci list shows it"),
  Argument.withSchema(Name)
)

/** Providers can be set up before the daemon's first start. */
const operate = <A>(where: Flags.Place, work: Work<A>): Effect.Effect<A, Failure, FileSystem> =>
  Effect.flatMap(Lazy.folder, (folder) => folder.operate(where, work, { mayCreate: true }))

const list = Command.make(
  "list",
  { providers: Flags.optional(Flag.Boolean("providers"), "With --json, list the providers instead"), json, place },
  Effect.fnUntraced(function* (flags) {
    const found = yield* operate(flags.place, (operations) => operations.capabilities())
    if (!flags.json) return yield* Console.log(Capabilities.render(found))
    for (const item of flags.providers ? found.providers : found.capabilities) yield* Console.log(JSON.stringify(item))
  })
).pipe(Command.withDescription("List the providers, and the capabilities that can be called"))

const call = Command.make(
  "call",
  {
    action: Argument.String("action").pipe(Argument.withDescription("A capability, such as main.light.toggle")),
    params: Argument.String("json").pipe(
      Argument.withDescription("Its parameters, as a JSON object"),
      Argument.withDefault("{}")
    ),
    wait: Flags.optional(Flag.Boolean("wait"), "Wait for a person's approval (default: only on a terminal)"),
    json: Flags.optional(Flag.Boolean("json"), "Print the whole response, with its code"),
    place
  },
  Effect.fnUntraced(function* (flags) {
    const params = Json.parse(flags.params)
    if (params === undefined)
      return yield* new CommandError({ message: `The parameters are not JSON. Quote them, as in '{"on": true}'.` })
    const { onPending, session } = yield* Lazy.calling
    const waitMs = (flags.wait ?? process.stderr.isTTY) ? Infinity : 0
    const response = yield* (yield* session(flags.place, "cli")).call(flags.action, params, { waitMs, onPending })
    if (flags.json || !response.error)
      yield* Console.log(printable(JSON.stringify(flags.json ? response : response.data)))
    if (response.error) return yield* new CommandError({ message: Capabilities.ofError(response) })
  }, Effect.scoped)
).pipe(Command.withDescription("Call a capability through the daemon's policy, and print its result"))

const add = Command.make(
  "add",
  {
    manifest: Argument.String("manifest").pipe(Argument.withDescription("The provider's manifest, a JSON file")),
    place
  },
  Effect.fnUntraced(function* (flags) {
    const payload = { manifest: resolve(flags.manifest) }
    const provider = yield* operate(flags.place, (operations) => operations.addProvider({ payload }))
    yield* Console.log(Capabilities.ofProvider(provider))
  })
).pipe(
  Command.withDescription("Make a provider known whose manifest is not in the data folder. It is not granted yet.")
)

const grant = Command.make(
  "grant",
  {
    name,
    permissions: Flag.String("permission").pipe(
      Flag.withDescription("Grant only this. May be repeated. (default: all that it asks for now)"),
      Flag.atLeast(0)
    ),
    place
  },
  Effect.fnUntraced(function* (flags) {
    const request = {
      params: { name: flags.name },
      payload: { permissions: flags.permissions.length > 0 ? flags.permissions : undefined }
    }
    const provider = yield* operate(flags.place, (operations) => operations.grantProvider(request))
    if (provider.state === "refused") return yield* new CommandError({ message: Capabilities.ofProvider(provider) })
    yield* Console.log(Capabilities.ofProvider(provider))
  })
).pipe(Command.withDescription("Let a provider be called and woken"))

const remove = Command.make(
  "remove",
  { name, place },
  Effect.fnUntraced(function* (flags) {
    yield* (yield* Lazy.folder).operate(flags.place, (operations) =>
      operations.removeProvider({ params: { name: flags.name } })
    )
    yield* Console.log(`Removed ${flags.name}, and its grant. If it is running, it is yours to stop.`)
  })
).pipe(Command.withDescription("Remove a provider and its grant"))

export const aci = Command.make("aci").pipe(
  Command.withDescription("List, grant and call the capabilities that other programs offer"),
  Command.withSubcommands([list, call, add, grant, remove]),
  Command.withExamples([
    { command: "dipecs aci list" },
    { command: "dipecs aci grant light", description: "Allow a provider that it found" },
    { command: `dipecs aci call main.light.toggle '{"on": true}'` }
  ])
)
