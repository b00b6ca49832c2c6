/** The native bridge: functions of a shared library, called through `koffi` on Node's thread pool. */
import * as Effect from "effect/Effect"
import { cannot } from "../AciError.ts"
import { Failure } from "./Capability.ts"

const koffi = Effect.tryPromise({
  try: () => import("koffi"),
  catch: () => new Failure({ message: "A native capability needs the package koffi. Run: npm install koffi" })
})

/**
 * The function that a C prototype such as `double cos(double)` declares. The library is loaded at the first call.
 * A timeout ends the wait, but nothing can stop native code.
 */
export const fn = (
  library: string,
  prototype: string
): ((...args: ReadonlyArray<unknown>) => Effect.Effect<unknown, Failure>) => {
  let loaded: { readonly async: (...args: ReadonlyArray<unknown>) => void } | undefined
  const load = Effect.flatMap(koffi, ({ load }) =>
    Effect.try({
      try: () => (loaded ??= load(library).func(prototype)),
      catch: (cause) => new Failure({ message: cannot(`load ${prototype} from ${library}`)(cause).message })
    })
  )
  return Effect.fnUntraced(function* (...args) {
    const native = loaded ?? (yield* load)
    return yield* Effect.callback<unknown>((resume) =>
      native.async(...args, (error: unknown, result: unknown) =>
        // JSON has no number that holds 64 bits.
        resume(error ? Effect.die(error) : Effect.succeed(typeof result === "bigint" ? String(result) : result))
      )
    )
  })
}
