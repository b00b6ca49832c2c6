/** A configuration file with every setting at its default, commented out. */
import * as Arr from "effect/Array"
import * as Predicate from "effect/Predicate"
import * as Keys from "./Keys.ts"

/** For the values that settings have, TOML differs from JSON only in its tables. */
export const toml = (value: unknown): string => {
  if (Array.isArray(value)) return `[${value.map(toml).join(", ")}]`
  if (!Predicate.isObject(value)) return JSON.stringify(value)
  return `{${Object.entries(value)
    .map(([key, each]) => ` ${JSON.stringify(key)} = ${toml(each)}`)
    .join(",")} }`
}

const entry = ({ description, fallback, name }: Keys.Key): string =>
  `## ${description}\n# ${Keys.lastPartOf(name)} = ${toml(fallback)}\n`

export const text = (): string => {
  const sections = Arr.groupBy(Keys.all, ({ name }) => Keys.sectionOf(name))
  const parts = Object.entries(sections).flatMap(([section, keys]) => [
    ...(section ? [`[${section}]`] : []),
    ...keys.map(entry)
  ])
  return ["## The settings of dipecs, at their defaults. To change one, take the # off its line.\n", ...parts].join(
    "\n"
  )
}
