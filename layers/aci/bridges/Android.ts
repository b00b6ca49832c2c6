/** Intents and content queries, over adb. `am` and `content` often exit with 0 when they did nothing, so what they print decides. */
import * as Effect from "effect/Effect"
import * as Aci from "../../../schema/Aci.ts"
import { type Intent, type Query, usedIn, type Value } from "../../../schema/AciConfig.ts"
import { hourMs } from "../../../schema/Time.ts"
import * as Adb from "../../android/Adb.ts"
import { sh } from "../../android/Adb.ts"
import * as Json from "../Json.ts"
import { type Bridge, fill, type Values } from "./Bridge.ts"

/** The controller's time limit is the one that counts. */
const noLimitMs = hourMs

const failures: Readonly<Record<Adb.AdbError["reason"], Aci.Response>> = {
  no_adb: Aci.error("unavailable", "adb is not installed", { sent: false }),
  unreachable: Aci.error("unavailable", "The phone is gone, offline or does not trust this computer"),
  timeout: Aci.error("timeout", "The phone did not answer"),
  too_long: Aci.error("too_large", "The phone's answer is too large")
}

const answered = (effect: Effect.Effect<Aci.Response, Adb.AdbError>): Effect.Effect<Aci.Response> =>
  Effect.catch(effect, ({ reason }) => Effect.succeed(failures[reason]))

const refusal = ({ status, stderr, stdout }: Adb.Reply): Aci.Response =>
  status === Adb.linkDropped && stdout + stderr === ""
    ? failures.unreachable
    : Aci.error("handler_failed", "The phone refused it", { status, output: (stdout + stderr).slice(0, 1000) })

/** Half a character cannot be encoded. Such a call never runs, but is shown to a person first. */
const uriOf = (text: string, values: Values): string =>
  fill(text, values, (value) => encodeURIComponent(String(value).replace(/\p{Cs}/gu, "\ufffd")))

/** Dots are not encoded, and a path could climb by them. */
const climbs = (text: string | undefined, values: Values): boolean =>
  /\/\.\.?(?:[/?#]|$)/.test(uriOf(text ?? "", values))

const climbing = Aci.error("bad_params", "A part of a URI cannot be empty, . or ..")

const option = (flag: string, value: string | undefined): Array<string> => (value === undefined ? [] : [flag, value])

const extraFlags = { string: "--es", integer: "--ei", long: "--el", number: "--ef", boolean: "--ez" }

const typeOf = (value: Value): keyof typeof extraFlags => {
  if (typeof value !== "number") return typeof value === "string" ? "string" : "boolean"
  return Number.isInteger(value) ? (value === (value | 0) ? "integer" : "long") : "number"
}

/** An extra that is one placeholder and nothing else has its parameter's type. */
const extrasOf = (intent: Intent, values: Values): Array<string> =>
  Object.entries(intent.extras).flatMap(([key, value]) => {
    const [name = ""] = usedIn(value, intent)
    const type = (value === `{${name}}` && intent.params[name]?.type) || typeOf(value)
    return [extraFlags[type], key, fill(String(value), values)]
  })

const starts = {
  activity: { verb: ["start", "-W"], done: /^Status: (?:ok|timeout)$/m },
  service: { verb: ["start-service"], done: /^Starting service:/m },
  foreground_service: { verb: ["start-foreground-service"], done: /^Starting service:/m },
  broadcast: { verb: ["broadcast"], done: /^Broadcast completed: result=(-?\d+)(?:, data="(.*)")?/ms }
}

const targetOf = (intent: Intent, values: Values): Array<string> => [
  ...option("-a", intent.action),
  ...option("-n", intent.component),
  ...option("-p", intent.package),
  ...option("-d", intent.data && uriOf(intent.data, values))
]

const am = (intent: Intent, values: Values): Array<string> => [
  "am",
  ...starts[intent.kind].verb,
  ...targetOf(intent, values),
  ...extrasOf(intent, values)
]

const send: Bridge<Intent> = Effect.fnUntraced(function* (intent: Intent, values: Values) {
  const { component, data, kind, serial } = intent
  if (climbs(data, values)) return climbing
  // A broadcast completes without a receiver too. One that an app registered while running is in no list.
  const receivers =
    kind === "broadcast"
      ? yield* Adb.output(serial, sh`cmd package query-receivers --brief ${targetOf(intent, values)} || true`)
      : ""
  if (component && receivers.startsWith("No receivers found"))
    return Aci.error("handler_failed", `The phone has no receiver ${component}`)

  const reply = yield* Adb.shell(serial, sh`${am(intent, values)}`, noLimitMs)
  const found = starts[kind].done.exec(reply.stdout)
  const said = `${kind === "broadcast" ? "" : reply.stdout}\n${reply.stderr}`
  if (reply.status !== 0 || !found || /^(?:Error|Exception|Security exception)/m.test(said)) return refusal(reply)
  if (kind !== "broadcast") return Aci.ok({ started: true })
  const [result, answer = null] = [Number(found[1]), found[2]]
  return Aci.ok({
    result,
    data: answer,
    received: result !== 0 || answer !== null || /^\d+ receivers? found/.test(receivers)
  })
}, answered)

/** Only what the user wrote, or a number, gets here. The brackets keep a minus sign from making a comment. */
const sqlOf = (value: Value): string => (typeof value === "string" ? value : `(${Number(value)})`)

/** Nothing in the output is escaped, so a row is cut where the next row's number and the next column's name stand. None if a column is missing. */
const rowsOf = (output: string, { columns }: Query, count: number): Array<Record<string, string | null>> => {
  const label = (row: number, column: number): string =>
    column === columns.length ? label(row + 1, 0) : `${column === 0 ? `\nRow: ${row}` : ","} ${columns[column]}=`
  const rows = []
  let rest = `\n${output.replace(/\n$/, "")}`
  for (let row = 0; row < count && rest !== ""; row++) {
    const cells = []
    for (const [at, name] of columns.entries()) {
      const own = label(row, at)
      if (!rest.startsWith(own)) return []
      const end = rest.indexOf(label(row, at + 1), own.length)
      const value = rest.slice(own.length, end < 0 ? undefined : end)
      rest = rest.slice(own.length + value.length)
      cells.push([name, value === "NULL" ? null : value])
    }
    rows.push(Object.fromEntries(cells))
  }
  return rows
}

const content = ({ columns, sort, uri, where }: Query, values: Values): Array<string> => [
  "content",
  "query",
  ...option("--uri", uriOf(uri, values)),
  ...option("--projection", columns.join(":")),
  ...option("--where", where && fill(where, values, sqlOf)),
  ...option("--sort", sort && fill(sort, values, sqlOf))
]

const query: Bridge<Query> = Effect.fnUntraced(function* (declared: Query, values: Values) {
  const { max_rows, serial, uri } = declared
  // Android drops an empty part, and would list all that is above it.
  if (climbs(uri, values) || usedIn(uri, declared).some((name) => values[name] === "")) return climbing
  const reply = yield* Adb.shell(serial, sh`${content(declared, values)}`, noLimitMs)
  const rows = rowsOf(reply.stdout, declared, max_rows + 1)
  const isAnswer = rows.length > 0 || reply.stdout.trim() === "No result found."
  if (reply.status !== 0 || !isAnswer || reply.stderr.includes("Error while accessing provider")) return refusal(reply)
  const result = Aci.ok({ rows: rows.slice(0, max_rows), truncated: rows.length > max_rows })
  return Json.bytesOf(result) > Json.maxDataBytes ? failures.too_long : result
}, answered)

export const intents = { run: send, show: am }
export const queries = { run: query, show: content }
