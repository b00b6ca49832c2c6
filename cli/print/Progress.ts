/** A progress bar on stderr. It appears only on a terminal, and only once the work has proved slow. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Input } from "../Files.ts"

const quietMs = 500
const frameMs = 100
const width = 30
const clearLine = "\r\u001b[K"

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`

const frame = (done: number, total: number): string => {
  if (total === 0) return `${megabytes(done)} read`
  const share = Math.min(done / total, 1)
  const bar = "█".repeat(Math.round(share * width)).padEnd(width, "░")
  return `${bar} ${Math.floor(share * 100)}%  ${megabytes(done)} of ${megabytes(total)}`
}

export const track = ({ bytes, info }: Input): Input["bytes"] => {
  if (!process.stderr.isTTY) return bytes
  const total = info?.type === "File" ? Number(info.size) : 0
  let done = 0
  let nextFrameMs = performance.now() + quietMs
  return bytes.pipe(
    Stream.tap((chunk) =>
      Effect.sync(() => {
        done += chunk.length
        if (performance.now() < nextFrameMs) return
        nextFrameMs = performance.now() + frameMs
        process.stderr.write(clearLine + frame(done, total))
      })
    ),
    Stream.ensuring(Effect.sync(() => process.stderr.write(clearLine)))
  )
}
