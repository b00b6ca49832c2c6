/** Where words begin and end in folded text. */

/**
 * The letters and vowel signs of scripts that put spaces between words. Chinese, Japanese and Thai
 * do not, and Korean joins particles to its words, so their phrases match anywhere.
 */
const letters: ReadonlyArray<readonly [script: string, first: number, last: number]> = [
  ["Latin", 0x61, 0x7a],
  ["Latin extensions", 0xdf, 0x2af],
  ["Greek, Cyrillic, Armenian", 0x370, 0x587],
  ["Hebrew", 0x5d0, 0x5f2],
  ["Arabic", 0x620, 0x64a],
  ["Arabic extensions", 0x671, 0x6d3],
  ["Devanagari", 0x900, 0x963],
  ["Bengali", 0x980, 0x9f1],
  ["Gurmukhi to Sinhala", 0xa00, 0xdf3],
  ["Georgian", 0x10d0, 0x10fa],
  ["Ethiopic", 0x1200, 0x135f]
]

/** Arabic and Hebrew write "the", "and", "to" and the like as the first letters of the next word. */
const proclitics = "الوبفהובלמשכ"

const LETTER = 1
const PROCLITIC = 2

const kinds = new Uint8Array(0x10000)
for (const [, first, last] of letters) kinds.fill(LETTER, first, last + 1)
for (const letter of proclitics) kinds[letter.charCodeAt(0)] = PROCLITIC

export const isLetter = (unit: number): boolean => kinds[unit] !== 0

export const isProclitic = (unit: number): boolean => kinds[unit] === PROCLITIC

export const isDigit = (unit: number): boolean => unit >= 0x30 && unit <= 0x39

export const continuesAt = (text: string, at: number): boolean => at < text.length && isLetter(text.charCodeAt(at))
