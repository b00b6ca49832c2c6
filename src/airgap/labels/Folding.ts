/**
 * Gives the many ways to type one thing a single spelling: lower case, ASCII digits, one space, no
 * accents, vowel points or invisible characters, and one form of each letter.
 */

/** Pairs of a character and its folded form, where Unicode's own decomposition does not give it. */
const variants = [
  "ıi łl đd ðd øo ßss æae œoe əe ςσ ґг",
  "يی ىی ېی ےی كک ةه ہه ھه ەه ٱا ٫. ٬, ،、",
  "‐- ‑- ‒- –- —- −- ’' ‘' •* ●* ∗* ·* ×x",
  // As "," it would join the numbers on its two sides.
  "，、",
  "驗验 證证 証证 碼码 認认 確确 動动 態态 簡简 訊讯 錄录 陸陆 註注 冊册 權权 啟启 機机 隨随 時时 臨临 間间 請请",
  "洩泄 訴诉 內内 鐘钟 輸输 綁绑 銀银 帳账 賬账 戶户 號号 餘余 額额 轉转 匯汇 費费 還还 貸贷 繳缴 儲储 幣币 單单",
  "錢钱 紅红 發发 領领 結结 價价 現现 資资 記记 籤签 簽签 訂订 購购 買买 實实 應应 計计 筆笔 塊块 圓圆 歐欧 臺台",
  "檔档 圖图 語语 鏈链 連连 網网 會会 議议 約约 預预 曆历 視视 頻频 話话 電电 條条 張张 貼贴 標标 寶宝 華华 數数",
  "為为 後后 來来 傳传 參参 與与 務务 稅税 獲获 贖赎 劃划 過过 郵邮 優优 維维 錯错 誤误 換换 慶庆"
]

/** Accents, Hebrew and Arabic vowel points, nuktas, kana voicing marks, keycaps and variation selectors. */
const marks = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u093c\u09bc\u3099\u309a\u20e3\ufe00-\ufe0f]/g
/** The soft hyphen, the tatweel, and characters of no width or that only set the direction. */
const invisibles = /[\u00ad\u0640\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g
const digit = /\p{Nd}/u
const lineBreak = /[\n\r\u0085\u2028\u2029]/
const blank = /\s/

const UNSEEN = 0
const KEPT = 1
const CHANGED = 2
const PLANES_WITH_VARIANTS = 2

const fates = new Uint8Array(PLANES_WITH_VARIANTS << 16)
const changes = new Map<number, string>()

const learnVariants = (): void => {
  for (const pair of variants.join(" ").split(" ")) {
    changes.set(pair.charCodeAt(0), pair.slice(1))
    fates[pair.charCodeAt(0)] = CHANGED
  }
}

/** Unicode lays each script's digits out from zero to nine, and some scripts end to end. */
const valueOfDigit = (point: number): number => {
  let zero = point
  while (digit.test(String.fromCodePoint(zero - 1))) zero--
  return (point - zero) % 10
}

const isIdeographOrHangul = (point: number): boolean =>
  (point >= 0x3400 && point <= 0x9fff) || (point >= 0xac00 && point <= 0xd7a3)

const foldedForm = (point: number): string => {
  const character = String.fromCodePoint(point)
  if (isIdeographOrHangul(point)) return character
  const parts = character.normalize("NFKD").toLowerCase().replace(marks, "").replace(invisibles, "")
  if (parts !== character) return fold(parts)
  if (lineBreak.test(character)) return "\n"
  if (blank.test(character)) return " "
  return point > 0x7f && digit.test(character) ? String(valueOfDigit(point)) : character
}

const learn = (point: number): number => {
  const folded = foldedForm(point)
  const fate = folded === String.fromCodePoint(point) ? KEPT : CHANGED
  if (fate === CHANGED) changes.set(point, folded)
  return (fates[point] = fate)
}

const unfolded = /[^ -~\n]/
const spaces = / {2,}/g
const hangulInParts = /[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?/g

const composeHangul = (text: string): string => text.replace(hangulInParts, (parts) => parts.normalize("NFC"))

const replaceCharacters = (text: string): string => {
  if (changes.size === 0) learnVariants()
  let folded = ""
  let copied = 0
  for (let at = 0; at < text.length; at++) {
    const point = text.codePointAt(at) ?? 0
    const start = point > 0xffff ? at++ : at
    const fate = fates[point] ?? KEPT
    if ((fate === UNSEEN ? learn(point) : fate) === KEPT) continue
    folded += text.slice(copied, start) + changes.get(point)
    copied = at + 1
  }
  return folded + text.slice(copied)
}

export const fold = (text: string): string => {
  const lower = text.toLowerCase()
  const folded = unfolded.test(lower) ? replaceCharacters(composeHangul(lower)) : lower
  return folded.includes("  ") ? folded.replace(spaces, " ") : folded
}
