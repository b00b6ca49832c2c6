/** A worker thread that answers requests in their order. Nothing handles its death, which ends the process like any crash. */
import * as Effect from "effect/Effect"
import { Worker } from "node:worker_threads"

export interface Thread<Request, Reply> {
  readonly ask: (request: Request) => Effect.Effect<Reply>
  /** Requests that it has not answered yet. */
  readonly backlog: () => number
  readonly stop: Effect.Effect<void>
}

/** `name` is an entry of the build, which puts it beside the bundle. Room for young objects trades memory for time. */
export const start = <Request, Reply>(
  name: string,
  maxYoungGenerationSizeMb: number,
  workerData?: unknown
): Thread<Request, Reply> => {
  const worker = new Worker(new URL(`${name}.js`, import.meta.url), {
    workerData,
    resourceLimits: { maxYoungGenerationSizeMb }
  })
  const waiting: Array<(reply: Reply) => void> = []
  worker.on("message", (reply) => waiting.shift()?.(reply))
  return {
    ask: (request) =>
      Effect.callback((resume) => {
        waiting.push((reply) => resume(Effect.succeed(reply)))
        // Nothing is transferred: after one detached buffer, V8 checks for that at every use of a typed array.
        worker.postMessage(request, [])
      }),
    backlog: () => waiting.length,
    stop: Effect.asVoid(Effect.promise(() => worker.terminate()))
  }
}
