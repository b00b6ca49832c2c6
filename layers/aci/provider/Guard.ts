/** Lets a request through if its token is valid and was issued to the caller that it names. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Aci from "../../../schema/Aci.ts"
import { hourMs } from "../../../schema/Time.ts"
import { digestOf, newSecret } from "../../Secrets.ts"
import { type AciError, cannot } from "../AciError.ts"
import type { Registry } from "./Registry.ts"

const sessionMs = hourMs
const oneTimeMs = 30_000
const maxOneTimeTokens = 1024

interface Grant {
  readonly caller: string
  readonly expiresMs: number
  /** Only a one-time token is bound to one. */
  readonly action?: string
}

const unauthorized = Aci.error("unauthorized", "The token is wrong, expired or spent. Read the token file again.")

const isTokenParams = Schema.is(Aci.TokenParams)

/** `publish` hands a caller its newest session token, and may throw. */
export const make: (
  route: Registry["route"],
  callers: ReadonlyArray<string>,
  publish: (caller: string, token: string) => void
) => Effect.Effect<Aci.Call, AciError, Scope.Scope> = Effect.fnUntraced(function* (route, callers, publish) {
  const clock = yield* Clock.Clock
  const grants = new Map<string, Grant>()
  let rotationMs = -Infinity

  const issue = (grant: Grant): string => {
    for (const [digest, { expiresMs }] of grants)
      if (expiresMs <= clock.currentTimeMillisUnsafe()) grants.delete(digest)
    const token = newSecret()
    grants.set(digestOf(token), grant)
    return token
  }

  // A token outlives its replacement by half its life, so that no call on its way is refused.
  const rotate = Effect.try({
    try: () => {
      const now = clock.currentTimeMillisUnsafe()
      if (now < rotationMs) return
      // If publishing fails, the next try waits a little.
      rotationMs = now + oneTimeMs
      for (const caller of callers) publish(caller, issue({ caller, expiresMs: now + sessionMs }))
      rotationMs = now + sessionMs / 2
    },
    catch: cannot("hand out a session token")
  })
  const keepFresh = Effect.catch(rotate, ({ message }) => Effect.logError(message))
  yield* rotate
  yield* Effect.forkScoped(Effect.forever(Effect.delay(keepFresh, sessionMs / 12)))

  const issueOneTime = (caller: string, params: unknown, now: number): Aci.Response => {
    if (!isTokenParams(params)) return Aci.error("bad_params", "Name the action that the token is for.")
    const held = [...grants.values()].filter((each) => each.action && each.caller === caller && each.expiresMs > now)
    if (held.length >= maxOneTimeTokens) return Aci.error("busy", "Too many one-time tokens are unspent.")
    const token = issue({ caller, action: params.action, expiresMs: now + oneTimeMs })
    return Aci.ok({ token, expires_in_ms: oneTimeMs })
  }

  const call: Aci.Call = (request) =>
    Effect.suspend(() => {
      const now = clock.currentTimeMillisUnsafe()
      // Timers stand still while the machine sleeps, and tokens expire all the same.
      if (now >= rotationMs) return Effect.andThen(keepFresh, call(request))
      const { action, caller, params, token } = request
      const digest = digestOf(token)
      const grant = grants.get(digest)
      if (grant === undefined || grant.expiresMs <= now) return Effect.succeed(unauthorized)
      if (grant.action !== undefined) {
        grants.delete(digest)
        if (grant.action !== action) return Effect.succeed(unauthorized)
      }
      if (grant.caller !== caller) return Effect.succeed(Aci.error("forbidden", "The token is another caller's."))
      return action === Aci.tokenAction
        ? Effect.succeed(issueOneTime(caller, params, now))
        : route(action, params, caller)
    })
  return call
})
