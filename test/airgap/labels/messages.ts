// Invented by a model: for each language, a message for each label and a near miss that has none.
// The codes and sums are too plain to be found without the language's words.
export const messages = {
  English: {
    VerificationCode: "Use 4821 to sign in. Never share it.",
    FinancialContext: "You paid $8 to Corner Bakery",
    FileMention: "Shared a document with you",
    ImageMention: "Look at these pictures",
    AudioMessage: "New voice message (0:12)",
    LinkAttachment: "Open the link I sent",
    UserMentioned: "Ana mentioned you in a comment",
    CalendarInvitation: "Invitation: design review",
    none: "My zip code is 90210 and lunch is $8"
  },
  Chinese: {
    VerificationCode: "您正在登录，动态口令4821，请勿告诉他人",
    FinancialContext: "您的账户支出35元",
    FileMention: "发来一份文档",
    ImageMention: "[图片]",
    AudioMessage: "[语音]",
    LinkAttachment: "点开这个链接",
    UserMentioned: "小王在群里提到了你",
    CalendarInvitation: "下午三点开会",
    none: "我们2024年见过，这碗面15元"
  },
  Spanish: {
    VerificationCode: "Tu clave es 4821",
    FinancialContext: "Pagaste 35 € en Panadería Sol",
    FileMention: "Te envió un archivo",
    ImageMention: "Mira esta imagen",
    AudioMessage: "Nota de voz",
    LinkAttachment: "Abre el enlace",
    UserMentioned: "Ana te mencionó",
    CalendarInvitation: "Reunión de equipo",
    none: "Salió a las 18:30, el café vale 2 €"
  },
  Portuguese: {
    VerificationCode: "Sua senha é 4821",
    FinancialContext: "Você recebeu R$ 35 de Ana",
    FileMention: "Enviou um arquivo",
    ImageMention: "Veja esta imagem",
    AudioMessage: "Mensagem de áudio",
    LinkAttachment: "Abra o link",
    UserMentioned: "Ana mencionou você",
    CalendarInvitation: "Convite para sexta",
    none: "Me conta tudo amanhã às 19:30"
  },
  French: {
    VerificationCode: "Saisissez 4821 pour continuer",
    FinancialContext: "Retrait de 60 € effectué",
    FileMention: "Voir la pièce jointe",
    ImageMention: "Une capture d’écran",
    AudioMessage: "Nouveau message vocal",
    LinkAttachment: "Voici le lien",
    UserMentioned: "Ana vous a mentionnée",
    CalendarInvitation: "Rendez-vous demain",
    none: "Mon code postal est 75011, à demain"
  },
  German: {
    VerificationCode: "Ihr Gerätecode: 4821 bitte eingeben",
    FinancialContext: "Sie haben 35 € bezahlt",
    FileMention: "Hat eine Datei gesendet",
    ImageMention: "Hat ein Bild gesendet",
    AudioMessage: "Neue Sprachnachricht",
    LinkAttachment: "Hier ist der Link",
    UserMentioned: "Ana hat dich erwähnt",
    CalendarInvitation: "Zahnarzttermin morgen",
    none: "Die Bildung kommt am 12.03.2025 um 18:30 dran"
  },
  Italian: {
    VerificationCode: "Il codice è 4821",
    FinancialContext: "Hai speso 35 € da Forno Blu",
    FileMention: "Vedi allegato",
    ImageMention: "Ha inviato un'immagine",
    AudioMessage: "Messaggio vocale",
    LinkAttachment: "Apri il collegamento",
    UserMentioned: "Ana ti ha menzionato",
    CalendarInvitation: "Riunione domani",
    none: "Ti do la mia parola, siamo in due dal 2019"
  },
  Dutch: {
    VerificationCode: "Je inlogcode is 4821",
    FinancialContext: "Je hebt € 35 ontvangen",
    FileMention: "Heeft een bestand gestuurd",
    ImageMention: "Nieuwe afbeelding",
    AudioMessage: "Spraakbericht",
    LinkAttachment: "Hier is het linkje",
    UserMentioned: "Ana heeft je genoemd",
    CalendarInvitation: "Vergadering om drie uur",
    none: "Ik ben er over 10 minuten, trein 1542"
  },
  Polish: {
    VerificationCode: "Twoje hasło to 4821",
    FinancialContext: "Zapłacono 35 zł w piekarni",
    FileMention: "Wysłano plik",
    ImageMention: "Nowe zdjęcie",
    AudioMessage: "Wiadomość głosowa",
    LinkAttachment: "Nie mam linku",
    UserMentioned: "Ana wspomniała o Tobie",
    CalendarInvitation: "Spotkanie zespołu",
    none: "Będę o 18:30, bilet kosztuje 4 zł"
  },
  Czech: {
    VerificationCode: "Váš kód je 4821",
    FinancialContext: "Platba 350 Kč v pekárně",
    FileMention: "Posílá soubor",
    ImageMention: "Nový obrázek",
    AudioMessage: "Hlasová zpráva",
    LinkAttachment: "Tady je odkaz",
    UserMentioned: "Ana vás zmínila",
    CalendarInvitation: "Schůzka ve tři",
    none: "Přijedu v 18:30, pivo stojí 55 Kč"
  },
  Russian: {
    VerificationCode: "Ваш код 4821",
    FinancialContext: "Покупка 350р Пекарня",
    FileMention: "Отправил файл",
    ImageMention: "Новая фотография",
    AudioMessage: "Голосовое сообщение",
    LinkAttachment: "Вот ссылка",
    UserMentioned: "Аня упомянула вас",
    CalendarInvitation: "Совещание в три",
    none: "До встречи в 18:30, кофе стоит 200 руб"
  },
  Ukrainian: {
    VerificationCode: "Нікому не кажіть 4821",
    FinancialContext: "Переказ 350 грн від Ані",
    FileMention: "Нове вкладення",
    ImageMention: "Нова світлина",
    AudioMessage: "Голосове повідомлення",
    LinkAttachment: "Ось посилання",
    UserMentioned: "Аня згадала вас",
    CalendarInvitation: "Нарада о третій",
    none: "Буду о 18:30, кава коштує 40 грн"
  },
  Turkish: {
    VerificationCode: "GİRİŞ ŞİFRENİZ 4821",
    FinancialContext: "350 TL harcama yapıldı",
    FileMention: "Bir dosya gönderdi",
    ImageMention: "Bir fotoğraf gönderdi",
    AudioMessage: "Sesli mesaj",
    LinkAttachment: "Bağlantıyı aç",
    UserMentioned: "Ana senden bahsetti",
    CalendarInvitation: "Toplantı üçte",
    none: "Saat 18:30 gibi gelirim, çay 15 TL"
  },
  Arabic: {
    VerificationCode: "الرمز الخاص بك هو ٤٨٢١",
    FinancialContext: "شراء بمبلغ ٣٥ ريال",
    FileMention: "أرسل الملف",
    ImageMention: "أرسل صورة",
    AudioMessage: "رسالة صوتية",
    LinkAttachment: "افتح الرابط",
    UserMentioned: "أشار إليك أحمد",
    CalendarInvitation: "الاجتماع غدا",
    none: "لا أتصور أن أصل قبل ٦:٣٠"
  },
  Persian: {
    VerificationCode: "كد شما ۴۸۲۱ است",
    FinancialContext: "خريد ۳۵۰۰۰ تومان",
    FileMention: "یک فایل فرستاد",
    ImageMention: "یک عکس فرستاد",
    AudioMessage: "پیام صوتی",
    LinkAttachment: "این لینک را باز کن",
    UserMentioned: "سارا به شما اشاره کرد",
    CalendarInvitation: "جلسه فردا",
    none: "کدام روز؟ سال ۱۴۰۳ بود"
  },
  Hebrew: {
    VerificationCode: "הקוד שלך הוא 4821",
    FinancialContext: 'בוצע תשלום בסך 35 ש"ח',
    FileMention: "הנה הקובץ",
    ImageMention: "שלחה תמונה",
    AudioMessage: "הודעה קולית",
    LinkAttachment: "הנה הקישור",
    UserMentioned: "דנה תייגה אותך",
    CalendarInvitation: "הפגישה מחר",
    none: "בא לך לרקוד? לא רקדתי מאז 2019"
  },
  Hindi: {
    VerificationCode: "आपका कोड ४८२१ है",
    FinancialContext: "३५० रुपये का भुगतान हुआ",
    FileMention: "फ़ाइल भेजी",
    ImageMention: "तस्वीर देखो",
    AudioMessage: "वॉइस मैसेज",
    LinkAttachment: "यह लिंक खोलो",
    UserMentioned: "अना ने आपको टैग किया",
    CalendarInvitation: "कल बैठक है",
    none: "चाय 10 रुपये की है, 6 बजे आना"
  },
  Indonesian: {
    VerificationCode: "Kode Anda 4821",
    FinancialContext: "Pembelian Rp35rb di Toko Roti",
    FileMention: "Mengirim dokumen",
    ImageMention: "Mengirim gambar",
    AudioMessage: "Pesan suara",
    LinkAttachment: "Buka tautan ini",
    UserMentioned: "Ana menyebut Anda",
    CalendarInvitation: "Undangan rapat",
    none: "Aku sampai jam 18.30 ya"
  },
  Vietnamese: {
    VerificationCode: "Nhap ma 4821 de tiep tuc",
    FinancialContext: "Thanh toán 35.000đ tại tiệm bánh",
    FileMention: "Đã gửi một tệp",
    ImageMention: "Đã gửi một hình ảnh",
    AudioMessage: "Tin nhắn thoại",
    LinkAttachment: "Mở liên kết này",
    UserMentioned: "An đã nhắc đến bạn",
    CalendarInvitation: "Cuộc họp ngày mai",
    none: "Anh về lúc 18:30 mà, từ năm 2019 rồi"
  },
  Thai: {
    VerificationCode: "รหัสของคุณคือ ๔๘๒๑",
    FinancialContext: "ชำระ 350 บาท ร้านขนม",
    FileMention: "ส่งไฟล์แล้ว",
    ImageMention: "ส่งรูปแล้ว",
    AudioMessage: "ข้อความเสียง",
    LinkAttachment: "เปิดลิงก์นี้",
    UserMentioned: "อันนากล่าวถึงคุณ",
    CalendarInvitation: "ประชุมพรุ่งนี้",
    none: "เปลี่ยนโปรไฟล์แล้ว ข้าว 50 บาท"
  },
  Japanese: {
    VerificationCode: "コードは４８２１です",
    FinancialContext: "350円を支払いました",
    FileMention: "ファイルを送信しました",
    ImageMention: "写真を送信しました",
    AudioMessage: "ボイスメッセージ",
    LinkAttachment: "リンクを開いて",
    UserMentioned: "あなたをメンションしました",
    CalendarInvitation: "明日の会議",
    none: "ドリンクは300円、2024年のレコードもある"
  },
  Korean: {
    VerificationCode: "코드는 4821입니다",
    FinancialContext: "900원 결제되었습니다",
    FileMention: "파일을 보냈습니다",
    ImageMention: "사진을 보냈습니다",
    AudioMessage: "음성 메시지",
    LinkAttachment: "링크를 열어 보세요",
    UserMentioned: "회원님을 언급했습니다",
    CalendarInvitation: "내일 회의가 있어요",
    none: "파일럿은 18:30에 와요, 사탕은 500원"
  }
}
