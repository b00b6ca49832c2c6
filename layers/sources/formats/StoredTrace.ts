/** Our own records, whose events are decided again. */
import * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { Arrival } from "../../../schema/SanitizedEvent.ts"
import { type Decision, Summary, TraceRecord, windowNumber } from "../../../schema/Trace.ts"
import * as Decoder from "../../../src/Decoder.ts"
import { noEvent, Sanitized } from "../../../src/ingress/Ingress.ts"
import * as Lines from "../../../src/ingress/Lines.ts"
import type { Format } from "./Format.ts"

type Final = Extract<Decision, { firing: "final" }>

/** A live run records a window when its slow work ends, which may be after this many later ones, and again after an approval. */
const maxOvertaken = 128

const arrivalsOf = ({ device_id, events, utc_offset_min }: Final): Array<Arrival> =>
  events.map((event) => ({ device_id, row_digest: null, utc_offset_min, event }))

/** Puts one device's windows back in order, each once. */
class Sorter {
  readonly waiting: Array<Final> = []
  #released = 0

  add(final: Final): Array<Final> {
    const numberOf = ({ window_id }: Final): number => windowNumber(window_id)
    const place = this.waiting.findLastIndex((other) => numberOf(other) <= numberOf(final))
    const before = this.waiting[place]
    if (before?.window_id === final.window_id && before.window_start_ms === final.window_start_ms) return []
    if (numberOf(final) <= this.#released && final.actions.some(({ states }) => states.includes("AwaitingApproval")))
      return []
    this.waiting.splice(place + 1, 0, final)
    const ready: Array<Final> = []
    for (let next = this.waiting[0]; next; next = this.waiting[0]) {
      if (numberOf(next) > this.#released + 1 && this.waiting.length <= maxOvertaken) break
      this.#released = numberOf(next)
      ready.push(...this.waiting.splice(0, 1))
    }
    return ready
  }
}

/** A window of 4,096 events is longer than any row. */
const maxLineBytes = 8 * Lines.maxLineBytes

export const read: Format = (bytes) => {
  const decode = Decoder.compile(Schema.fromJsonString(Schema.Union([TraceRecord, Summary])))
  return Stream.mapAccum(
    Lines.split(bytes, maxLineBytes),
    () => new Map<string, Sorter>(),
    (sorters, line): [Map<string, Sorter>, ReadonlyArray<unknown>] => {
      const decoded = decode(line)
      // Ingress says what is wrong with it.
      if (Exit.isFailure(decoded)) return [sorters, [line]]
      const record = decoded.value
      if (record.type !== "decision" || record.firing !== "final") return [sorters, [noEvent]]
      const sorter = sorters.get(record.device_id) ?? new Sorter()
      sorters.set(record.device_id, sorter)
      return [sorters, [new Sanitized(sorter.add(record).flatMap(arrivalsOf))]]
    },
    { onHalt: (sorters) => [...sorters.values()].map(({ waiting }) => new Sanitized(waiting.flatMap(arrivalsOf))) }
  )
}
