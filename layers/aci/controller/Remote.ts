/** A granted provider behind its manifest: its connection, its token, and waking it. */
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import * as Result from "effect/Result"
import type * as Scope from "effect/Scope"
import * as ScopedCache from "effect/ScopedCache"
import { dirname } from "node:path"
import * as Aci from "../../../schema/Aci.ts"
import * as Endpoint from "../transport/Endpoint.ts"
import * as Manifests from "./Manifests.ts"
import * as Programs from "./Programs.ts"
import { isUnsent, unsent } from "../Responses.ts"
import type { Link } from "./Provider.ts"
import * as Waking from "./Waking.ts"

const pollMs = 50

/** `current` gives the manifest as last judged: a provider that starts may move its endpoint, while calls wait for it. */
export const open: (
  path: string,
  current: () => Aci.Manifest,
  dataDir: string
) => Effect.Effect<Link, never, Scope.Scope> = Effect.fnUntraced(function* (path, current, dataDir) {
  const folder = dirname(path)
  const connections = yield* ScopedCache.make({ capacity: 1, lookup: (at: string) => Endpoint.connect(at, folder) })
  const mayStart = Programs.allowance()
  let token: Result.Result<string, string> | undefined
  let waking: Waking.Waking | undefined
  const endWaking = (): void => {
    waking?.release?.()
    waking = undefined
  }
  yield* Effect.addFinalizer(() => Effect.sync(endWaking))

  const sendOnce = (action: string, params: unknown): Effect.Effect<Aci.Response> =>
    Effect.flatMap(ScopedCache.get(connections, current().endpoint), (call) => {
      if (!token || Result.isFailure(token)) token = Manifests.token(path, current())
      return Result.isFailure(token)
        ? Effect.succeed(unsent(token.failure))
        : call({ action, params, token: token.success, caller: Aci.controllerName })
    })

  const send = Effect.fnUntraced(function* (action: string, params: unknown) {
    const used = (token ??= Manifests.token(path, current()))
    let response = yield* sendOnce(action, params)
    if (response.code === Aci.statuses.unauthorized) {
      token = Manifests.token(path, current())
      // With the same token, it was the handler that said so, and the call has run.
      if (!Equal.equals(token, used)) response = yield* sendOnce(action, params)
    }
    if (!isUnsent(response)) endWaking()
    return response
  })

  const call = Effect.fnUntraced(function* (action: string, params: unknown) {
    let response = yield* send(action, params)
    const command = current().wake
    if (!isUnsent(response) || !command) return response
    if (!waking || waking.failure) {
      if (!mayStart()) return unsent(`It is not running, and ${Programs.tooOften}`)
      endWaking()
      waking = Waking.begin(command, folder, dataDir)
    }
    const awaited = waking
    while (isUnsent(response)) {
      if (awaited.failure) return unsent(`It could not be woken: ${awaited.failure}`)
      response = yield* Effect.andThen(Effect.sleep(pollMs), send(action, params))
    }
    return response
  })

  return {
    list: (mayWake) => (mayWake ? call : send)(Aci.listAction, {}),
    call,
    complaint: () => waking?.complaint?.()
  }
})
