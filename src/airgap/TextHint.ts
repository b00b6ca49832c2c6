/** Reduces a text to its length and script. */
import type { TextHint } from "../../schema/SanitizedEvent.ts"
import type { Script } from "../../schema/Vocabulary.ts"

const scripts: ReadonlyArray<readonly [Script, RegExp]> = [
  ["Latin", /\p{Script=Latin}/u],
  ["Hanzi", /\p{Script=Han}/u],
  ["Cyrillic", /\p{Script=Cyrillic}/u],
  ["Arabic", /\p{Script=Arabic}/u]
]

const surrogatePair = /[\ud800-\udbff][\udc00-\udfff]/g
const notEmoji =
  /[^\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\s\p{Join_Control}\p{Variation_Selector}]/u

const scriptOf = (text: string): Script => {
  let found: Script = "Unknown"
  for (const [script, letter] of scripts) {
    if (letter.test(text)) found = found === "Unknown" ? script : "Mixed"
  }
  return found
}

/** Null for a text with nothing in it. */
export const of = (text: string): TextHint | null => {
  if (text.trim() === "") return null
  const script = scriptOf(text)
  return {
    length_chars: text.length - (text.match(surrogatePair)?.length ?? 0),
    script,
    is_emoji_only: script === "Unknown" && !notEmoji.test(text)
  }
}
