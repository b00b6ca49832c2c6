/**
 * What one language says about each label, as lists of phrases with commas between them.
 *
 * A phrase is written as it is spelt and is folded like the text. It matches whole words, where its
 * script has them: `pay*` is any word that starts so, and `*code` a compound that ends so. Every
 * lexicon applies to every text, so an everyday word of another language belongs in a longer phrase.
 * No phrase starts with a digit.
 */
export interface Lexicon {
  /** Names a one-time code beyond doubt. */
  readonly code?: string
  /** Names a code or a secret of any kind. */
  readonly codeWord?: string
  /** Is said around a code: sign in, do not share, valid for. */
  readonly codeHint?: string
  /** Is said by banks and wallets, and hardly by friends. */
  readonly money?: string
  /** Is said by banks and wallets, and by friends too. */
  readonly moneyHint?: string
  /** A currency as only a bank writes it. */
  readonly currencyCode?: string
  /** A currency as anybody writes it. */
  readonly currency?: string
  /** A currency that is also an everyday word or a single letter. */
  readonly currencyHint?: string
  /** Comes before the last digits of a card or an account. */
  readonly lastDigits?: string
  readonly file?: string
  readonly image?: string
  readonly audio?: string
  readonly link?: string
  readonly mention?: string
  readonly calendar?: string
  /** Ends a host name. */
  readonly domain?: string
  /** Means nothing to us, and hides the shorter phrase in it: "zip code". */
  readonly neutral?: string
}
