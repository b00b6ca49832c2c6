/** Signing in and out. */
import * as Effect from "effect/Effect"
import { api, type Failure, inWords, setToken } from "./Client.ts"

let notice: string | null = null

/** Why this browser is signed out, if it tried. */
export const whySignedOut = (): string | null => notice

export const signOut = (why: string | null = null): void => {
  notice = why
  setToken(null)
}

/** Trades the code of `dipecs open` for a token. */
export const redeemLink = async (): Promise<void> => {
  const code = /^#code=([\w-]+)/.exec(location.hash)?.[1]
  if (code === undefined) return
  history.replaceState(null, "", location.pathname)
  await Effect.runPromise(
    Effect.match(api.door.signIn({ headers: { "dipecs-code": code } }), {
      onSuccess: ({ secret }) => setToken(secret),
      onFailure: (failure) => {
        notice = inWords(failure)
        dispatchEvent(new Event("storage"))
      }
    })
  )
}

/** Signs out if the daemon does not know the token. */
export const signedIn = <A>(request: Effect.Effect<A, Failure>): Effect.Effect<A, Failure> =>
  Effect.tapError(request, ({ _tag }) =>
    Effect.sync(
      () => _tag === "Unauthorized" && signOut("The daemon does not know that token. It may have been revoked.")
    )
  )
