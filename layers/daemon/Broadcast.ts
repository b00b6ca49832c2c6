/** Hands decisions to any number of listeners. One that falls behind is cut off, so it neither stalls the pipeline nor misses some unawares. */
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Decision } from "../../schema/Trace.ts"

const maxBehind = 16_384

export class Broadcast {
  readonly #listeners = new Set<Queue.Queue<Decision, Cause.Done>>()

  readonly listen: Effect.Effect<Stream.Stream<Decision>, never, Scope.Scope> = Effect.acquireRelease(
    Effect.tap(Queue.dropping<Decision, Cause.Done>(maxBehind), (queue) =>
      Effect.sync(() => this.#listeners.add(queue))
    ),
    (queue) => Effect.sync(() => this.#listeners.delete(queue))
  ).pipe(Effect.map(Stream.fromQueue))

  publish(decisions: ReadonlyArray<Decision>): void {
    // One that never reads again must not hold its decisions in memory, so its queue is emptied too.
    for (const queue of this.#listeners)
      if (Queue.offerAllUnsafe(queue, decisions).length > 0) Queue.shutdownUnsafe(queue)
  }

  end(): void {
    for (const queue of this.#listeners) Queue.endUnsafe(queue)
  }
}
