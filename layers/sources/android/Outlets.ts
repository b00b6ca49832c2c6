/** Shares a source's one inlet and one cursor among its phones. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Semaphore from "effect/Semaphore"
import type { DeviceId } from "../../../schema/Primitives.ts"
import * as Live from "../../../src/live/Live.ts"
import { digest } from "../../AppNames.ts"
import { Inlet } from "../Source.ts"

export interface Outlet {
  /** Undefined for a phone that was never seen. */
  readonly cursor: () => string | undefined
  readonly offer: (
    rows: ReadonlyArray<unknown>,
    origin: Omit<Live.Origin, "position"> & { readonly cursor?: string | undefined }
  ) => Effect.Effect<void>
}

/** By a digest of the device, so that a forgotten phone's serial is not kept. The latest comes last. */
const Cursors = Schema.fromJsonString(Schema.Array(Schema.Tuple([Schema.String, Schema.String])))
const decode = Schema.decodeUnknownOption(Cursors)
const maxCursors = 128

export const make: Effect.Effect<(device: DeviceId) => Outlet, never, Inlet> = Effect.gen(function* () {
  const inlet = yield* Inlet
  const read = yield* inlet.reader()
  const oneAtATime = yield* Semaphore.make(1)
  const all = (): typeof Cursors.Type => Option.getOrElse(decode(inlet.cursor()), () => [])

  return (device) => {
    const own = digest(device)
    const moved = (cursor: string): string =>
      JSON.stringify([...all().filter(([key]) => key !== own), [own, cursor]].slice(-maxCursors))
    return {
      cursor: () => all().find(([key]) => key === own)?.[1],
      offer: (rows, { cursor, ...origin }) =>
        rows.length === 0 && cursor === undefined
          ? Effect.void
          : Effect.suspend(() =>
              Live.insist(inlet.offer(read(rows, device), { ...origin, cursor: cursor && moved(cursor) }))
            ).pipe(oneAtATime.withPermits(1), Effect.asVoid)
    }
  }
})
