/** Spanish, Portuguese, French and Italian. */
import type { Lexicon } from "../Lexicon.ts"

export const spanish: Lexicon = {
  code: `código de verificación, código de seguridad, código de confirmación, código de acceso, código de activación,
    código de autenticación, código de validación, código de autorización, código de inicio, código de un solo uso,
    clave dinámica, clave temporal, clave de seguridad, clave de acceso, clave de firma, clave de un solo uso,
    contraseña temporal, contraseña de un solo uso`,
  codeWord: `código, clave, contraseña, nip`,
  codeHint: `no compartas, no lo compartas, no la compartas, no comparta, no lo comparta, válido por, válida por,
    vence en, caduca*, iniciar sesión, inicio de sesión, confirmar, validar, es tu, es su, ingresa, introduce`,
  money: `saldo disponible, saldo actual, tu saldo, su saldo, tarjeta de crédito, tarjeta de débito,
    transferencia recibida, transferencia realizada, una transferencia, compra aprobada, compra rechazada,
    pago recibido, pago realizado, pago mínimo, tu pago, su pago, estado de cuenta, cuenta corriente,
    cuenta de ahorro*, transferiste`,
  moneyHint: `saldo, pago*, pagaste, pagado, compra, compras, compraste, cargo, cobro, abono, retiro, retiraste,
    ingreso, consumo, recibiste, recibido, enviaste, te envió, tarjeta*, cuenta, cta, banco*, bancari*, monto,
    importe, factura*, recibo, nómina, préstamo, cuota, reembolso, transacción, cajero, recarga, crédito`,
  currency: `soles, quetzales, colones, bolívares, dólares`,
  lastDigits: `terminada en, terminado en, termina en, acabada en, terminación`,
  file: `archivo, archivos, fichero*, documento, documentos, adjunto*`,
  image: `imagen, imágenes, fotografía, fotografías, captura de pantalla, pantallazo`,
  audio: `mensaje de voz, mensajes de voz, nota de voz, mensaje de audio, buzón de voz, un audio`,
  link: `enlace, enlaces, vínculo`,
  mention: `te mencionó, te ha mencionado, te etiquetó, te ha etiquetado, te mencionaron`,
  calendar: `reunión, reuniones, invitación, invitaciones, calendario, una cita, tu cita, su cita, cita con,
    cita previa, te invitó, te ha invitado`,
  neutral: `código postal, código de descuento, código promocional, código de error`
}

export const portuguese: Lexicon = {
  code: `código de verificação, código de segurança, código de confirmação, código de acesso, código de ativação,
    código de autenticação, código de validação, código de autorização, senha temporária, senha de uso único`,
  codeWord: `senha, palavra passe`,
  codeHint: `não compartilhe, não partilhe, não informe, expira em, é o seu, é seu`,
  money: `saldo disponível, seu saldo, cartão de crédito, cartão de débito, compra aprovada, compra negada,
    pix recebido, pix enviado, um pix, via pix, sua fatura, transferência recebida, uma transferência, pagamento de,
    pagamento aprovado, pagamento recebido, conta corrente, extrato, mb way`,
  moneyHint: `pagamento*, pagou, cartão, conta, fatura*, boleto, saque, recebeu, recebid*, enviou, valor, estorno,
    parcela*, empréstimo, transação, aprovad*, levantamento`,
  currency: `reais, meticais, kz`,
  lastDigits: `cartão final, com final, terminado em, terminada em`,
  file: `arquivo, arquivos, ficheiro*, anexo, anexos, planilha*`,
  image: `imagem, imagens, captura de tela, captura de ecrã`,
  audio: `mensagem de voz, mensagens de voz, mensagem de áudio, correio de voz, um áudio`,
  link: `hiperligação`,
  mention: `mencionou você, te mencionou, mencionou-te, marcou você, te marcou, identificou-te`,
  calendar: `reunião, reuniões, convite, convites, agendamento, convidou você, te convidou, consulta marcada`
}

export const french: Lexicon = {
  code: `code de vérification, code de sécurité, code de confirmation, code de validation, code de connexion,
    code d'accès, code d'activation, code d'authentification, code à usage unique, code confidentiel, code secret,
    code temporaire, mot de passe à usage unique, mot de passe temporaire`,
  codeWord: `mot de passe`,
  codeHint: `ne le partagez, ne partagez, ne le communiquez, ne communiquez, valable, expire dans, connexion,
    confirmer, valider, saisissez, saisir, est votre, authentifi*`,
  money: `virement*, prélèvement*, votre solde, nouveau solde, solde disponible, solde actuel, carte bancaire,
    compte courant, compte bancaire, votre paiement, paiement de, paiement par carte, votre facture,
    relevé de compte, débité, débitée, a été crédité`,
  moneyHint: `solde, paiement*, payé, achat*, retrait, retiré, dépôt, reçu, envoyé, compte, carte, cb, banque,
    bancaire, montant, facture, frais, rembours*, versement, crédité, échéance, salaire`,
  currency: `francs, ariary, dinars`,
  lastDigits: `se terminant par, finissant par`,
  file: `fichier, fichiers, pièce jointe, pièces jointes, ci-joint*`,
  image: `capture d'écran`,
  audio: `message vocal, messages vocaux, note vocale, message audio, messagerie vocale, un vocal`,
  link: `un lien, le lien, ce lien, les liens`,
  mention: `vous a mentionné*, t'a mentionné*, vous a identifié*, t'a identifié*, vous a tagué*, t'a tagué*`,
  calendar: `rendez-vous, rdv, calendrier, vous a invité*, t'a invité*`,
  neutral: `code postal, code promo, code d'erreur`
}

export const italian: Lexicon = {
  code: `codice di verifica, codice di sicurezza, codice di conferma, codice di accesso, codice di attivazione,
    codice di autenticazione, codice di autorizzazione, codice monouso, codice temporaneo, password temporanea,
    password monouso`,
  codeWord: `codice`,
  codeHint: `non condivider*, non comunicar*, valido per, scade tra, accedere, confermare, inserisci, è il tuo`,
  money: `bonifico, bonifici, addebit*, accredito, accreditato, saldo disponibile, carta di credito, carta di debito,
    conto corrente, estratto conto, pagamento di, prelievo`,
  moneyHint: `pagato, acquisto, spesa, speso, carta, conto, banca, importo, ricevuto, inviato, fattura, bolletta,
    rimborso, ricarica, stipendio, transazion*, operazione, bancomat`,
  lastDigits: `che termina con, terminante con`,
  file: `allegato, allegati, documenti`,
  image: `immagine, immagini, schermata`,
  audio: `messaggio vocale, messaggi vocali, nota vocale, messaggio audio, un vocale, segreteria telefonica`,
  link: `collegamento`,
  mention: `ti ha menzionat*, ti ha taggat*, ti ha citat*`,
  calendar: `riunione, riunioni, appuntament*, un invito, invito a, ti ha invitat*`,
  neutral: `codice postale, codice sconto`
}
