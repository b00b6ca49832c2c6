/** A connection to a display or a bus, which may be absent, hang, or go and come back. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { once } from "node:events"
import { connect, type NetConnectOpts, type Socket } from "node:net"
import * as Finding from "../../Finding.ts"
import { failure, type SourceError } from "../Source.ts"

export interface Link {
  /** What is at the other end, in a person's words. */
  readonly peer: string
  readonly lost: Effect.Effect<void>
}

export type Opening = Effect.Effect<Link, SourceError, Scope.Scope>

const patienceMs = 2000

/** The wait for another try is a tenth of the absence so far, within these bounds. */
const retryMs = { least: 250, most: 30_000 }

/** A link that was lost sooner than this did not end the absence. */
const steadyMs = 3000

/** `greet` returns when the peer has answered, with its name. */
export const dial = (target: NetConnectOpts, greet: (socket: Socket) => Promise<string>): Opening =>
  Effect.gen(function* () {
    const socket = yield* Effect.acquireRelease(
      Effect.try({ try: () => connect(target).on("error", () => {}), catch: failure }),
      (socket) => Effect.sync(() => socket.destroy())
    )
    const closed = new Promise<void>((resolve) => socket.once("close", () => resolve()))
    const lost = Effect.promise(() => closed)
    const peer = yield* Effect.tryPromise({
      try: () => once(socket, "connect").then(() => greet(socket)),
      catch: failure
    }).pipe(
      Effect.raceFirst(Effect.andThen(lost, Effect.fail(failure("it hung up")))),
      Effect.timeoutOrElse({ duration: patienceMs, orElse: () => Effect.fail(failure("it does not answer")) }),
      Effect.onError(() => Effect.sync(() => socket.destroy()))
    )
    return { peer, lost }
  })

export const first = (openings: ReadonlyArray<Opening>): Opening =>
  openings.length === 0 ? Effect.fail(failure("there is none")) : Effect.firstSuccessOf(openings)

/** Opens the link again whenever it is lost, and tells how each try went. */
export const keep = (open: Opening, tell: (isOpen: boolean) => Effect.Effect<void>): Effect.Effect<never> =>
  Effect.gen(function* () {
    for (let absentMs = 0; ;) {
      const startedMs = yield* Clock.currentTimeMillis
      yield* open.pipe(
        Effect.matchEffect({ onSuccess: ({ lost }) => Effect.andThen(tell(true), lost), onFailure: () => tell(false) }),
        Effect.scoped
      )
      if ((yield* Clock.currentTimeMillis) - startedMs > steadyMs) absentMs = 0
      const waitMs = Math.min(Math.max(absentMs / 10, retryMs.least), retryMs.most)
      absentMs += waitMs
      yield* Effect.sleep(waitMs)
    }
  })

/** The peer's name, or nothing if it cannot be reached now. */
export const probe = (open: Opening): Effect.Effect<string> =>
  Effect.scoped(open).pipe(
    Effect.timeout(patienceMs),
    Effect.match({ onSuccess: ({ peer }) => peer, onFailure: () => "" })
  )

export const finding = (part: string, peer: string, absence: string, remedy: string): Finding.Finding =>
  peer === "" ? Finding.missing(part, absence, remedy) : Finding.works(part, `from ${peer}`)
