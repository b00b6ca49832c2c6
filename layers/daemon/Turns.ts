/** Shares the pipeline's time among devices, so that one that floods delays only itself. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import type { DeviceId } from "../../schema/Primitives.ts"
import type { Done } from "../../src/live/Loop.ts"
import { Rates } from "./Rates.ts"

/** A device that sends more events a second than this is flooding, or catching up. */
const ordinaryPerSec = 500

/** For this long after an ordinary batch, floods give way. */
const courtesyMs = 1000

export interface Turns {
  readonly take: <A, E>(devices: ReadonlyArray<DeviceId>, offer: Effect.Effect<Done<A>, E>) => Effect.Effect<Done<A>, E>
  /** Whether a flood has lately had to give way. */
  readonly isContested: () => boolean
}

/**
 * `devices` has an entry for each event, and a batch counts as its first device's. However many
 * connections a device opens, it has one batch in line. While others are active, a flooding one
 * waits until that is kept, and then as long again.
 */
export const make: Effect.Effect<Turns> = Effect.gen(function* () {
  const lines = new Map<DeviceId, { readonly turn: Semaphore.Semaphore; length: number }>()
  const clock = yield* Clock.Clock
  const nowMs = (): number => Number(clock.monotonicTimeNanosUnsafe()) / 1e6
  const rates = new Rates()
  let ordinary = { device: "", atMs: -Infinity }
  let contestedMs = -Infinity

  const inLine = <A, E>(device: DeviceId, work: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.acquireUseRelease(
      Effect.sync(() => {
        const line = lines.getOrInsertComputed(device, () => ({ turn: Semaphore.makeUnsafe(1), length: 0 }))
        line.length++
        return line
      }),
      ({ turn }) => turn.withPermit(work),
      (line) => Effect.sync(() => --line.length === 0 && lines.delete(device))
    )

  const take: Turns["take"] = (devices, offer) => {
    const [device] = devices
    if (device === undefined) return offer
    const turn = Effect.suspend(() => {
      const startMs = nowMs()
      const isFlooding = rates.waitMs([device], startMs) > 0
      rates.charge(devices, ordinaryPerSec, startMs, 2 * courtesyMs)
      if (!isFlooding) ordinary = { device, atMs: startMs }
      if (ordinary.device === device || startMs - ordinary.atMs > courtesyMs) return offer
      contestedMs = startMs
      return Effect.tap(offer, ({ kept }) =>
        Effect.flatMap(Effect.exit(kept), () => Effect.sleep(Math.min(nowMs() - startMs, 50)))
      )
    })
    return inLine(device, turn)
  }

  return { take, isContested: () => nowMs() - contestedMs < courtesyMs }
})
