/** Says what a notification's text is about. */
import type { Label } from "../../schema/Vocabulary.ts"

const evidence: ReadonlyArray<readonly [Label, RegExp]> = [
  ["FileMention", /\b(?:files?|documents?|attachments?)\b|\.(?:pdf|docx?|xlsx?|pptx?|zip)\b|文件|附件|文档/i],
  ["ImageMention", /\b(?:photos?|images?|pictures?|screenshots?)\b|\.(?:jpe?g|png|gif)\b|图片|照片|截图/i],
  ["AudioMessage", /\b(?:voice|audio) (?:message|note)\b|\bvoicemail\b|语音/i],
  ["LinkAttachment", /\bhttps?:\/\/|\bwww\.|链接/i],
  ["UserMentioned", /(?<![\w.])@[\p{L}_]|\bmentioned you\b|提到了你/iu],
  ["CalendarInvitation", /\b(?:meeting|invitation|calendar|appointment)\b|会议|日程|邀请/i],
  [
    "FinancialContext",
    /\b(?:payment|balance|debited|credited|transaction|invoice|bank)\b|[$€£¥₹] ?\d|支付|转账|余额|银行/i
  ],
  [
    "VerificationCode",
    /\b(?:otp|passcode|(?:verification|security|login|one-time) code|code is)\b|验证码|校验码|动态码/i
  ]
]

export const of = (text: string): Array<Label> => evidence.filter(([, sign]) => sign.test(text)).map(([label]) => label)
