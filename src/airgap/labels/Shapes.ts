/**
 * Evidence that needs no language, as patterns over folded text. Each does a bounded amount of work
 * at any one place, which keeps a search linear.
 */

/** Digits that are no part of a date, a time, an amount, a telephone number or an address on the web. */
const alone = (digits: RegExp): RegExp =>
  new RegExp(String.raw`(?<![\d+/=_]|\d[.,:-]|\d{3} )(?:${digits.source})(?![\d/%]|[.,:-]\d\d| \d{3})`)

/** 4821, 482193, 482-193 or 48 21 93. */
export const digitCode = alone(/\d{4,8}|\d{3}[ -]\d{3}|\d{4}[ -]\d{4}|\d\d \d\d \d\d/)

/** Anything that could be a code once the text speaks of one: 4821, 482 193, 7k2m9q or ab1-2cd. */
export const anyCode =
  /\d{4}|\d{3}[ -]\d{3}|\d \d \d \d|\d\d[ -]\d\d[ -]\d\d|[a-z]-?\d{1,3}-?[a-z]|\d[a-z]{1,6}\d|[a-z]\d\d|\d\d[a-z]{3}/

/** Six digits, unless they are a round sum, a range or a numbered order. */
export const sixDigits = alone(/(?<![a-z#])(?:\d{3}(?!000)|(?<!\()(?!\d\d0-\d\d0)\d{3}-)\d{3}(?![a-z])/)

/** A code that is shown off: a line of its own, in brackets, or after a colon at the end of a sentence. */
export const presentedCode =
  /(?:^|\n)(?:\d{4,8}|\d{3} \d{3})\.?\s?$|[[【「『"] ?\d{4,8} ?[\]】」』"]|[^\d\s] ?: ?(?!19|20)\d{4,6}(?:$|\n|[.。](?!\d))/

/** A code that opens the text, as in "48213 is your code". Four digits there are more often a year or a time. */
export const leadingCode = /(?:^|\n)\d{3,6}(?!00)\d\d [^\d\s]/

/** Android's SMS Retriever, WebOTP's last line, and a code with its sender's initials. */
export const codeFormat = /(?:^|\n)[<[]#[>\]][^]{0,140}?\d{3}|@[a-z\d.-]{4,64} #[a-z\d]{4}|\b(?:g|fb)-\d{5,8}\b/

/** The 11 characters that name an app to Android's SMS Retriever, on the last line. */
export const appHash = /\n(?=[a-z]{0,10}[\d+/])(?!\+?\d{10})[a-z\d+/]{11}\s?$/

export const number = /\d{3}/

/** 12.50 or 1,200, and no date or time of day. */
export const sum = /(?<![\d.,:/])\d{1,9}(?:[.,]\d{3}){0,4}[.,]\d{2,3}(?![\d:/]|[.,]\d| ?[ap]m\b)/

/** 1,234.50 or 1.234,50: nothing but money is written so. */
export const groupedSum = /\d(?:[,']\d{3}\.|[. ]\d{3},)\d\d(?!\d)/

/** +1,250,000 or -12.50 on a line of its own, as in a statement. */
export const signedSum = /(?:^|[\n:]) ?(?:[+-]\d{1,9}(?:[.,]\d{2,3}){1,4}|\d{1,9}(?:[.,]\d{2,3}){1,4}[+-]) ?(?:$|\n)/

/** The number of a transaction, an account or a payee. */
export const reference = /\d{9}/

/** xx1234, **** 1234 or 4111-xxxx. */
export const maskedCard = /(?:\*\*|xx)[ -]?\d{3,6}(?!\d)|\d{4}[ -]?(?:\*{4}|x{4})/

/** x1234, *1234 or ...1234. */
export const shortenedNumber = /(?:\*|\bx|\.\.)\d{3,4}(?!\d)/

export const cardNumber = /(?<!\d)[2-6]\d{3}(?:[ -]?\d{4}){3}(?!\d)/

export const iban = /\b[a-z]{2}\d\d ?[a-z\d]{4}(?: ?\d{4}){2}(?: ?[a-z\d]{4}){0,4}(?: ?\d{1,3})?\b/

/** "@ana", but not an e-mail address, "@ 5pm" or WebOTP's "@example.com". */
export const handle = /@(?<![\w.+-]@)(?![a-z\d-]{1,63}\.[a-z]{2})[a-z_\u0370-\u1fff\u3040-\ud7a3]/

/** "example.xyz/page", whatever the domain. */
export const hostWithPath = /[a-z\d]\.[a-z]{2,6}\/[a-z\d]/
