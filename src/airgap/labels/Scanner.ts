/** Reads folded text once, from left to right, and collects its cues. */
import { bit, type Cue, type Cues, setOf } from "./Cue.ts"
import { COMPOUND, type Match, type Phrases, WORD } from "./Phrases.ts"
import * as Words from "./Words.ts"

interface Neighbour {
  readonly of: Cue
  readonly before?: RegExp
  readonly after?: RegExp
  readonly shows: Cue
}

/** What a phrase shows when something stands right before it or right after it. */
const neighbours: ReadonlyArray<Neighbour> = [
  { of: "currencyCode", before: /(?<=\d\)? ?)/y, after: /[.:]?\s?[-+(]?\.?\d/y, shows: "formalAmount" },
  { of: "currency", before: /(?<=\d(?:[.,]-| ?[k万千])? ?)/y, after: /[.:]?\s?[-+]?\.?\d/y, shows: "amount" },
  {
    of: "currency",
    before: /(?<=(?:\d[.,]\d\d|\d[.,' ]\d{3}|[-+]\d{1,9}) ?)/y,
    after: /[.:]?\s?(?:[-+]\d|\d{1,9}[.,']\d\d|\d{1,3} \d{3}(?!\d))/y,
    shows: "formalAmount"
  },
  { of: "currencyHint", before: /(?<=\d[.,]?\d\d ?)/y, after: /\.? ?\d[.,]?\d\d/y, shows: "amount" },
  { of: "codeWord", after: /(?: is)? ?: ?[a-z\d-]{4,12}(?:$|[\n.,。、])/y, shows: "code" },
  { of: "codeWord", after: /(?: is)? ?:? ?\d{3}/y, shows: "code" },
  { of: "lastDigits", after: /[ :.#(*x-]{0,12}\d{3}/y, shows: "maskedNumber" },
  {
    of: "domain",
    // A host name that neither ends nor starts an e-mail address.
    before: /(?<=(?:^|[^\w@.-])[a-z\d][a-z\d.-]{0,63})(?![\w.+-]{1,64}@)/y,
    shows: "host"
  }
]

const hasNeighbours = setOf(neighbours.map(({ of }) => of))

const MAX_PROCLITICS = 3
const SHORTEST_COMPOUND_HEAD = 3
const SHORTEST_COMPOUND_TAIL = 3

const holdsAt = (pattern: RegExp | undefined, text: string, at: number): boolean => {
  if (pattern === undefined) return false
  pattern.lastIndex = at
  return pattern.test(text)
}

const cuesAround = (text: string, start: number, { cues, end }: Match): Cues => {
  let found = 0
  for (const { of, before, after, shows } of neighbours) {
    if ((cues & bit[of]) !== 0 && (holdsAt(before, text, start) || holdsAt(after, text, end))) found |= bit[shows]
  }
  return found
}

const endOfWord = (text: string, from: number): number => {
  let end = from
  while (Words.continuesAt(text, end)) end++
  return end
}

/** A phrase that starts within a word: after its proclitics, or as the tail of a compound. */
const matchWithin = (phrases: Phrases, text: string, start: number, end: number): Match | undefined => {
  let match: Match | undefined
  for (let at = start; !match && at < start + MAX_PROCLITICS && Words.isProclitic(text.charCodeAt(at)); at++) {
    match = phrases.match(text, at + 1, WORD)
  }
  for (let at = start + SHORTEST_COMPOUND_HEAD; !match && at <= end - SHORTEST_COMPOUND_TAIL; at++) {
    match = phrases.match(text, at, COMPOUND)
  }
  return match
}

export const scan = (phrases: Phrases, text: string): Cues => {
  let cues = 0
  let lastMoneyHint = 0
  for (let at = 0; at < text.length;) {
    const unit = text.charCodeAt(at)
    if (unit <= 0x20 || Words.isDigit(unit)) {
      if (unit > 0x20) cues |= bit.digit
      at++
      continue
    }
    const end = Words.isLetter(unit) ? endOfWord(text, at + 1) : at + 1
    const match = phrases.match(text, at, WORD) ?? matchWithin(phrases, text, at, end)
    if (match === undefined) {
      at = end
      continue
    }
    cues |= match.cues
    if ((match.cues & hasNeighbours) !== 0) cues |= cuesAround(text, at, match)
    if ((match.cues & bit.moneyHint) !== 0) {
      if (lastMoneyHint !== 0 && lastMoneyHint !== match.phrase) cues |= bit.secondMoneyHint
      lastMoneyHint = match.phrase
    }
    at = Words.continuesAt(text, match.end - 1) ? endOfWord(text, match.end) : match.end
  }
  return cues
}
