/** Every kind of source, by the word that names it. */
import * as Effect from "effect/Effect"
import * as Finding from "../Finding.ts"
import * as ActivityWatch from "./activitywatch/ActivityWatch.ts"
import * as File from "./file/File.ts"
import * as Socket from "./Socket.ts"
import { type Source, SourceError } from "./Source.ts"
import * as Stdin from "./Stdin.ts"

/** Its rows come through the API, so it has nothing of its own to run. */
export const http: Source = {
  name: "http",
  run: Effect.never,
  check: Effect.succeed([Finding.works("http", "takes uploads")])
}

/** The key is how the source is written. */
const kinds: Readonly<Record<string, (argument: string) => Source>> = {
  "file:PATH": File.source,
  stdin: Stdin.source,
  "socket:PATH": Socket.source,
  activitywatch: ActivityWatch.source,
  "activitywatch:URL": ActivityWatch.source,
  http: () => http
}

const choices = `Sources are ${Object.keys(kinds).join(", ")}.`

const parseOne = (text: string): Effect.Effect<Source, SourceError> => {
  const [, word = "", argument = ""] = /^([^:]*):?(.*)$/s.exec(text) ?? []
  const form = Object.keys(kinds).find(
    (each) => each.split(":")[0] === word.toLowerCase() && each.includes(":") === (argument !== "")
  )
  const source = kinds[form ?? ""]?.(argument)
  return source
    ? Effect.succeed(source)
    : Effect.fail(new SourceError({ message: `"${text}" is no source. ${choices}` }))
}

/** A source that is named twice runs once. */
export const parse = (texts: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Source>, SourceError> =>
  texts.length === 0
    ? Effect.fail(new SourceError({ message: `There is nothing to watch: name a --source. ${choices}` }))
    : Effect.map(Effect.forEach(texts, parseOne), (sources) => [
        ...new Map(sources.map((source) => [source.name, source])).values()
      ])
