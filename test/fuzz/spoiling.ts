// Spoils sound JSON and text, from a seed. For a long campaign: SPOIL_SEED=7 SPOIL_TIMES=100 vitest run test/fuzz

export const marker = "Qz7marker"

export const nested = (depth) => "[".repeat(depth) + "]".repeat(depth)

const keys = ["__proto__", "constructor", "toString", "", "$from", "$ref", "id", "\ud800", marker]

// oxfmt-ignore
const values = [
  "null", "true", "0", "-1", "0.5", "1e999", "9007199254740993", '""', '"\\ud800"', '"\\u0000"', '"__proto__"', '"constructor"',
  "[]", "{}", "[null]", '{"toString":1,"valueOf":1}', '{"__proto__":{"polluted":1}}', `"${marker}"`, `{"${marker}":"${marker}"}`,
  nested(60), nested(20_000), `"${"x".repeat(70_000)}"`
]

const scraps = [..."{}[]\",:=\\.#'\n\r\0 \ufeff\u00e9", "<think>", "</think>", "```", "__proto__", marker]

/** `count` spoilers, each of which makes its own choices. */
export const spoilers = function* (count) {
  let state = Number(process.env.SPOIL_SEED ?? 1)
  const below = (limit) => Math.floor(((state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32) * limit)
  const pick = (items) => items[below(items.length)]

  /** As JSON, with about one part in `odds` replaced, dropped or renamed. */
  const json = (value, odds = 12) => {
    if (below(odds) === 0) return pick(values)
    if (Array.isArray(value)) return `[${value.map((item) => json(item, odds))}]`
    if (typeof value !== "object" || value === null) return JSON.stringify(value)
    return `{${Object.entries(value)
      .filter(() => below(2 * odds) > 0)
      .map(([key, item]) => `${JSON.stringify(below(2 * odds) ? key : pick(keys))}:${json(item, odds)}`)}}`
  }

  /** With up to two spans cut, repeated or replaced. */
  const text = (sound) => {
    let spoilt = sound
    for (let edits = below(3); edits > 0; edits--) {
      const from = below(spoilt.length + 1)
      const span = spoilt.slice(from, from + below(12))
      const instead = pick(["", pick(scraps), pick(scraps), pick(values), span.repeat(pick([2, 5000]))])
      spoilt = spoilt.slice(0, from) + instead + spoilt.slice(from + span.length)
    }
    return spoilt
  }

  for (let left = count * Number(process.env.SPOIL_TIMES ?? 1); left > 0; left--)
    yield { pick, json, text, either: (value) => (below(3) ? json(value) : text(JSON.stringify(value))) }
}
