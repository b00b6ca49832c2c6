/** Turkish, Arabic, Persian and Hebrew. */
import type { Lexicon } from "../Lexicon.ts"

export const turkish: Lexicon = {
  code: `doğrulama kod*, onay kod*, güvenlik kod*, aktivasyon kod*, giriş kod*, tek kullanımlık, doğrulama şifre*,
    sms şifre*, akıllı sms`,
  codeWord: `kodunuz*, kodun, şifre*, parolanız*`,
  codeHint: `doğrula*, paylaşma*, kimseyle, giriş için, geçerli*, onaylamak`,
  money: `bakiye*, hesabınıza, hesabınızdan, kartınızla, kartınızdan, nolu kart*, kredi kart*, havale*, ekstre*,
    kullanılabilir limit*, son ödeme, para transferi`,
  moneyHint: `ödeme*, ödendi, harcama*, alışveriş*, işlem*, hesap, hesab*, kart, kartı*, tutar*, borç, borcu*,
    taksit*, iade, yatır*, çekil*, gönderil*, eft, maaş*`,
  currency: `tl, lira*`,
  file: `dosya*, belge, belgeyi, belgesi, belgeler*, doküman*, ekte`,
  image: `fotoğraf*, resim, resimler*, görsel*, ekran görüntüsü*`,
  audio: `sesli mesaj*, ses kayd*, ses mesaj*`,
  link: `bağlantıyı, bağlantıya, bir bağlantı`,
  mention: `senden bahsetti, sizden bahsetti, seni etiketledi, sizi etiketledi`,
  calendar: `toplantı*, randevu*, davet, daveti*, takvim*`,
  neutral: `posta kodu, indirim kodu`
}

export const arabic: Lexicon = {
  code: `رمز التحقق, رمز تحقق, كود التحقق, رمز التأكيد, كود التأكيد, رمز التفعيل, كود التفعيل, رمز الأمان,
    رمز الدخول, رمز التوثيق, رمز المصادقة, رمز مؤقت, رمز المرور, لمرة واحدة, مرور المؤقتة, رقم السري`,
  codeWord: `رمز, رمزك, كود, كلمة المرور, كلمة مرور, كلمة السر`,
  codeHint: `تحقق, تفعيل, تأكيد, لا تشارك*, عدم مشاركة, تسجيل الدخول, صالح لمدة`,
  money: `رصيدك*, رصيد المتاح, رصيد الحالي, رصيد المتوفر, تم خصم, تم إيداع, تم سحب, تم تحويل, تم سداد, عملية شراء,
    نقاط البيع, حوالة, بطاقة ائتمان*, بطاقتك*, كشف حساب`,
  moneyHint: `رصيد*, مبلغ, حساب*, بطاقة, شراء, خصم, إيداع, سحب, تحويل, دفع*, سداد, مدفوعات, فاتور*, بنك*, مصرف*,
    عملية, راتب, قسط, رسوم, استرداد, محفظ*, قيمة, مدى`,
  currency: `ريال, ريالا, درهم, دينار, جنيه, ليرة, دولار, يورو, ر.س, د.إ, د.ك, ج.م, ر.ق, ر.ع, د.ب, د.أ, د.ع, جم, دج`,
  lastDigits: `المنتهية ب*, المنتهي ب*, تنتهي ب*`,
  file: `ملف, ملفا, ملفات, مستند, مستندا, مستندات, مرفق, مرفقات, وثيقة`,
  image: `صورة, صور, لقطة شاشة`,
  audio: `رسالة صوتية, رسائل صوتية, رسالة الصوتية, مقطع صوتي, تسجيل صوتي, بريد صوتي`,
  link: `رابط, رابطا, روابط`,
  mention: `أشار إليك, أشارت إليك, الإشارة إليك, ذكرك, ذكرتك`,
  calendar: `اجتماع, اجتماعات, موعد, موعدك, دعوة, تقويم`,
  neutral: `ملف الشخصي, رمز البريدي, كود الخصم, كود خصم`
}

export const persian: Lexicon = {
  code: `کد تایید, کد تأیید, کد ورود, کد فعالسازی, کد فعال سازی, کد امنیتی, کد احراز, کد اعتبارسنجی, کد یکبار,
    رمز پویا, رمز دوم, رمز ورود, یکبار مصرف, یکبارمصرف, یک بار مصرف`,
  codeWord: `کد, گذرواژه, کلمه عبور`,
  codeHint: `تایید, ورود, در اختیار, محرمانه, مهلت`,
  money: `واریز*, برداشت از, برداشت:, مانده:, موجودی:, مانده حساب, موجودی حساب, کارت به کارت, تراکنش*, انتقال وجه`,
  moneyHint: `برداشت, مانده, موجودی, پرداخت*, خرید, انتقال, کارت, بانک*, قبض, سود, شارژ, وام`,
  currency: `تومان, تومن`,
  file: `فایل*, پیوست, سند, اسناد`,
  image: `عکس, عکسی, عکسها*, تصویر, تصاویر, اسکرین شات`,
  audio: `پیام صوتی, پیغام صوتی, ویس`,
  link: `لینک*, پیوند`,
  mention: `شما را منشن, به شما اشاره کرد, از شما نام برد, شما را تگ`,
  calendar: `جلسه, دعوتنامه, دعوت, قرار ملاقات`,
  neutral: `کد پستی, کد تخفیف`
}

export const hebrew: Lexicon = {
  code: `קוד אימות, קוד האימות, קוד אבטחה, קוד האבטחה, קוד אישור, קוד האישור, קוד כניסה, קוד הכניסה, קוד גישה,
    קוד זיהוי, קוד הזיהוי, קוד חד פעמי, קוד החד פעמי, סיסמה חד פעמית, סיסמא חד פעמית, קוד זמני`,
  codeWord: `קוד, סיסמה, סיסמא, סיסמת*`,
  codeHint: `אימות, כניסה, התחברות, הזדהות, תקף, בתוקף, אל תשתף, אין למסור, אין להעביר`,
  money: `כרטיס אשראי, כרטיס האשראי, העברה בנקאית, הוראת קבע, יתרתך, יתרת החשבון, חשבונך חויב, חשבונך זוכה, עובר ושב`,
  moneyHint: `יתרה, תשלום, חיוב, חויב*, זיכוי, עסקה, עסקת, העברה, הועבר*, הפקדה, משיכה, חשבון, חשבונך, חשבונית,
    כרטיס*, בנק, סכום, סך, אשראי, שולם, קיבלת, משכורת`,
  currency: `ש"ח, ש״ח, שח, שקל, שקלים, nis`,
  lastDigits: `מסתיים ב*`,
  file: `קובץ, קבצים, מסמך, מסמכים, מצורף`,
  image: `תמונה, תמונות, צילום מסך`,
  audio: `הודעה קולית, הודעות קוליות, הקלטה, תא קולי`,
  link: `קישור, קישורים, לינק`,
  mention: `הזכיר אותך, הזכירה אותך, תייג אותך, תייגה אותך, אזכר אותך`,
  calendar: `פגישה, פגישת, פגישות, ישיבה, ישיבת, יומן, זימון, הזמנה לאירוע`
}
