/** Cuts delimited text into records. A record that breaks the rules of quoting does not end the reading. */
import * as Effect from "effect/Effect"
import * as Csv from "effect/encoding/Csv"
import * as Stream from "effect/Stream"

export interface Record {
  readonly line: number
  readonly cells: ReadonlyArray<string>
}

interface Sample {
  readonly delimiter: string
  /** The first records that are not empty, trimmed. */
  readonly records: ReadonlyArray<Record>
}

/** The comma comes late and the space last, because both also stand inside the cells of other files. */
const delimiters = { "\t": 1, ";": 0.9, "|": 0.8, ",": 0.7, " ": 0.2 }

const sampleBytes = 256 * 1024
const sampleRecords = 500
const maxColumns = 256
/** Small, because the reading starts afresh after each broken record. */
const chunkBytes = 4096
const maxRecordSize = 64 * 1024

const text = new TextDecoder()
const isLineEnd = (byte: number): boolean => byte === 0x0a || byte === 0x0d

/** Goes on for as long as `take` says so. */
export const forEach = Effect.fnUntraced(function* (
  bytes: Uint8Array,
  delimiter: string,
  take: (record: Record) => boolean
): Effect.fn.Return<void> {
  let start: Csv.Position = { offset: 0, record: 1, line: 1 }
  let goesOn = true
  function* chunks(from: number): Generator<Uint8Array> {
    for (let at = from; at < bytes.length; at += chunkBytes) if (goesOn) yield bytes.subarray(at, at + chunkBytes)
  }
  while (start.offset < bytes.length) {
    const isWhole = yield* Stream.fromIteratorSucceed(chunks(start.offset), 1).pipe(
      Stream.pipeThroughChannel(Csv.decodeWithPosition({ delimiter, maxRecordSize, from: start })),
      Stream.runForEachArray((rows) =>
        Effect.sync(() => {
          for (const row of rows) {
            goesOn &&= take(row)
            start = row.next
          }
        })
      ),
      Effect.isSuccess
    )
    if (isWhole || !goesOn) return
    // Most writers of TSV quote nothing, so a stray quote is taken for part of a line of plain cells.
    const { line, offset, record } = start
    const length = bytes.subarray(offset).findIndex(isLineEnd)
    const end = length === -1 ? bytes.length : offset + length
    const cells = text.decode(bytes.subarray(offset, Math.min(end, offset + maxRecordSize))).split(delimiter)
    if (!take({ line, cells: cells.map((cell) => cell.trim().replace(/^"([^"]*)"?$/, "$1")) })) return
    const endLength = bytes[end] === 0x0d && bytes[end + 1] === 0x0a ? 2 : 1
    start = { offset: end + endLength, record: record + 1, line: line + 1 }
  }
})

/** How many records share the commonest number of cells, of two or more. */
const regularity = (records: ReadonlyArray<Record>): number => {
  const counts = new Map<number, number>()
  for (const { cells } of records) if (cells.length > 1) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1)
  return Math.max(0, ...counts.values())
}

/** Reads the start of a file with the delimiter that Excel's `sep=` line names, or else with the one that fits best. */
export const sample = Effect.fnUntraced(function* (bytes: Uint8Array): Effect.fn.Return<Sample> {
  const head = bytes.subarray(0, sampleBytes)
  const declared = /^"?sep=([^"\r\n])/i.exec(text.decode(head.subarray(0, 16)))?.[1]
  let best = { delimiter: ",", records: Array.of<Record>(), fit: -1 }
  for (const [delimiter, weight] of Object.entries(declared ? { [declared]: 1 } : delimiters)) {
    if (!declared && !head.includes(delimiter.charCodeAt(0))) continue
    const records: Array<Record> = []
    yield* forEach(head, delimiter, ({ cells, line }) => {
      if (cells.join("").trim() !== "")
        records.push({ line, cells: cells.slice(0, maxColumns).map((cell) => cell.trim()) })
      return records.length < sampleRecords
    })
    const fit = regularity(records) * weight
    if (fit > best.fit) best = { delimiter, records, fit }
  }
  return best
})
