/** Further languages, for the two labels that keep a window from the cloud. */
import type { Lexicon } from "../Lexicon.ts"

export const swahili: Lexicon = {
  code: `msimbo wa uthibitisho, msimbo wa kuthibitisha, nambari ya uthibitisho, namba ya uthibitisho`,
  codeWord: `msimbo, nenosiri, namba ya siri, nambari ya siri`,
  codeHint: `uthibitisho, kuthibitisha, usimpe, usishiriki`,
  money: `imethibitishwa, salio lako, salio jipya, salio ni, muamala, miamala`,
  moneyHint: `umepokea, umetuma, umelipa, umetoa, umeweka, imetumwa, malipo, akaunti, kiasi, ada, benki, mkopo`,
  currency: `shilingi`
}

/** Swedish, Danish and Norwegian. */
export const nordic: Lexicon = {
  code: `engångskod*, engangskode*, engångslösenord, engangspassord, verifieringskod*, bekräftelsekod*,
    säkerhetskod*, bekræftelseskode*, bekreftelseskode*, sikkerhedskode*, sikkerhetskode*`,
  codeWord: `koden, *kod, *kode, lösenord, passord`,
  codeHint: `logga in, logg inn, log ind, bekräfta, bekræft, bekreft, giltig, gyldig`,
  money: `kortköp, kortkjøp, överföring, overførsel, insättning, inbetalning, indbetaling, innbetaling`,
  moneyHint: `betalning*, betalt, betalat, belopp, beløb, beløp, köp, kjøp, uttag, kortet`,
  currency: `kr, kronor, kroner`,
  neutral: `rabattkod, rabattkode, rabatkode`
}

export const finnish: Lexicon = {
  code: `vahvistuskoodi*, varmennuskoodi*, turvakoodi*, kertakäyttö*, kirjautumiskoodi*`,
  codeWord: `koodi*, *koodi, *koodisi, salasana*, tunnusluku*, avainluku*`,
  codeHint: `vahvist*, kirjaut*, voimassa`,
  money: `tilisiirto*, korttimaksu*, tililtäsi, tilillesi`,
  moneyHint: `maksu*, maksoit, tili, tilin, laskun, laskusi, osto, veloit*, pankki*`,
  currency: `euroa`
}

export const romanian: Lexicon = {
  code: `cod de verificare, codul de verificare, cod de confirmare, codul de confirmare, cod de securitate,
    codul de securitate, cod de autentificare, cod de activare`,
  codeWord: `cod de, cod:, codul`,
  codeHint: `valabil, autentific*, nu divulga`,
  money: `sold disponibil, soldul, tranzacți*`,
  moneyHint: `plata cu, plătit, cardul*, contul*, încasare, retragere`,
  currencyHint: `lei`
}

export const hungarian: Lexicon = {
  code: `ellenőrző kód*, megerősítő kód*, biztonsági kód*, hitelesítő kód*, belépési kód*, egyszer használatos`,
  codeWord: `kódja, kódod, kódot, jelszó*, jelszav*`,
  codeHint: `belépés*, bejelentkez*, érvényes`,
  money: `egyenleg*, átutalás*, terhelés*, jóváírás*, bankkártya*, kártyás vásárlás`,
  moneyHint: `vásárlás*, fizetés*, számla*, összeg*, kártya*`,
  currency: `forint*`,
  currencyHint: `ft`
}

export const greek: Lexicon = {
  code: `κωδικός επαλήθευσης, κωδικός επιβεβαίωσης, κωδικός ασφαλείας, μιας χρήσης`,
  codeWord: `κωδικ*`,
  codeHint: `επαλήθευσ*, επιβεβαίωσ*, ισχύει`,
  money: `διαθέσιμο υπόλοιπο, συναλλαγ*, χρέωση, πίστωση, έμβασμα`,
  moneyHint: `υπόλοιπο, πληρωμ*, αγορά, κάρτα*, λογαριασμ*, ποσό*, τράπεζ*, κατάθεση, ανάληψη`,
  currency: `ευρώ`
}

/** Bulgarian, Serbian and Croatian. */
export const southSlavic: Lexicon = {
  code: `код за потвърждение, код за потврду, еднократна парола, kod za potvrdu, verifikacioni kod,
    verifikacijski kod, jednokratn*`,
  codeWord: `кодът, lozink*, лозинк*`,
  money: `наличност, stanje računa, raspoloživo`,
  moneyHint: `плащане, сметка*, превод, uplata, isplata, plaćanje, kartic*, račun*, iznos*`,
  currency: `лв, дин, dinara`
}

export const bengali: Lexicon = {
  code: `ওটিপি, যাচাইকরণ কোড, ভেরিফিকেশন কোড`,
  codeWord: `কোড, পিন, পাসওয়ার্ড`,
  codeHint: `যাচাই*, শেয়ার করবেন না`,
  money: `ব্যালেন্স, লেনদেন*, ক্যাশ আউট, ক্যাশ ইন`,
  moneyHint: `পেমেন্ট, জমা, অ্যাকাউন্ট*, একাউন্ট*, ব্যাংক*, বিল, রিচার্জ, পেয়েছেন`,
  currency: `টাকা, taka`
}

export const urdu: Lexicon = {
  code: `تصدیقی کوڈ, توثیقی کوڈ, او ٹی پی`,
  codeWord: `کوڈ, پاس ورڈ`,
  money: `بیلنس, ٹرانزیکشن`,
  moneyHint: `اکاؤنٹ, ادائیگی, بینک, منتقل, موصول`,
  currency: `روپے`
}

/** Tamil, Telugu, Kannada and Malayalam. */
export const southIndian: Lexicon = {
  codeWord: `குறியீடு, கடவுச்சொல்*, కోడ్, ಕೋಡ್, കോഡ്`,
  moneyHint: `கணக்க*, இருப்பு, வங்கி*, ఖాతా*, బ్యాలెన్స్, ಖಾತೆ*, അക്കൗണ്ട*`,
  currency: `ரூ, ரூபாய், రూ, ರೂ, രൂപ`
}

export const tagalog: Lexicon = {
  codeHint: `huwag ibahagi, huwag ibigay, wag ibigay, huwag i-share, ang iyong`,
  moneyHint: `balanse, bayad, nagbayad, natanggap, nakatanggap, naipadala, nagpadala, halaga*, bangko`,
  currency: `piso`
}

/** Georgian, Armenian and Azerbaijani. */
export const caucasian: Lexicon = {
  code: `ერთჯერადი კოდი, təsdiq kodu, birdəfəlik`,
  codeWord: `კოდ*, პაროლ*, կոդ*, գաղտնաբառ*`,
  money: `ბალანსი, ნაშთი, ჩარიცხვა, մնացորդ*, mədaxil, məxaric`,
  moneyHint: `გადახდ*, თანხ*, ბარათ*, վճար*, գումար*, ödəniş*, məbləğ*`,
  currency: `ლარი, դրամ, manat`
}

/** Kazakh and Uzbek. */
export const centralAsian: Lexicon = {
  code: `растау коды, tasdiqlash kod*`,
  codeWord: `kodi, kodni, құпиясөз*`,
  moneyHint: `төлем*, аударым*, қалдық, to'lov*, qoldiq, hisob*`,
  currency: `теңге, so'm`
}

/** Lithuanian, Latvian and Estonian. */
export const baltic: Lexicon = {
  code: `patvirtinimo kodas, apstiprinājuma kods, kinnituskood*`,
  codeWord: `kodas, kods, kood, slaptažod*, parool`,
  moneyHint: `likutis, mokėjim*, sąskait*, atlikums, maksājum*, makse, ülekanne`
}

export const amharic: Lexicon = {
  code: `ማረጋገጫ ኮድ, የማረጋገጫ ኮድ`,
  codeWord: `ኮድ*, የይለፍ ቃል`,
  money: `ቀሪ ሂሳብ*`,
  moneyHint: `ሂሳብ*, ክፍያ*, ባንክ*, ገቢ, ወጪ`,
  currency: `ብር`
}
