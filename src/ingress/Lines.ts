/** Cuts bytes into lines. No more than one line's limit is ever held back, however long a line goes on. */
import * as Bytes from "effect/Bytes"
import * as Stream from "effect/Stream"

export const maxLineBytes = 1024 * 1024

/** Stands in for a line that was too long to keep. */
export const tooLong = Symbol("dipecs/Lines/tooLong")

export type Line = string | typeof tooLong

export const LF = 0x0a
const CR = 0x0d

export class Splitter {
  readonly #decoder = new TextDecoder()
  /** The unfinished line. Past the limit its parts are dropped and only its size grows. */
  #parts: Array<Uint8Array> = []
  #size = 0
  readonly #maxBytes: number

  constructor(maxBytes: number = maxLineBytes) {
    this.#maxBytes = maxBytes
  }

  /** The lines that this chunk completes. */
  push(chunk: Uint8Array): Array<Line> {
    // A Node Buffer finds a byte faster than a plain array does, and a plain array is sliced faster.
    const plain = new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.length)
    const lines: Array<Line> = []
    let start = 0
    for (let end = chunk.indexOf(LF); end !== -1; start = end + 1, end = chunk.indexOf(LF, start)) {
      const bytes = plain.subarray(start, end)
      lines.push(this.#size === 0 ? this.#decode(bytes) : this.#finish(bytes))
    }
    this.#hold(plain.subarray(start))
    return lines
  }

  /** How many bytes of an unfinished line have been pushed. */
  get held(): number {
    return this.#size
  }

  /** The last line, if no line end followed it. */
  end(): Array<Line> {
    return this.#size === 0 ? [] : [this.#finish(new Uint8Array())]
  }

  #hold(bytes: Uint8Array): void {
    this.#size += bytes.length
    if (this.#size > this.#maxBytes + 1) this.#parts = []
    else if (bytes.length > 0) this.#parts.push(bytes.slice())
  }

  #finish(tail: Uint8Array): Line {
    this.#hold(tail)
    const line = this.#parts.length === 0 ? tooLong : this.#decode(Bytes.concat(this.#parts))
    this.#parts = []
    this.#size = 0
    return line
  }

  // Line by line, because one wide character would make the text of a whole chunk two bytes a character.
  #decode(bytes: Uint8Array): Line {
    const length = bytes[bytes.length - 1] === CR ? bytes.length - 1 : bytes.length
    return length > this.#maxBytes ? tooLong : this.#decoder.decode(bytes)
  }
}

/** The lines of a UTF-8 byte stream, ready to be used as rows. */
export const split = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>, maxBytes?: number): Stream.Stream<Line, E, R> =>
  Stream.mapAccum(
    bytes,
    () => new Splitter(maxBytes),
    (splitter, chunk) => [splitter, splitter.push(chunk)],
    { onHalt: (splitter) => splitter.end() }
  )
