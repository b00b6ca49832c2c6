/** Fetches the text of new notifications, for the air gap to label. One that gets none counts as possibly sensitive. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Labels from "../../../src/airgap/Labels.ts"
import * as Adb from "../../android/Adb.ts"
import type { WireEvent } from "../Envelope.ts"

type Posted = Extract<WireEvent, { NotificationPosted: unknown }>["NotificationPosted"]
type Text = Pick<Posted, "raw_title" | "raw_text" | "semantic_hints" | "has_picture">

/** Later events wait for the text, so this much at a time, for this share of the time after a first burst. */
const limits = { waitMs: 1000, atOnce: 4, share: 0.2, burstMs: 2000 }

const maxRecordChars = 64 * 1024

/** A record is dated at most this long before its entry in the log. */
const earlyMs = 900

/** Android 11, which can print one record. */
export const firstApiWithGet = 30

/**
 * Prints how many records there are, by a count that no text can raise, and then the records. Android
 * logs a notification up to 0.2 s before it has one.
 */
const script = (api: number, app: string, key: string): Adb.Script =>
  api >= firstApiWithGet
    ? Adb.sh`echo 1; for wait in 0.25 0.2 0.2; do sleep $wait; cmd notification get ${key} && break; done`
    : Adb.sh`sleep 0.25; dumpsys notification --package ${app} | grep -c '^ *NotificationRecord(0x'
dumpsys notification --noredact --package ${app}`

/** Text is printed raw, so it can imitate a record or a field. Where that leaves a doubt, there is no text. */
export const textOf = (dump: string, count: number, key: string, loggedMs: number = 0): Text | undefined => {
  const records = dump.split(/^ *NotificationRecord\(0x/m).slice(1)
  const [record, twin] = records.filter((each) => /^ *key=(.*)$/m.exec(each)?.[1] === key)
  if (record === undefined || twin !== undefined || records.length !== count) return undefined
  const blocks = record.split(/^ *publicNotification=/m).map((part) => part.split(/^ *extras=\{/m).length - 1)
  if (record.length > maxRecordChars || !["1", "1,0", "1,1"].includes(blocks.join())) return undefined
  // Until an update is in place, the record is that of the message before.
  if (Number([...record.matchAll(/^ *mUpdateTimeMs=(\d+)/gm)].at(-1)?.[1]) < loggedMs - earlyMs) return undefined
  const [, indent, extras = ""] = /^( *)extras=\{(\n[^]*)\n\1\}$/m.exec(record) ?? []
  const [own = "", ...others] = extras.split(/\n *\}\n *publicNotification=/)
  const fields = own.split(new RegExp(String.raw`\n${indent} +(?=[^\s=]+=(?:null$|[\w$[\]]+ \())`, "m"))
  const values = ["title", "text", "bigText"].map((name) =>
    fields.filter((each) => each.startsWith(`android.${name}=`)).map((each) => /^\S+ \(([^]*)\)$/.exec(each)?.[1])
  )
  if (others.length > 1 || values.some(({ length }) => length > 1)) return undefined
  const [title, text, bigText] = values.map(([value]) => value)
  return {
    raw_title: title,
    raw_text: bigText || text,
    // Other fields hold text too, and a message may pose as one of them.
    semantic_hints: [
      ...fields.map((field) => field.slice(field.indexOf("(") + 1)),
      /^ *tickerText=(.*)/m.exec(record)?.[1] ?? ""
    ]
      .flatMap(Labels.of)
      .filter((label) => label === "VerificationCode" || label === "FinancialContext"),
    has_picture: /^ *android\.picture(?:Icon)?=(?!null)/m.test(own)
  }
}

/** Makes the function that adds to events what text it can. */
export const reader = (serial: string, api: number): ((events: ReadonlyArray<WireEvent>) => Effect.Effect<void>) => {
  let paidOffMs = 0

  const fill = (posted: Posted, key: string): Effect.Effect<void> =>
    Adb.shell(serial, script(api, posted.package_name, key), limits.waitMs).pipe(
      Effect.map(({ stdout }) =>
        Object.assign(posted, textOf(stdout, Number.parseInt(stdout), key, posted.timestamp_ms))
      ),
      Effect.ignore
    )

  return Effect.fnUntraced(function* (events) {
    const fills = events.flatMap((event) => {
      const posted = "NotificationPosted" in event ? event.NotificationPosted : undefined
      return posted?.group_key && !/\p{Cc}/u.test(posted.group_key) ? [fill(posted, posted.group_key)] : []
    })
    const startMs = yield* Clock.currentTimeMillis
    if (fills.length === 0 || (paidOffMs - startMs) * limits.share > limits.burstMs) return
    yield* Effect.all(fills.slice(-limits.atOnce), { concurrency: "unbounded" }).pipe(
      Effect.timeoutOption(limits.waitMs)
    )
    paidOffMs = Math.max(paidOffMs, startMs) + ((yield* Clock.currentTimeMillis) - startMs) / limits.share
  })
}
