/** The things that a text can show, one bit each, so that a set of them is a number. */
import type { Lexicon } from "./Lexicon.ts"

/** Cues that no lexicon lists: they come from what surrounds a phrase. */
type Derived = "digit" | "amount" | "formalAmount" | "maskedNumber" | "secondMoneyHint" | "host"

export type Cue = keyof Lexicon | Derived

export type Cues = number

export const bit: Readonly<Record<Cue, Cues>> = {
  code: 1 << 0,
  codeWord: 1 << 1,
  codeHint: 1 << 2,
  money: 1 << 3,
  moneyHint: 1 << 4,
  currencyCode: 1 << 5,
  currency: 1 << 6,
  currencyHint: 1 << 7,
  lastDigits: 1 << 8,
  file: 1 << 9,
  image: 1 << 10,
  audio: 1 << 11,
  link: 1 << 12,
  mention: 1 << 13,
  calendar: 1 << 14,
  domain: 1 << 15,
  neutral: 1 << 16,
  digit: 1 << 17,
  amount: 1 << 18,
  formalAmount: 1 << 19,
  maskedNumber: 1 << 20,
  secondMoneyHint: 1 << 21,
  host: 1 << 22
}

export const setOf = (cues: ReadonlyArray<Cue>): Cues => cues.reduce((set, cue) => set | bit[cue], 0)
