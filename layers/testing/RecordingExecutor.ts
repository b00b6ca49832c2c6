import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Executor from "../../src/actions/Executor.ts"
import type { AuthorizedAction } from "../../src/policy/Authorization.ts"

/** An executor that notes what it is asked to do. By default it supports everything, at Low risk, and succeeds. */
export class RecordingExecutor {
  readonly executed: Array<AuthorizedAction> = []
  readonly compensated: Array<AuthorizedAction> = []
  readonly layer: Layer.Layer<Executor.Executor>

  constructor({ compensate, execute, support }: Partial<Executor.Executor["Service"]> = {}) {
    const noting =
      (
        log: Array<AuthorizedAction>,
        run?: Executor.Executor["Service"]["execute"]
      ): Executor.Executor["Service"]["execute"] =>
      (action) =>
        Effect.suspend(() => {
          log.push(action)
          return run?.(action) ?? Effect.void
        })
    this.layer = Layer.succeed(
      Executor.Executor,
      Executor.make({
        support: support ?? (() => ({ can: "run", risk: "Low" })),
        execute: noting(this.executed, execute),
        compensate: noting(this.compensated, compensate)
      })
    )
  }
}
