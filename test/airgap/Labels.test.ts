import { describe, expect, it } from "@effect/vitest"
import { Schema } from "effect"
import { Label } from "../../schema/Vocabulary.ts"
import * as Labels from "../../src/airgap/Labels.ts"
import { fold } from "../../src/airgap/labels/Folding.ts"
import { lexicons } from "../../src/airgap/labels/Lexicons.ts"
import { seeded } from "../support.ts"
import { messages } from "./labels/messages.ts"

const gives = (name: string, labels: ReadonlyArray<Label>, texts: ReadonlyArray<string>) =>
  it.each(texts)(`${name}: %j`, (text) => expect(Labels.of(text)).toEqual(labels))

describe.each(Object.entries(messages))("in %s", (_, { none, ...labelled }) => {
  it.each(Object.entries(labelled))("finds %s", (label, text) => expect(Labels.of(text)).toEqual([label]))
  it("leaves chat alone", () => expect(Labels.of(none)).toEqual([]))
})

describe("without a language", () => {
  gives(
    "finds a code",
    ["VerificationCode"],
    [
      "Zorp 482193 blen",
      "Zorp 482-193 blen",
      "48213 zorp blen",
      "Zorp\n4821",
      "Zorp blen: 4821",
      "Zorp [4821] blen",
      "G-48213 zorp",
      "<#> Zorp 4821 blen",
      "Zorp 4821 blen\nQx7+pLm2Rt9",
      "Zorp 4821\n\n@zorp.example #4821"
    ]
  )

  gives(
    "finds money",
    ["FinancialContext"],
    [
      "Zorp €12,50",
      "Zorp 12.50€",
      "Zorp 1 200 ₽",
      "Zorp CHF 40",
      "Zorp 40KES",
      "Zorp Rs.1,20,000",
      "Zorp -40 zł",
      "Zorp 1.234,50",
      "Zorp\n+1,250,000\nblen",
      "Zorp **** 4821",
      "Zorp XX4821",
      "Zorp *4821 $40",
      "4111 1111 1111 1111",
      "DE89 3704 0044 0532 0130 00"
    ]
  )

  gives(
    "leaves other numbers alone",
    [],
    [
      "see you at 18:30 on 12.03.2025",
      "2025-03-12",
      "call +44 7700 900123",
      "call 555-010-4477",
      "Order #482193 has shipped",
      "about 250000 people, 100-120 a day",
      "2019 was a good year",
      "it was only $5",
      "try 2 or 3 times",
      "version 10.12.3"
    ]
  )
})

describe("however it is typed", () => {
  gives(
    "finds a code",
    ["VerificationCode"],
    [
      "ＯＴＰ",
      "veri\u200bfication\u00a0 co\u00adde",
      "הקוד \u200e48\u200f21",
      "codigo de verificacion",
      "DOGRULAMA KODU",
      "Vash kod podtverzhdeniya",
      "您的驗證碼",
      "認証ｺｰﾄﾞ",
      "رَمْز التحـــقق",
      "Zorp 𝟒𝟖𝟐𝟏𝟗𝟑",
      "Your code 7K2M9Q",
      "Code: QWERTZ",
      "Your PIN is 482",
      "请填482193，10分钟"
    ]
  )

  gives(
    "finds money",
    ["FinancialContext"],
    ["Spisanie s karty", "轉帳５００元", "Zorp ١٢٫٥٠ €", "Zorp ￥１，２００ 支払"]
  )
})

describe("words, not substrings", () => {
  gives(
    "finds nothing",
    [],
    [
      "",
      "hi",
      "see you soon",
      "Update your profile",
      "An epic topic",
      "LinkedIn is blinking",
      "Write to ana@example.com",
      "Write to ana.dev@mail.example.org",
      "lunch @ 1 or @2",
      "Nice meeting you",
      "The hotpot was great",
      "Scan the barcode from 2019",
      "I got home.Come over"
    ]
  )
  gives("finds a file", ["FileMention"], ["Sent you a file: plan.pdf", "发来一个文件 plan.pdf", "Q3.XLSX", "📎"])
  gives("finds an image", ["ImageMention"], ["Sent a photo", "cat.jpeg", "看这个photo吧"])
  gives("finds a link", ["LinkAttachment"], ["https://example.test", "see example.com", "at ab.xyz/c"])
  gives("finds a mention", ["UserMentioned"], ["@ana look", "Team\nhey @Аня", "你好@小王"])
})

it("gives several labels in the vocabulary's order", () => {
  const text = "OTP 482193 for a payment of $12.50. Meeting, @ana: www.example.com, voice note, photo, file"
  expect(Labels.of(text)).toEqual(Label.literals)
})

it("knows every phrase that gives a label by itself", () => {
  const labelOf = {
    code: "VerificationCode",
    money: "FinancialContext",
    file: "FileMention",
    image: "ImageMention",
    audio: "AudioMessage",
    link: "LinkAttachment",
    mention: "UserMentioned",
    calendar: "CalendarInvitation"
  }
  const unknown = lexicons.flatMap((lexicon) =>
    Object.entries(labelOf).flatMap(([cue, label]) =>
      (lexicon[cue]?.split(/,\s*/) ?? []).filter((phrase) => !Labels.of(phrase.replace("*", "zzz")).includes(label))
    )
  )
  expect(unknown).toEqual([])
})

it.each(["1", "1,", "a.", "@", "$", "é", "\n<#>"])("reads to the end of a mebibyte of %j", (filler) => {
  expect(Labels.of(`${filler.repeat(2 ** 20 / filler.length)} a photo`)).toContain("ImageMention")
})

it("folds every character to a form that folds to itself", () => {
  const all = Array.from({ length: 0x20000 }, (_, point) => String.fromCodePoint(point)).join("|")
  const folded = fold(all)
  expect(fold(folded) === folded).toBe(true)
})

it.prop(
  "is total, and gives each label once and in order",
  [Schema.String],
  ([text]) => {
    const labels = Labels.of(text)
    expect(labels).toEqual(Label.literals.filter((label) => labels.includes(label)))
  },
  seeded(300)
)

const message = Schema.Literals(Object.values(messages).flatMap((language) => Object.values(language)))
const zero = Schema.Literals(["٠", "۰", "०", "০", "௦", "๐", "၀", "０", "𝟘"])

it.prop(
  "gives the same labels in any script's digits",
  [message, zero],
  ([text, zero]) => {
    const rewritten = text.replace(/\d/g, (digit) => String.fromCodePoint(Number(zero.codePointAt(0)) + Number(digit)))
    expect(Labels.of(rewritten)).toEqual(Labels.of(text))
  },
  seeded(300)
)

it.prop(
  "gives the same labels in capitals, with accents apart and with invisible characters",
  [message],
  ([text]) => {
    const spellings = [text.toUpperCase(), text.normalize("NFD"), [...text].join("\u200d")]
    for (const spelling of spellings) expect(Labels.of(spelling)).toEqual(Labels.of(text))
  },
  seeded(300)
)
