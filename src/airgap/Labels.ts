/**
 * Says what a notification's text is about. The text is folded and scanned once for cues, and the
 * rules below turn cues into labels. They lean towards the two sensitive labels: a false alarm keeps
 * a window on the device, while a miss may send it to the cloud.
 */
import type { Label } from "../../schema/Vocabulary.ts"
import { type Cue, setOf } from "./labels/Cue.ts"
import { fold } from "./labels/Folding.ts"
import { lexicons } from "./labels/Lexicons.ts"
import { Phrases } from "./labels/Phrases.ts"
import { scan } from "./labels/Scanner.ts"
import * as Shapes from "./labels/Shapes.ts"

type Rule = readonly [label: Label, cues: ReadonlyArray<Cue>, shape?: RegExp, maxLength?: number]

/** Two text messages' worth. In a longer text, a number alone says little. */
const SHORT = 320

/** A rule holds when the text has all its cues and its shape. In the order of `Label.literals`. */
const rules: ReadonlyArray<Rule> = [
  ["FileMention", ["file"]],
  ["ImageMention", ["image"]],
  ["AudioMessage", ["audio"]],

  ["LinkAttachment", ["link"]],
  ["LinkAttachment", ["host"]],
  ["LinkAttachment", [], Shapes.hostWithPath],

  ["UserMentioned", ["mention"]],
  ["UserMentioned", [], Shapes.handle],

  ["CalendarInvitation", ["calendar"]],

  ["FinancialContext", ["money"]],
  ["FinancialContext", ["formalAmount"]],
  ["FinancialContext", ["maskedNumber"]],
  ["FinancialContext", ["moneyHint", "amount"]],
  ["FinancialContext", ["amount"], Shapes.shortenedNumber],
  ["FinancialContext", ["amount"], Shapes.reference],
  ["FinancialContext", ["moneyHint", "digit"], Shapes.sum],
  ["FinancialContext", ["moneyHint", "digit"], Shapes.shortenedNumber],
  ["FinancialContext", ["secondMoneyHint", "digit"], Shapes.number],
  ["FinancialContext", ["digit"], Shapes.groupedSum],
  ["FinancialContext", ["digit"], Shapes.signedSum],
  ["FinancialContext", ["digit"], Shapes.maskedCard],
  ["FinancialContext", ["digit"], Shapes.cardNumber],
  ["FinancialContext", ["digit"], Shapes.iban],

  ["VerificationCode", ["code"]],
  ["VerificationCode", ["codeWord", "digit"], Shapes.anyCode],
  ["VerificationCode", ["codeWord", "codeHint"]],
  ["VerificationCode", ["codeHint", "digit"], Shapes.digitCode],
  ["VerificationCode", ["digit"], Shapes.codeFormat],
  ["VerificationCode", ["digit"], Shapes.sixDigits, SHORT],
  ["VerificationCode", ["digit"], Shapes.presentedCode, SHORT],
  ["VerificationCode", ["digit"], Shapes.leadingCode, SHORT],
  ["VerificationCode", ["digit"], Shapes.appHash, SHORT]
]

const checks = rules.map(([label, cues, shape, maxLength = Infinity]) => ({
  label,
  needs: setOf(cues),
  shape,
  maxLength
}))

let phrases: Phrases | undefined

export const of = (text: string): Array<Label> => {
  const folded = fold(text)
  const cues = scan((phrases ??= new Phrases(lexicons)), folded)
  const labels: Array<Label> = []
  for (const { label, needs, shape, maxLength } of checks) {
    if ((cues & needs) !== needs || folded.length > maxLength || labels.includes(label)) continue
    if (shape === undefined || shape.test(folded)) labels.push(label)
  }
  return labels
}
