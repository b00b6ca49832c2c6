/** What reads the same in every language. */
import type { Lexicon } from "../Lexicon.ts"

export const signs: Lexicon = {
  currency: `$, €, £, ¥, ₹, ₽, ₺, ₴, ₪, ₩, ₫, ฿, ₦, ₱, ₸, ₾, ₼, ₵, ₡, ₲, ₭, ₮, ֏, ៛, ৳, ؋, r$, s/, /-, /=`,
  file: `📎, 📄, 📁, .pdf, .doc, .docx, .xls, .xlsx, .ppt, .pptx, .odt, .ods, .odp, .rtf, .txt, .csv, .epub, .hwp,
    .zip, .rar, .7z, .tar, .gz, .apk, .json`,
  image: `📷, 📸, 🖼, .jpg, .jpeg, .png, .gif, .webp, .heic, .bmp, .svg, .tiff`,
  audio: `🎤, 🎙, .mp3, .m4a, .ogg, .opus, .wav, .aac, .amr`,
  link: `🔗, http://, https://, ftp://, www.`,
  calendar: `📅, 📆, 🗓, .ics`,
  domain: `.com, .org, .net, .edu, .gov, .io, .dev, .app, .co.uk, .co.jp, .co.kr, .co.in, .co.id, .cn, .ru, .fr, .nl,
    .pl, .cz, .ua, .ir, .vn, .jp, .kr, .br, .eu`
}

/** ISO 4217, and the abbreviations that banks use in its place. */
export const currencies: Lexicon = {
  currencyCode: `aed, afn, ars, aud, azn, bdt, bgn, bhd, brl, bwp, byn, cad, cdf, chf, clp, cny, crc, czk, dkk, dzd,
    egp, etb, eur, gbp, ghs, gnf, gtq, hkd, hnl, huf, idr, ils, inr, iqd, irr, isk, jmd, jod, jpy, kes, kgs, khr,
    krw, kwd, kzt, lbp, lkr, lyd, mdl, mga, mkd, mmk, mnt, mur, mvr, mwk, mxn, myr, mzn, ngn, npr, nzd, omr, php,
    pkr, pln, pyg, qar, rsd, rur, rwf, sar, sdg, sgd, thb, tjs, tnd, ttd, twd, tzs, uah, ugx, usd, uyu, uzs, vnd,
    xaf, xof, yer, zar, zmw, zwg, ksh, kshs, tsh, ush, fcfa, cfa, ghc, frw, usdt, btc`,
  currency: `amd, aoa, bam, cop, dop, gel, nok, ron, rub, sek, ves, rmb, ntd, rs, nrs, rm, rp, tk, dh, dhs, sr, qr,
    kd, bs, gs, birr, naira, cedis, shs, euro, euros`,
  currencyHint: `all, bob, mad, pen, try, bd, br, da, dt, jd, le, mt, ro, d, f, k, n, p, q, r`
}

export const services: Lexicon = {
  code: `otp, otps, totp, mtan, smstan, pushtan, phototan`,
  money: `iban, cvv, cvc, neft, imps, rtgs, m-pesa, mpesa, airtel money, orange money, mobile money, moov money,
    mtn momo, tigo pesa, ecocash, telebirr, bkash, easypaisa, jazzcash, promptpay, qris`,
  moneyHint: `visa, mastercard, amex, maestro, rupay, mada, paypal, venmo, zelle, cash app, revolut, klarna,
    apple pay, google pay, gpay, paytm, phonepe, upi, vpa, pix, blik, bizum, swish, vipps, twint, sepa, spei, gcash,
    momo, paypay, gopay, ovo, atm, pos`
}
