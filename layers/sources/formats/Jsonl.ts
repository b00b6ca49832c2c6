/**
 * Collector rows, one to a line. Parsing, decoding and the air gap are half of a replay's work, so
 * in a long recording a second thread sifts blocks of lines ahead. What it has no time for goes on
 * as lines: the threads share the work as it falls, and the rows come to the same either way.
 */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { availableParallelism } from "node:os"
import { LF, Splitter } from "../../../src/ingress/Lines.ts"
import { type Outcome, Sifted } from "../../../src/ingress/Sieve.ts"
import * as Thread from "../../Thread.ts"
import * as Codebook from "./Codebook.ts"
import type { Format } from "./Format.ts"

/** A shorter recording would be over before the thread is of use. */
const minBytes = 8 * 2 ** 20

/** The thread is slow at first. Helping it then would only have the same code compiled twice. */
const warmUpChunks = 24

/** How many chunks are read ahead of the pipeline, and how many of them may wait for the thread. */
const ahead = { chunks: 12, backlog: 6 }

/** A chunk, or what the thread made of its whole lines, between the bytes of lines that other chunks have a part of. */
type Cut = readonly [chunk: Uint8Array] | readonly [head: Uint8Array, sifted: Codebook.Coded, tail: Uint8Array]

export const read: Format = (bytes, { size = 0 }) =>
  Stream.unwrap(
    Effect.gen(function* () {
      const splitter = new Splitter()
      const decode = Codebook.decoder<Outcome>()
      let thread: Thread.Thread<Uint8Array, Codebook.Coded> | undefined
      let [seenBytes, offered] = [0, 0]
      yield* Effect.addFinalizer(() => thread?.stop ?? Effect.void)

      const cut = (chunk: Uint8Array): Effect.Effect<Cut> => {
        seenBytes += chunk.length
        if (Math.max(size, seenBytes) >= minBytes && availableParallelism() > 1)
          thread ??= Thread.start("jsonl-worker", 24)
        const [from, to] = [chunk.indexOf(LF) + 1, chunk.lastIndexOf(LF) + 1]
        // The first chunk gives this thread something to do while the other starts.
        if (!thread || from === to || offered++ === 0) return Effect.succeed([chunk])
        if (offered > warmUpChunks && thread.backlog() >= ahead.backlog) return Effect.succeed([chunk])
        // Copies, so that the chunk dies young.
        const [head, tail] = [Buffer.from(chunk.subarray(0, from)), Buffer.from(chunk.subarray(to))]
        return Effect.map(thread.ask(chunk.subarray(from, to)), (sifted) => [head, sifted, tail])
      }

      const rowsOf = ([head, sifted, tail]: Cut): ReadonlyArray<unknown> => {
        const rows: Array<unknown> = splitter.push(head)
        if (!sifted || !tail) return rows
        for (const outcome of decode(sifted)) rows.push(new Sifted([outcome]))
        splitter.push(tail)
        return rows
      }

      return bytes.pipe(
        Stream.mapEffect((chunk) => Effect.suspend(() => cut(chunk)), { concurrency: ahead.chunks }),
        // One at a time, so that a chunk's events are done with before they are old.
        Stream.rechunk(1),
        Stream.map(rowsOf),
        Stream.flattenIterable,
        Stream.concat(Stream.suspend(() => Stream.fromArray(splitter.end())))
      )
    })
  )
