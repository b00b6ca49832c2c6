/** Hindi, and the languages of South-East Asia. */
import type { Lexicon } from "../Lexicon.ts"

export const hindi: Lexicon = {
  code: `ओटीपी, सत्यापन कोड, वेरिफिकेशन कोड, सुरक्षा कोड, पुष्टिकरण कोड, वन टाइम पासवर्ड`,
  codeWord: `कोड, पासवर्ड, पिन`,
  codeHint: `सत्यापन, सत्यापित, साझा न, शेयर न, लॉगिन, लॉग इन, मान्य`,
  money: `डेबिट, क्रेडिट, शेष राशि, आपके खाते में, आपके खाते से, लेनदेन, लेन देन`,
  moneyHint: `खाता, खाते, भुगतान, जमा, निकासी, निकाले, राशि, बैलेंस, बैंक, कार्ड, ट्रांसफर, प्राप्त, भेजे, बिल,
    किस्त, रिचार्ज, khate, bhugtan, jama`,
  currency: `रु, रू, रुपये, रुपए, रुपया, rupaye`,
  file: `फ़ाइल*, दस्तावेज़*, अटैचमेंट, डॉक्यूमेंट`,
  image: `फ़ोटो, तस्वीर*, चित्र, इमेज, स्क्रीनशॉट`,
  audio: `वॉइस मैसेज, वॉयस मैसेज, वॉइस नोट, ध्वनि संदेश, ऑडियो संदेश, ऑडियो मैसेज`,
  link: `लिंक`,
  mention: `आपका उल्लेख, आपका ज़िक्र, आपको टैग, आपको मेंशन`,
  calendar: `मीटिंग, बैठक, आमंत्रण, निमंत्रण, आमंत्रित, कैलेंडर, अपॉइंटमेंट`,
  neutral: `पिन कोड`
}

/** Malay too. */
export const indonesian: Lexicon = {
  code: `kode verifikasi, kode konfirmasi, kode keamanan, kode aktivasi, kode autentikasi, kode otentikasi,
    kode rahasia, kode akses, kode masuk, kode login, sandi sekali pakai, kod pengesahan, kod keselamatan`,
  codeWord: `kode, sandi, kata laluan`,
  codeHint: `jangan berikan, jangan bagikan, jangan beritahu, jangan kongsi, rahasia, berlaku selama, siapapun,
    siapa pun`,
  money: `saldo anda, saldo kamu, sisa saldo, saldo akhir, rekening anda, kartu kredit, kartu debit,
    transaksi berhasil, pembayaran berhasil, transfer berhasil, transfer masuk, dana masuk, tarik tunai, didebet,
    didebit, dikreditkan, tagihan anda, baki akaun`,
  moneyHint: `transaksi, pembayaran, bayaran, dibayar, pembelian, penarikan, setoran, tagihan, cicilan, rek, kartu,
    debet, kredit, sebesar, senilai, diterima, menerima, dana, akaun, pindahan`,
  currency: `rupiah`,
  currencyHint: `rb, ribu, jt, juta`,
  lastDigits: `berakhiran`,
  file: `berkas, dokumen, lampiran, terlampir`,
  image: `gambar, tangkapan layar, fotonya`,
  audio: `pesan suara, rekaman suara, mesej suara`,
  link: `tautan, pautan, linknya`,
  mention: `menyebut anda, menyebut kamu, menyebutmu, menandai anda, menandai kamu`,
  calendar: `rapat, undangan, pertemuan, janji temu, mengundang anda, mesyuarat`,
  neutral: `kode pos, kode promo`
}

/** Without its accents, most single syllables are some other word, so these are phrases. */
export const vietnamese: Lexicon = {
  code: `mã xác thực, mã xác minh, mã xác nhận, mã bảo mật, mã kích hoạt, mã đăng nhập, mật khẩu một lần,
    mật khẩu dùng một lần`,
  codeWord: `mật khẩu, mã số, mã của bạn, là mã, nhập mã`,
  codeHint: `xác thực, xác minh, đăng nhập, không chia sẻ, không cung cấp, hiệu lực`,
  money: `số dư, thẻ tín dụng, ghi nợ, sao kê, chuyển khoản thành công, giao dịch thành công, thanh toán thành công`,
  moneyHint: `tài khoản, giao dịch, thanh toán, chuyển khoản, chuyển tiền, nhận tiền, rút tiền, nạp tiền, số tiền,
    ngân hàng, hóa đơn, nhận được, so gd, sd:`,
  currency: `đồng`,
  file: `tệp, tập tin, tài liệu, đính kèm`,
  image: `hình ảnh, bức ảnh, tấm ảnh, tấm hình, một ảnh, ảnh chụp`,
  audio: `tin nhắn thoại, tin nhắn âm thanh, thư thoại, ghi âm`,
  link: `liên kết, đường dẫn`,
  mention: `nhắc đến bạn, nhắc tới bạn, đề cập đến bạn, gắn thẻ bạn`,
  calendar: `cuộc họp, lịch họp, lịch hẹn, cuộc hẹn, lời mời, thư mời`
}

export const thai: Lexicon = {
  code: `รหัสยืนยัน, รหัสการยืนยัน, รหัสตรวจสอบ, รหัสความปลอดภัย, รหัสผ่านครั้งเดียว, รหัสผ่านชั่วคราว, โอทีพี`,
  codeWord: `รหัส`,
  codeHint: `ยืนยัน, ห้ามบอก, ห้ามแจ้ง, เข้าสู่ระบบ, หมดอายุ`,
  money: `ยอดเงิน, ยอดคงเหลือ, เงินเข้า, เงินออก, เงินโอน, บัตรเครดิต, บัตรเดบิต, หักบัญชี, พร้อมเพย์, ยอดชำระ`,
  moneyHint: `บัญชี, บช, โอน, ชำระ, จ่าย, ถอน, ฝาก, คงเหลือ, ใช้ได้, ธนาคาร, บัตร, วงเงิน, เติมเงิน`,
  currency: `บาท, บ., baht`,
  lastDigits: `ลงท้ายด้วย, ลงท้าย`,
  file: `ไฟล์, เอกสาร`,
  image: `รูป, ภาพถ่าย, ส่งภาพ, ภาพหน้าจอ`,
  audio: `ข้อความเสียง, คลิปเสียง`,
  link: `ลิงก์, ลิงค์, ลิ้งค์`,
  mention: `กล่าวถึงคุณ, พูดถึงคุณ, แท็กคุณ`,
  calendar: `ประชุม, นัดหมาย, คำเชิญ, ปฏิทิน`,
  neutral: `รูปแบบ, รูปร่าง, โปรไฟล์, รหัสไปรษณีย์`
}
