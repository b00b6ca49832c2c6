/** The formats `logcat` and `usagestats`. Each line counts as one row, so the summary adds up to the file. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { dayMs } from "../../../schema/Time.ts"
import { noEvent } from "../../../src/ingress/Ingress.ts"
import * as Lines from "../../../src/ingress/Lines.ts"
import { envelope, type WireEvent } from "../Envelope.ts"
import { type Format, FormatError, type Options } from "../formats/Format.ts"
import * as Whole from "../formats/Whole.ts"
import { Changes } from "./Changes.ts"
import { rules } from "./EventTags.ts"
import * as LocalTimes from "./LocalTimes.ts"
import * as Logcat from "./Logcat.ts"
import { Dump } from "./UsageStats.ts"

interface Reading {
  /** The rows that a line makes now, or undefined if it is not of this format. */
  readonly line: (text: string) => ReadonlyArray<unknown> | undefined
  readonly end: () => Iterable<unknown>
}

const rowOf = (event: WireEvent | null): object => (event ? envelope(event) : noEvent)

/** What a line that makes its row only at the end takes of the heap until then. */
const heldBytes = 500

const format =
  (command: string, begin: (options: Options, nowMs: number) => Reading): Format =>
  (bytes, options) =>
    Stream.unwrap(
      Effect.map(Clock.currentTimeMillis, (nowMs) => {
        const { end, line } = begin(options, nowMs)
        let held = 0
        let [hasLines, isKnown, hasNul] = [false, false, false]
        const take = (text: Lines.Line): ReadonlyArray<unknown> => {
          if (text === Lines.tooLong) return [text]
          if (text.trim() === "") return []
          const rows = line(text)
          if (rows?.length === 0) held++
          hasLines = true
          isKnown ||= rows !== undefined
          hasNul ||= !isKnown && text.includes("\0")
          return rows ?? [noEvent]
        }
        const finish = (): Stream.Stream<unknown, FormatError> => {
          if (isKnown || !hasLines) return Stream.fromIterable(end(), { chunkSize: 4096 })
          const message = hasNul
            ? `it is not UTF-8 text. PowerShell's > writes UTF-16: convert it with iconv, or run this in cmd: ${command} > FILE`
            : `no line of it has the form that this prints: ${command}`
          return Stream.fail(new FormatError({ message }))
        }
        return Stream.chunks(Lines.split(bytes)).pipe(
          Stream.mapEffect((lines) =>
            held * heldBytes > Whole.heapBytes ? Effect.fail(Whole.pastHeap) : Effect.succeed(lines.flatMap(take))
          ),
          Stream.flattenIterable,
          Stream.concat(Stream.suspend(finish))
        )
      })
    )

export const logcat = format(
  "adb logcat -d -b events -v epoch,uid,usec",
  ({ onNote, timezone = "UTC", year }, nowMs) => {
    const read = Logcat.reader(new Changes())
    const instant = LocalTimes.reader(timezone, (month, day) => {
      const latest = LocalTimes.latestYear(month, day, nowMs)
      if (year === undefined)
        onNote?.(`The log has no year, so it begins in ${latest}, the latest that fits: --year gives another`)
      return year ?? latest
    })
    let [hasTags, isDescriptive, isFromBoot] = [false, false, false]
    return {
      end: () => {
        if (!hasTags) onNote?.("The log has no tag that dipecs reads: they are in the buffer of logcat -b events")
        if (isDescriptive) onNote?.("The log was made with -v descriptive, which dipecs cannot read")
        if (isFromBoot)
          onNote?.("Its times are in 1970: the log was made with -v monotonic, or the phone's clock was not set")
        return []
      },
      line: (text) => {
        const line = Logcat.parse(text)
        if (!line) return undefined
        hasTags ||= rules.has(line.tag)
        const atMs = line.stamp.includes(":") ? instant(line.stamp) : Logcat.epochMs(line.stamp)
        isDescriptive ||= rules.has(line.tag) && /^\[?[A-Za-z][\w ]{0,30}=/.test(text.slice(line.prefix.length))
        isFromBoot ||= atMs < 365 * dayMs
        return Number.isNaN(atMs) ? undefined : [rowOf(read(line, atMs))]
      }
    }
  }
)

export const usagestats = format("adb shell dumpsys usagestats", ({ timezone = "UTC" }) => {
  const dump = new Dump(timezone)
  let held = 0
  return {
    line: (text) => (dump.add(text) ? (held++, []) : undefined),
    *end() {
      const events = dump.events()
      for (let index = 0; index < held; index++) yield rowOf(events[index] ?? null)
    }
  }
})
