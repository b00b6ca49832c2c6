// An embedder: library.js replay|live FILE
import { createReadStream } from "node:fs"
import { Lines, Pipeline } from "dipecs"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"

const [mode, path] = process.argv.slice(2)
const bytes = Stream.fromAsyncIterable(createReadStream(path), (error) => error)
await Effect.runPromise(Stream.runDrain(Pipeline[mode](Lines.split(bytes))))
