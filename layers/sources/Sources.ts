/** From what `--source` says to the sources that run. */
import * as Effect from "effect/Effect"
import * as Finding from "../Finding.ts"
import * as Kinds from "./Kinds.ts"
import { type Source, SourceError } from "./Source.ts"

/** Its rows come through the API, so it has nothing of its own to run. */
export const http: Source = {
  name: "http",
  run: Effect.never,
  check: Effect.succeed([Finding.works("http", "takes uploads")])
}

const kinds: Readonly<Record<string, (argument: string) => Source | ReadonlyArray<Source>>> = {
  ...Kinds,
  http: () => http
}

const choices = `Sources are ${Object.keys(kinds).join(", ")}.`

const parseOne = (text: string): Effect.Effect<ReadonlyArray<Source>, SourceError> => {
  const [, word = "", argument = ""] = /^([^:]*):?(.*)$/s.exec(text) ?? []
  const fits = (form: string): boolean => form.includes("[") || form.includes(":") === (argument !== "")
  const kind = Object.entries(kinds).find(([form]) => form.split(/\W/)[0] === word.toLowerCase() && fits(form))?.[1]
  return kind
    ? Effect.succeed([kind(argument)].flat())
    : Effect.fail(new SourceError({ message: `"${text}" is no source. ${choices}` }))
}

/** Two that tell the same machine's focus would each bring every switch, one of them late. The one that was named stays. */
const withOneFocus = (sources: ReadonlyArray<Source>): ReadonlyArray<Source> => {
  const rivals = ["activitywatch:", "activitywatch", "linux:focus"].flatMap((start) =>
    sources.filter(({ name, speaksFor }) => speaksFor === "host" && name.startsWith(start))
  )
  return sources.filter((source) => source === rivals[0] || !rivals.includes(source))
}

/** A source that is named twice runs once. */
export const parse = (texts: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Source>, SourceError> =>
  texts.length === 0
    ? Effect.fail(new SourceError({ message: `There is nothing to watch: name a --source. ${choices}` }))
    : Effect.map(Effect.forEach(texts, parseOne), (sources) =>
        withOneFocus([...new Map(sources.flat().map((source) => [source.name, source])).values()])
      )

/** A source that takes longer than `patienceMs` to say gets the benefit of the doubt. */
export const check = (
  sources: ReadonlyArray<Source>,
  patienceMs: number = Infinity
): Effect.Effect<ReadonlyArray<Finding.Finding>> =>
  Effect.map(
    Effect.forEach(
      sources,
      ({ check, name }) =>
        Effect.timeoutOrElse(check, {
          duration: patienceMs,
          orElse: () => Effect.succeed([Finding.works(name, "is slow to answer")])
        }),
      { concurrency: "unbounded" }
    ),
    (all) => all.flat()
  )
