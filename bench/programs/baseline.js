// The yardstick: it only reads a file and parses each line.
import { createReadStream } from "node:fs"

let unfinished = ""
createReadStream(process.argv[2], { encoding: "utf8", highWaterMark: 256 * 1024 }).on("data", (text) => {
  const lines = (unfinished + text).split("\n")
  unfinished = lines.pop()
  lines.forEach((line) => JSON.parse(line))
})
