/** Every lexicon. A language that is exported from one of these modules needs no other mention. */
import type { Lexicon } from "./Lexicon.ts"
import * as EastAsian from "./lexicons/EastAsian.ts"
import * as Germanic from "./lexicons/Germanic.ts"
import * as MiddleEastern from "./lexicons/MiddleEastern.ts"
import * as Romance from "./lexicons/Romance.ts"
import * as SensitiveOnly from "./lexicons/SensitiveOnly.ts"
import * as Slavic from "./lexicons/Slavic.ts"
import * as SouthAsian from "./lexicons/SouthAsian.ts"
import * as Universal from "./lexicons/Universal.ts"

const groups: ReadonlyArray<Readonly<Record<string, Lexicon>>> = [
  Universal,
  Germanic,
  Romance,
  Slavic,
  MiddleEastern,
  SouthAsian,
  EastAsian,
  SensitiveOnly
]

export const lexicons: ReadonlyArray<Lexicon> = groups.flatMap((group) => Object.values(group))
