/** Our own records, whose events are decided again. */
import * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { Arrival } from "../../../schema/SanitizedEvent.ts"
import { type Decision, Summary, TraceRecord, windowNumber } from "../../../schema/Trace.ts"
import * as Decoder from "../../../src/Decoder.ts"
import { noEvent } from "../../../src/ingress/Ingress.ts"
import * as Lines from "../../../src/ingress/Lines.ts"
import { Sifted } from "../../../src/ingress/Sieve.ts"
import type { Format } from "./Format.ts"

type Final = Extract<Decision, { firing: "final" }>

/** A live run records a window when its slow work ends, which may be after this many later ones, and again after an approval. */
const maxOvertaken = 128

/** Past this, all devices' windows stop waiting. Each weighs its events, and ten more for the rest of its record. */
const maxWeight = 200_000

const weightOf = (finals: ReadonlyArray<Final>): number =>
  finals.reduce((sum, { events }) => sum + events.length + 10, 0)

const arrivalsOf = ({ device_id, events, utc_offset_min }: Final): Array<Arrival> =>
  events.map((event) => ({ device_id, row_digest: null, utc_offset_min, event }))

const numberOf = ({ window_id }: Final): number => windowNumber(window_id)

/** Puts one device's windows back in order, each once. */
class Sorter {
  readonly #waiting: Array<Final> = []
  #released = 0

  /** Says whether it is new. */
  add(final: Final): boolean {
    const place = this.#waiting.findLastIndex((other) => numberOf(other) <= numberOf(final))
    const before = this.#waiting[place]
    if (before?.window_id === final.window_id && before.window_start_ms === final.window_start_ms) return false
    if (numberOf(final) <= this.#released && final.actions.some(({ states }) => states.includes("AwaitingApproval")))
      return false
    this.#waiting.splice(place + 1, 0, final)
    return true
  }

  /** Those whose turn it is, and the oldest of the others until no more than `room` wait. */
  release(room: number): Array<Final> {
    const ready: Array<Final> = []
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      if (numberOf(next) > this.#released + 1 && this.#waiting.length <= room) break
      this.#released = numberOf(next)
      ready.push(...this.#waiting.splice(0, 1))
    }
    return ready
  }
}

/** A window of 4,096 events is longer than any row. */
const maxLineBytes = 8 * Lines.maxLineBytes

export const read: Format = (bytes) =>
  Stream.suspend(() => {
    const decode = Decoder.compile(Schema.fromJsonString(Schema.Union([TraceRecord, Summary])))
    const sorters = new Map<string, Sorter>()
    let weight = 0
    const rest = (): Array<Final> => [...sorters.values()].flatMap((sorter) => sorter.release(0))
    const rowOf = (line: Lines.Line): unknown => {
      const decoded = decode(line)
      // Ingress says what is wrong with it.
      if (Exit.isFailure(decoded)) return line
      const record = decoded.value
      if (record.type !== "decision" || record.firing !== "final") return noEvent
      const sorter = sorters.getOrInsertComputed(record.device_id, () => new Sorter())
      if (sorter.add(record)) weight += weightOf([record])
      const ready = weight > maxWeight ? rest() : sorter.release(maxOvertaken)
      weight -= weightOf(ready)
      return new Sifted(ready.flatMap(arrivalsOf))
    }
    return Stream.concat(
      Stream.map(Lines.split(bytes, maxLineBytes), rowOf),
      Stream.suspend(() => Stream.fromIterable(rest().map((final) => new Sifted(arrivalsOf(final)))))
    )
  })
