/** What usage logs call their columns, their events and the shells. Words are compared as `fold` leaves them. */
import { fold } from "../../../AppNames.ts"
import type { Role } from "../Format.ts"

const words = (list: string): Array<string> => list.split(/\s+/).map(fold)

const lookup = <Meaning extends string>(table: Record<Meaning, string>): ReadonlyMap<string, Meaning> =>
  new Map(
    // `Object.keys` forgets the type of the keys.
    (Object.keys(table) as Array<Meaning>).flatMap((meaning) => words(table[meaning]).map((word) => [word, meaning]))
  )

/** A column's names, best first, and then what a longer name may hold. */
export const headings: Readonly<Record<Role, { readonly names: ReadonlyArray<string>; readonly part: RegExp }>> = {
  app: {
    names: words(`package_name app_package_name package app_package package_id pkg pkg_name bundle_id bundle_identifier
      app app_name application application_name app_label application_label app_full_name app_id application_id apps
      foreground_app process_name process program executable exe anwendung programm paketname name_der_app aplicación
      nombre_de_la_aplicación nombre_de_la_app aplicativo aplicação nome_do_app nome_do_aplicativo appli
      nom_de_l'application applicazione nome_app applicatie app_naam aplikacja aplikace aplikasi nama_aplikasi uygulama
      sovellus ứng_dụng приложение название_приложения имя_приложения программа застосунок додаток 包名 应用 应用名 应用名称
      应用程序 應用 應用名稱 應用程式 應用程式名稱 アプリ アプリ名 アプリケーション 앱 앱_이름 애플리케이션 التطبيق تطبيق اسم_التطبيق ऐप`),
    part: /^(?:app|package|bundle).*(?:name|id|label|title|used|opened)$|(?:app|application|packagename|appname)$/
  },
  time: {
    names: words(`timestamp timestamp_ms event_timestamp datetime event_time start_timestamp start_datetime start_time
      start started started_at begin opened_at time ts time_ms epoch unix_time local_time time_of_day when zeitstempel
      zeitpunkt startzeit beginn uhrzeit zeit fecha_y_hora fecha_hora marca_de_tiempo inicio hora horário data_hora
      horodatage date_et_heure début heure orario ora tijdstip tijd tid aika czas godzina čas waktu jam saat zaman
      thời_gian giờ дата_и_время начало время час 时间戳 开始时间 日期时间 时间 開始時間 時間 日時 開始時刻 時刻 タイムスタンプ
      일시 시작_시간 시간 시각 الوقت وقت समय`),
    part: /^(?!.*(?:end|stop|close|last|zone|total|usage|spent)).*(?:time|start|epoch|utc|millis)/
  },
  date: {
    names: words(`date start_date event_date day datum tag fecha día data jour dato päivämäärä tanggal tarih ngày дата
      日期 日付 날짜 일자 التاريخ تاريخ तारीख दिनांक`),
    part: /^(?!.*(?:end|update)).*date/
  },
  user: {
    names: words(`user_id user participant_id participant subject_id subject person_id person username device_id device
      imei uuid uid pid id name benutzer nutzer teilnehmer usuario participante utilizador utilisateur utente gebruiker användare
      użytkownik uživatel pengguna kullanıcı người_dùng пользователь участник користувач 用户 用户id 用戶 使用者 ユーザー
      ユーザーid 사용자 المستخدم उपयोगकर्ता`),
    part: /(?:user|participant|subject|person|respondent|panelist|member|student|device)(?:id|no|nr|number|code|key|name|hash|uuid)$/
  },
  event: {
    names: words(`event_type event event_kind event_name interaction_type action transition kind type state status
      ereignis aktion typ evento tipo événement gebeurtenis zdarzenie olay событие тип_события тип подія 事件 事件类型 类型
      イベント 種類 이벤트 الحدث`),
    part: /event(?:type|kind|name|code)|recordtype/
  }
}

/** The numbers are those of Android's `UsageEvents.Event`. */
const events = lookup({
  Foreground: `1 foreground fg move_to_foreground moved_to_foreground activity_resumed resume resumed open opened launch
    launched start started enter focus focused active switch use used usage session geöffnet öffnen vordergrund abierto
    abrir aberto ouvert ouverture aperto открыто открытие запуск 打开 启动 前台 開啟 起動 실행`,
  Background: `2 background bg move_to_background moved_to_background activity_paused pause paused close closed stop
    stopped end ended exit leave blur geschlossen schließen hintergrund cerrado cerrar fechado fermé fermeture chiuso
    закрыто закрытие 关闭 退出 后台 關閉 終了 종료`,
  Notification: `12 notification notification_interruption notification_posted notification_received notified
    benachrichtigung notificación notificação уведомление 通知 알림`,
  Interactive: "15 interactive wake",
  NonInteractive: "16 26 non_interactive sleep shutdown",
  KeyguardShown: "17 lock locked",
  KeyguardHidden: "18 unlock unlocked",
  Other: `0 3 4 5 6 7 8 9 10 11 13 14 19 20 21 22 23 24 25 27 28 29 30 31 user_interaction system_interaction broken
    activity_stopped activity_destroyed notification_seen configuration_change standby_bucket_changed shortcut_invocation
    foreground_service_start foreground_service_stop`
})

/** These count in the app's column too, where phone apps put them. */
const deviceEvents = lookup({
  Interactive: `screen_on screen_interactive display_on bildschirm_an bildschirm_ein pantalla_encendida tela_ligada
    écran_allumé écran_activé schermo_acceso scherm_aan экран_включен 屏幕开启 屏幕打开 亮屏 螢幕開啟 画面オン 화면_켜짐`,
  NonInteractive: `screen_off screen_non_interactive display_off device_shutdown bildschirm_aus pantalla_apagada
    tela_desligada écran_éteint écran_désactivé schermo_spento scherm_uit экран_выключен 屏幕关闭 熄屏 灭屏 螢幕關閉 画面オフ
    화면_꺼짐`,
  KeyguardShown: "keyguard_shown screen_locked device_locked",
  KeyguardHidden: "keyguard_hidden screen_unlocked device_unlocked user_present",
  Other: "device_boot device_startup activity_history_enabled activity_history_disabled"
})

export type Kind = NonNullable<ReturnType<typeof events.get>>

/** A remark in brackets is a unit or a detail, as in "Time (UTC)" and "Screen on (locked)". */
export const foldBare = (text: string): string => fold(text.normalize("NFKC").replace(/(?<=.)[([].*/s, ""))

export const deviceKind = (text: string): Kind | undefined => deviceEvents.get(foldBare(text))

// Chronicle, a collector for studies, writes the numbers that it has no name for as "Unknown importance: 15".
export const kind = (text: string): Kind | undefined =>
  deviceKind(text) ??
  events.get(foldBare(text.replace(/^(\d+)[.,]0+$/, "$1")).replace(/^(?:unknownimportance|app)/, ""))

/** Display names, under an id that `Shells` knows. */
const shells = lookup({
  "com.android.launcher3": `launcher launcher3 home_screen quickstep trebuchet system_launcher pixel_launcher
    google_now_launcher one_ui_home samsung_experience_home touchwiz_home touchwiz_easy_home huawei_home honor_home
    miui_launcher poco_launcher oneplus_launcher oppo_launcher moto_app_launcher nothing_launcher xperia_home lg_home
    sense_home asus_launcher zenui_launcher hios_launcher xos_launcher nova_launcher nova7 microsoft_launcher
    niagara_launcher smart_launcher lawnchair kiss_launcher startbildschirm one_ui-startbildschirm inicio_de_one_ui
    pantalla_de_inicio tela_inicial écran_d'accueil écran_d'accueil_one_ui рабочий_стол главный_экран_one_ui 桌面 系统桌面
    华为桌面 荣耀桌面 系統桌面 one_ui_主屏幕 ホーム画面 one_ui_ホーム one_ui_홈`,
  "com.android.systemui": `system_ui android_system_ui android_system permission_controller intent_resolver
    iu_del_sistema ui_del_sistema interface_du_système interface_do_sistema интерфейс_системы 系统界面 系统用户界面 系統ui
    システムui 시스템_ui`
})

export const shell = (name: string): string | undefined => shells.get(fold(name))
