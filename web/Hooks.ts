/** Runs the client's effects for as long as a component needs them. */
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { useEffect, useLayoutEffect, useReducer, useState } from "preact/hooks"
import { type Failure, inWords } from "./Client.ts"
import { signedIn } from "./Session.ts"

const stale = "dipecs-stale"

/** Every query on the page asks again. */
export const refresh = (): void => void dispatchEvent(new Event(stale))

/** Renders again on these events of the window. */
export const useEvents = (...names: ReadonlyArray<string>): void => {
  const [, bump] = useReducer<number, Event>((count) => count + 1, 0)
  useLayoutEffect(() => {
    const ended = new AbortController()
    for (const name of names) addEventListener(name, bump, { signal: ended.signal })
    return () => ended.abort()
  }, [])
}

/** It does not run in a hidden tab, which would cost the daemon time and hold one of the browser's six connections. */
export const useFiber = (work: Effect.Effect<unknown>, inputs: ReadonlyArray<unknown>): void => {
  useEvents("visibilitychange")
  useLayoutEffect(() => {
    if (document.hidden) return undefined
    const fiber = Effect.runFork(work)
    return () => fiber.interruptUnsafe()
  }, [document.hidden, ...inputs])
}

export interface Query<A> {
  /** The last answer, which stays while the next is awaited. */
  readonly data: A | undefined
  readonly failure: Failure | undefined
  readonly isLoading: boolean
}

const patienceMs = 20_000

const overdue = Effect.fail({ _tag: "HttpClientError", message: "It timed out" })

export const useQuery = <A>(
  ask: () => Effect.Effect<A, Failure>,
  inputs: ReadonlyArray<unknown>,
  everyMs: number = Infinity
): Query<A> => {
  const key = JSON.stringify(inputs)
  const [last, setLast] = useState<{ data?: A; failure?: Failure; key?: string }>({})
  const asking = Effect.gen(function* () {
    const nudges = yield* Queue.sliding<void>(1)
    addEventListener(stale, () => Queue.offerUnsafe(nudges, undefined), { signal: yield* Effect.abortSignal })
    while (true) {
      yield* Effect.match(Effect.timeoutOrElse(signedIn(ask()), { duration: patienceMs, orElse: () => overdue }), {
        onSuccess: (data) => setLast({ data, key }),
        onFailure: (failure) => setLast(({ data }) => ({ data, failure, key }))
      })
      yield* Effect.timeoutOption(Queue.take(nudges), everyMs)
    }
  })
  useFiber(Effect.scoped(asking), [key])
  return { data: last.data, failure: last.failure, isLoading: last.key !== key }
}

export interface Deed {
  /** What the effect succeeds with is told to the person. */
  readonly run: (effect: Effect.Effect<string | void, Failure>) => void
  readonly isBusy: boolean
  readonly said: { readonly text: string; readonly isFailure: boolean } | undefined
}

export const useDeed = (): Deed => {
  const [state, setState] = useState<Omit<Deed, "run">>({ isBusy: false, said: undefined })
  const end = (said: Deed["said"]): void => {
    setState({ isBusy: false, said })
    refresh()
  }
  const run: Deed["run"] = (effect) => {
    if (state.isBusy) return
    setState({ isBusy: true, said: undefined })
    Effect.runFork(
      Effect.match(signedIn(effect), {
        onSuccess: (text) => end(text ? { text, isFailure: false } : undefined),
        onFailure: (failure) => end({ text: inWords(failure), isFailure: true })
      })
    )
  }
  return { ...state, run }
}

/** Calls `changed` when the value changes, and not for the first. */
export const useChange = <A>(value: A, changed: (value: A) => void): void => {
  const [seen] = useState({ value })
  useEffect(() => {
    if (seen.value !== value) changed((seen.value = value))
  }, [value])
}
