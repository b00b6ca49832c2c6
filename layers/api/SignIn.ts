/** One-time codes, which a browser trades for a token of its own. So no link, history or process list ever holds a token. */
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import { Unauthorized, type Unavailable } from "../../schema/Api.ts"
import type { Token } from "../../schema/Daemon.ts"
import { minuteMs } from "../../schema/Time.ts"
import { digestOf, newSecret } from "../Secrets.ts"
import { Tokens } from "../store/Tokens.ts"
import { unavailable } from "./Operations.ts"

export class SignIn extends Context.Service<
  SignIn,
  {
    readonly invite: (scopes: Token["scopes"]) => Effect.Effect<string>
    /** A browser whose token from an earlier time still `held` keeps that one. */
    readonly trade: (code: string, held: string) => Effect.Effect<string, Unauthorized | Unavailable>
  }
>()("dipecs/api/SignIn") {}

const codeMs = 2 * minuteMs

/** With every name taken, the oldest token makes room. */
const names = [1, 2, 3, 4, 5].map((number) => `dashboard-${number}`)

export const layer: Layer.Layer<SignIn, never, Tokens> = Layer.effect(
  SignIn,
  Effect.gen(function* () {
    const tokens = yield* Tokens
    const turn = yield* Semaphore.make(1)
    const codes = new Map<string, { readonly madeMs: number; readonly scopes: Token["scopes"] }>()
    const sweep = Effect.map(Clock.currentTimeMillis, (nowMs) => {
      for (const [digest, { madeMs }] of codes) if (Math.abs(nowMs - madeMs) >= codeMs) codes.delete(digest)
      return nowMs
    })

    const issue = Effect.fnUntraced(function* (scopes: Token["scopes"]) {
      const taken = yield* tokens.list(names)
      const issuedMs = (name: string): number => taken.find((token) => token.name === name)?.issued_ms ?? 0
      const name = names.reduce((oldest, each) => (issuedMs(each) < issuedMs(oldest) ? each : oldest))
      yield* tokens.revoke(name)
      const token = yield* tokens.issue({ name, scopes })
      return token?.secret ?? (yield* Effect.fail({ message: `${name} was issued meanwhile` }))
    }, unavailable("No token could be stored"))

    return {
      invite: (scopes) =>
        Effect.map(sweep, (nowMs) => {
          const code = newSecret()
          codes.set(digestOf(code), { madeMs: nowMs, scopes })
          return code
        }),
      trade: Effect.fnUntraced(function* (code, held) {
        yield* sweep
        const invitation = codes.get(digestOf(code))
        codes.delete(digestOf(code))
        const holder = yield* unavailable("The token could not be checked")(tokens.find(digestOf(held)))
        if (names.includes(holder?.name ?? "")) return held
        if (invitation) return yield* turn.withPermit(issue(invitation.scopes))
        return yield* new Unauthorized({ message: "That link was used already, or is over two minutes old." })
      })
    }
  })
)
