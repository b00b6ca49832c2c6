/** Damage to JSON as text, so that it can be deeper than anything can print. */
import { fuzz, marker } from "./Mangler.ts"

export const nested = (depth) => "[".repeat(depth) + "]".repeat(depth)

const keys = ["__proto__", "constructor", "toString", "", "$from", "$ref", "id", "\ud800", marker]

// oxfmt-ignore
const values = [
  "null", "true", "0", "-1", "0.5", "1e999", "9007199254740993", '""', '"\\ud800"', '"\\u0000"', '"__proto__"', '"constructor"',
  "[]", "{}", "[null]", '{"toString":1,"valueOf":1}', '{"__proto__":{"polluted":1}}', `"${marker}"`, `{"${marker}":"${marker}"}`,
  nested(60), nested(20_000), `"${"x".repeat(70_000)}"`
]

const spoiler = (mangler) => {
  const [below, pick] = [(bound) => mangler.below(bound), (items) => mangler.pick(items)]

  /** As JSON, with about one part in `odds` replaced, dropped or renamed. */
  const json = (value, odds = 12) => {
    if (below(odds) === 0) return pick(values)
    if (Array.isArray(value)) return `[${value.map((item) => json(item, odds))}]`
    if (typeof value !== "object" || value === null) return JSON.stringify(value)
    return `{${Object.entries(value)
      .filter(() => below(2 * odds) > 0)
      .map(([key, item]) => `${JSON.stringify(below(2 * odds) ? key : pick(keys))}:${json(item, odds)}`)}}`
  }

  const text = (sound) => (below(4) ? mangler.text(sound) : sound)

  return { pick, json, text, either: (value) => (below(3) ? json(value) : text(JSON.stringify(value))) }
}

export const spoil = (runs, attempt) => fuzz(runs, (mangler) => attempt(spoiler(mangler)))
