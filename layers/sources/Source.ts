/** What every source is, and what the daemon gives it to pour its rows into. */
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Readable } from "node:stream"
import type { Receipt } from "../../schema/Daemon.ts"
import type * as Intake from "../../src/ingress/Intake.ts"
import * as Lines from "../../src/ingress/Lines.ts"
import type { KeeperError } from "../../src/Keeper.ts"
import * as Live from "../../src/live/Live.ts"
import type { Done } from "../../src/live/Loop.ts"
import type { Finding } from "../Finding.ts"
import type { Desktop } from "../host/Desktop.ts"

/** Its message is shown in `status` and the log, so it never quotes a row. */
export class SourceError extends Schema.TaggedError<SourceError>()("SourceError", { message: Schema.String }) {}

export const failure = (cause: unknown): SourceError =>
  new SourceError({ message: cause instanceof Error ? cause.message : String(cause) })

export interface Source {
  /** As `--source` names it. Its position is stored under this. */
  readonly name: string
  /** For a source whose events cause real actions. */
  readonly speaksFor?: "host" | "adb" | undefined
  /** Returns when the source has ended for good. After a failure it is run again. */
  readonly run: Effect.Effect<void, SourceError, Inlet | Desktop | Scope.Scope>
  /** Looks whether it would work, within a few seconds and without taking anything. */
  readonly check: Effect.Effect<ReadonlyArray<Finding>>
}

export class Inlet extends Context.Service<
  Inlet,
  {
    /** Makes the reader of one file, connection or upload, which counts its lines on from `line`. */
    readonly reader: (line?: number) => Effect.Effect<Intake.Reader>
    /** Fails if the batch was not taken. One that was is stored in the end, so only a source that acknowledges waits for `kept`. */
    readonly offer: (
      batch: Intake.Batch,
      origin?: Omit<Live.Origin, "position"> & { readonly cursor?: string }
    ) => Effect.Effect<Done<Receipt>, KeeperError>
    /** Long batches are faster, and short ones fairer. */
    readonly rowsPerBatch: () => number
    /** The cursor of the last batch taken, in this run or an earlier one. */
    readonly cursor: () => string | null
    /** Tells `status` what the source waits for, or with null that it is running. */
    readonly waitFor: (what: string | null) => Effect.Effect<void>
  }
>()("dipecs/Inlet") {}

/** A batch is one turn at the pipeline, so this bounds how long one source keeps another waiting. */
export const shortBatch = 100

/** Takes rows, as lines or as envelopes, until they end. */
export const pour = (rows: Stream.Stream<unknown, SourceError>): Effect.Effect<void, SourceError, Inlet> =>
  Effect.gen(function* () {
    const inlet = yield* Inlet
    const read = yield* inlet.reader()
    yield* Stream.runForEachArray(rows, (chunk) =>
      Effect.forEach(Arr.chunksOf(chunk, inlet.rowsPerBatch()), (batch) => Live.insist(inlet.offer(read(batch))), {
        discard: true
      })
    )
  })

export const linesOf = (readable: () => Readable): Stream.Stream<Lines.Line, SourceError> =>
  Lines.split(NodeStream.fromReadable({ evaluate: readable, onError: failure }))
