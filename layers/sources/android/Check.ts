/** What `doctor` and the banner say of adb and its phones. No notification's text is read for it. */
import * as Effect from "effect/Effect"
import * as Adb from "../../android/Adb.ts"
import * as Links from "../../android/Links.ts"
import * as Finding from "../../Finding.ts"
import * as Logcat from "./Logcat.ts"
import { firstApiWithGet } from "./NotificationText.ts"
import * as Probe from "./Probe.ts"
import { logcat } from "./Session.ts"

type Findings = ReadonlyArray<Finding.Finding>

const timeoutsMs = { server: 3000, phone: 10_000 }

const firstApi = 29

interface Sense {
  readonly script: (api: number) => Adb.Script
  readonly works: (reply: Adb.Reply) => boolean
  readonly gives: string
  readonly otherwise: string
}

const senses: Readonly<Record<string, Sense>> = {
  "events log": {
    script: (api) => logcat(api, "-d"),
    works: ({ stdout }) => stdout.split("\n").some(Logcat.parse),
    gives: "app switches, notifications, the screen and processes",
    otherwise: "Open an app and try again. If it stays empty, raise the logger buffer size in the developer options."
  },
  usagestats: {
    script: () => Adb.sh`dumpsys usagestats -c | grep -m 1 ' type=ACTIVITY_'`,
    works: ({ stdout }) => stdout !== "",
    gives: "the last day, to learn from",
    otherwise: "Unlock the phone once. Without it, dipecs learns from the log alone."
  },
  "notification text": {
    script: (api) =>
      api >= firstApiWithGet
        ? Adb.sh`cmd notification list >/dev/null`
        : Adb.sh`dumpsys notification --package dipecs | grep -q 'Notification Manager'`,
    works: ({ status }) => status === 0,
    gives: "labels, and is not kept",
    otherwise: "Without it, a window with a notification never goes to a cloud model."
  }
}

const lacking = ({ remedy, what }: Links.Lack): Findings => [Finding.missing("adb", `waiting for ${what}`, remedy)]

const ofPhone = Effect.fnUntraced(function* (serial: string) {
  const { api, clockOffsetMs, release, zone } = yield* Probe.ask(serial, "clock", timeoutsMs.phone)
  const seconds = Math.round(clockOffsetMs / 1000)
  const clock =
    Math.abs(seconds) < 3
      ? "agrees with ours"
      : `is ${Math.abs(seconds)} s ${seconds > 0 ? "ahead" : "behind"}, which is allowed for`
  const sensed = yield* Effect.forEach(
    Object.entries(senses),
    ([name, { gives, otherwise, script, works }]) =>
      Effect.match(Adb.shell(serial, script(api), timeoutsMs.phone), {
        onFailure: () => Finding.missing(`${serial} ${name}`, "gave no answer in time", "Try again."),
        onSuccess: (reply) =>
          works(reply)
            ? Finding.works(`${serial} ${name}`, `gives ${gives}`)
            : Finding.missing(`${serial} ${name}`, "is empty or cannot be read", otherwise)
      }),
    { concurrency: "unbounded" }
  )
  return [
    api >= firstApi
      ? Finding.works(serial, `Android ${release}`)
      : Finding.missing(serial, `Android ${release}`, "dipecs is made for Android 10 and later, and may see less."),
    Finding.works(`${serial} clock`, `${clock}, in ${zone}`),
    ...sensed
  ]
})

export const check = (wanted: string): Effect.Effect<Findings> =>
  Effect.gen(function* () {
    const links = yield* Links.list(wanted, timeoutsMs.server)
    if (links.length === 0) return lacking(Links.noPhone(wanted))
    const all = yield* Effect.forEach(
      links,
      ({ lack, serial }) =>
        lack
          ? Effect.succeed(lacking(lack))
          : Effect.orElseSucceed(ofPhone(serial), () => lacking(Links.noAnswer(serial))),
      { concurrency: "unbounded" }
    )
    return all.flat()
  }).pipe(
    Effect.catch(({ reason }) =>
      Effect.succeed(
        reason === "no_adb"
          ? lacking(Links.noAdb)
          : [Finding.broken("adb", "its server does not answer", "adb devices says why.")]
      )
    )
  )
