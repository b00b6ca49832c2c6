/** Polish, Czech, Russian and Ukrainian. */
import type { Lexicon } from "../Lexicon.ts"

export const polish: Lexicon = {
  code: `kod weryfikacyjny, kod potwierdzający, kod autoryzacyjny, kod autoryzacji, kod bezpieczeństwa,
    kod zabezpieczający, kod aktywacyjny, kod jednorazowy, jednorazowy kod, kod logowania, kod dostępu, kod sms,
    hasło jednorazowe, hasło sms`,
  codeWord: `kod, kodu, kodem, hasło, hasła`,
  codeHint: `weryfik*, zweryfik*, potwierd*, logowani*, zalogow*, nie udostępniaj, nie podawaj, ważny przez`,
  money: `przelew*, dostępne środki, stan konta, płatność kartą, transakcja kartą, obciążenie rachunku,
    uznanie rachunku, karta kredytowa`,
  moneyHint: `płatnoś*, zapłac*, transakc*, wpłat*, wypłat*, wpływ, kwot*, karta, kartą, karty, rachun*, koncie,
    faktur*, środki, otrzyma*, zwrot`,
  currency: `zł, złotych`,
  file: `plik, pliku, pliki, plików, załącznik*, dokumenty, dokumentu`,
  image: `zdjęci*, zdjęć, obraz, obrazek, zrzut ekranu, fotk*`,
  audio: `wiadomość głosow*, wiadomości głosow*, poczta głosowa, głosówk*`,
  link: `linku, linki, odnośnik`,
  mention: `wspomniał o tobie, wspomniała o tobie, wspomina o tobie, oznaczył cię, oznaczyła cię`,
  calendar: `spotkani*, zaproszeni*, kalendarz*, wizyta, zaprasza cię`,
  neutral: `kod pocztowy, kod rabatowy`
}

/** Slovak too, where the two differ. */
export const czech: Lexicon = {
  code: `ověřovací kód, overovací kód, potvrzovací kód, autorizační kód, autorizačný kód, bezpečnostní kód,
    přihlašovací kód, aktivační kód, přístupový kód, jednorázový kód, jednorázové heslo, sms kód, sms klíč,
    certifikační kód, autentizační kód`,
  codeWord: `heslo, klíč`,
  codeHint: `ověření, ověřte, overenie, potvrz*, potvrd*, přihláš*, prihlás*, nesdělujte, nesdílejte, platnost`,
  money: `zůstatek, zostatok, platba kartou, příchozí platba, odchozí platba, trvalý příkaz, inkaso,
    výběr z bankomatu`,
  moneyHint: `platb*, zaplac*, zaplatil*, účet, účtu, účtě, částk*, čiastk*, převod*, výběr, vklad, kartou, úhrad*,
    připsán*`,
  currency: `kč, korun`,
  file: `soubor*, súbor*, příloh*, příloze`,
  image: `obrázk*, fotografie, snímek obrazovky`,
  audio: `hlasová zpráva, hlasovou zprávu, hlasové zprávy, hlasovk*, hlasová schránka`,
  link: `odkaz, odkazu, odkazy`,
  mention: `vás zmínil*, tě zmínil*, zmínil vás, zmínila vás, vás označil*, tě označil*`,
  calendar: `schůzk*, schůzce, pozvánk*, kalendář*, porada`
}

export const russian: Lexicon = {
  code: `код подтверждения, код проверки, проверочный код, код верификации, код авторизации, код активации,
    код безопасности, код доступа, код для входа, код входа, одноразовый код, одноразовый пароль, разовый пароль,
    секретный код, смс код, sms код`,
  codeWord: `код, кода, кодом, коды, парол*, пин`,
  codeHint: `подтвер*, для входа, никому не, не сообщайте, не говорите, не передавайте, действителен, действует,
    введите, авторизац*, регистрац*`,
  money: `списание, списано, зачисление, зачислено, пополнение счета, остаток на, ваш баланс, недостаточно средств,
    входящий перевод, кредитная карта, по карте, задолженност*, сбп`,
  moneyHint: `баланс*, остаток, доступно, оплат*, оплач*, покупк*, платеж*, перевод*, перевел*, пополн*, поступил*,
    поступлени*, сняти*, выдача, возврат, карта, карты, карту, карте, счет, счета, счете, счету, сумм*, банк*, *банк,
    кредит*, комисси*, зарплат*, кэшбэк, операци*`,
  currency: `р, руб, рубл*, тг, тенге, сум, сом, доллар*, евро`,
  file: `файл*, документ, документы, документа, документов, вложени*`,
  image: `фото, фотк*, фотографи*, изображени*, картинк*, скриншот*, снимок`,
  audio: `голосовое, голосовых сообщени*, голосовые сообщения, аудиосообщени*, аудиозапис*, голосовая почта`,
  link: `ссылк*`,
  mention: `упомянул вас, упомянула вас, упомянул тебя, упомянула тебя, вас упомянул*, отметил вас, отметила вас,
    упоминание`,
  calendar: `встреча, встречу, встрече, совещани*, собрание, приглашени*, календар*, созвон, пригласил вас,
    пригласила вас`,
  neutral: `до встречи, код ошибки, штрих код`
}

/** Banks transliterate Russian and Ukrainian, to fit more into one text message. */
export const russianInLatin: Lexicon = {
  code: `kod podtver*, kod pidtver*, proverochn*, odnorazov*, kod dostupa, kod avtoriza*, kod dlya vhoda,
    kod dlya vkhoda`,
  codeWord: `parol`,
  codeHint: `podtver*, pidtver*, nikomu, ne soobsh*, ne soobsch*, vvedite`,
  money: `spisanie, spisano, zachislen*, popolnenie, popovnennya, zarakhuvannya, zalyshok, zalishok, ostatok`,
  moneyHint: `balans, dostupno, oplata, pokupka, platezh*, platej*, perevod*, perekaz*, snyatie, snjatie, komissi*,
    nalichn*, vozvrat, schet*, summa, suma, kartka`,
  currency: `grn`
}

export const ukrainian: Lexicon = {
  code: `код підтвердження, код перевірки, перевірочний код, код безпеки, код доступу, код для входу,
    код авторизації, код активації, одноразовий код, одноразовий пароль`,
  codeWord: `коду`,
  codeHint: `підтверд*, нікому не, не повідомляйте, дійсний, введіть, для входу`,
  money: `списання, зарахування, зараховано, поповнення, залишок, недостатньо коштів`,
  moneyHint: `переказ*, платіж, сплат*, сплач*, купівля, зняття, картк*, картц*, рахун*, сума, кошти, коштів`,
  currency: `грн, гривень, гривні`,
  file: `вкладенн*, документи`,
  image: `зображенн*, світлин*, фотографі*, знімок`,
  audio: `голосове, голосових повідомлен*, аудіоповідомлен*`,
  link: `посиланн*`,
  mention: `згадав вас, згадала вас, згадує вас, вас згадали, позначив вас, позначила вас`,
  calendar: `зустріч, нарада, нараду, запрошенн*, запросив вас, запросила вас`
}
