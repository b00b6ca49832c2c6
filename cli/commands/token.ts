import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { Scope, type Token, TokenName } from "../../schema/Daemon.ts"
import { ClaimedDeviceId } from "../../schema/Primitives.ts"
import * as Flags from "../Flags.ts"
import * as Lazy from "../Lazy.ts"
import { labelled, moment } from "../print/Text.ts"

const name = Argument.String("name").pipe(
  Argument.withDescription("Whom the token is for"),
  Argument.withSchema(TokenName)
)

const scopes = Flag.Literals("scope", Scope.literals).pipe(
  Flag.withDescription("What it may do. May be repeated. (default: ingest)"),
  Flag.atLeast(0)
)

const device = Flags.optional(
  Flag.withSchema(Flag.String("device"), ClaimedDeviceId),
  "Let it only upload as this device, and read that device's decisions"
)

const powersOf = (token: Token): string => (token.device ? `the device ${token.device}` : token.scopes.join(" and "))

const issue = Command.make(
  "issue",
  { name, scopes, device, json: Flags.json, place: Flags.place },
  Effect.fnUntraced(function* ({ device, json, name, place, scopes: [first = "ingest", ...more] }) {
    const payload = { name, scopes: [first, ...more] as const, device }
    const token = yield* (yield* Lazy.folder).operate(place, (operations) => operations.issueToken({ payload }), {
      mayCreate: true
    })
    yield* Console.log(json ? JSON.stringify(token) : token.secret)
    if (!json) yield* Console.error(`This is the token of ${name}, for ${powersOf(token)}. It is shown this once.`)
  })
).pipe(Command.withDescription("Issue a token, and print its secret"))

const list = Command.make(
  "list",
  { json: Flags.json, place: Flags.place },
  Effect.fnUntraced(function* ({ json, place }) {
    const tokens = yield* (yield* Lazy.folder).operate(place, (operations) => operations.tokens())
    if (json) return yield* Effect.forEach(tokens, (token) => Console.log(JSON.stringify(token)), { discard: true })
    const lines = tokens.map((each) => [each.name, `issued ${moment(each.issued_ms)}  ${powersOf(each)}`] as const)
    yield* Console.log(labelled(lines) || "No token has been issued.")
  })
).pipe(Command.withDescription("List the tokens, without their secrets"))

const revoke = Command.make(
  "revoke",
  { name, place: Flags.place },
  Effect.fnUntraced(function* ({ name, place }) {
    yield* (yield* Lazy.folder).operate(place, (operations) => operations.revokeToken({ params: { name } }))
    yield* Console.log(`Revoked the token of ${name}.`)
  })
).pipe(Command.withDescription("Revoke a token, at once"))

export const token = Command.make("token").pipe(
  Command.withDescription("Issue, list and revoke the API's tokens"),
  Command.withSubcommands([issue, list, revoke]),
  Command.withExamples([
    { command: "dipecs token issue phone", description: "One that can only upload" },
    { command: "dipecs token issue pixel --device pixel", description: "One that can only be that device" },
    { command: "dipecs token issue grafana --scope read", description: "One that can only read" },
    { command: "dipecs token revoke phone" }
  ])
)
