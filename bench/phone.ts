// npx tsx bench/phone.ts PACKAGE [SERIAL]
// Times an app's launch on your own phone, with and without a pre-warm, in turns. Unlock the phone first, and keep its screen on.
// Unlike the daemon, this ends the app's process and opens it on the screen.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { setTimeout } from "node:timers/promises"
import * as Adb from "../layers/android/Adb.ts"
import { sh } from "../layers/android/Adb.ts"
import { prewarm } from "../layers/executors/adb/Phones.ts"
import { Config } from "../schema/Config.ts"
import { median } from "./Measure.ts"

const rounds = Number(process.env.ROUNDS ?? 7)
const restMs = Number(process.env.REST_MS ?? 3000)

const stop = (why: string): never => {
  console.error(why)
  process.exit(1)
}

const run = <A>(effect: Effect.Effect<A, Adb.AdbError>): Promise<A> =>
  Effect.runPromise(
    Effect.catch(effect, ({ reason }) =>
      Effect.sync(() => stop(`adb failed (${reason}). See dipecs doctor --source adb.`))
    )
  )

const [app = "", named] = process.argv.slice(2)
if (!Adb.isPackage(app)) stop("Name an app's package: npx tsx bench/phone.ts org.example.mail [SERIAL]")
const connected = (await run(Adb.run(["devices"]))).stdout.match(/^.+(?=\tdevice$)/gm) ?? []
const serial =
  named ?? (connected.length === 1 ? connected[0] : undefined) ?? stop("Connect one phone, or name its serial.")
const shell = async (script: Adb.Script): Promise<string> => (await run(Adb.shell(serial, script, 60_000))).stdout

const resolved = await shell(sh`cmd package resolve-activity --brief -c android.intent.category.LAUNCHER ${app}`)
const activity = /^\S+\/\S+$/m.exec(resolved)?.[0] ?? stop(`${app} has nothing to launch on this phone.`)

/** Android empties its page cache when this property is set, where the shell may set it. It puts it back to 0 itself. */
const chill = async (): Promise<boolean> => {
  await shell(sh`input keyevent HOME`)
  await setTimeout(restMs)
  const said = await shell(sh`am kill ${app}; pidof ${app}; setprop perf.drop_caches 3 2>/dev/null && echo dropped`)
  if (/^\d/.test(said)) stop(`${app} stays running in the background, so it has no cold start. Try another app.`)
  await setTimeout(restMs)
  return said.includes("dropped")
}

const { adb } = Schema.decodeSync(Config)({})
const ways = [
  { name: "cold", settings: undefined, times: new Array<number>() },
  { name: "code read", settings: adb, times: new Array<number>() },
  { name: "process started", settings: { ...adb, start_processes: true }, times: new Array<number>() }
]
let wasEmptied = true
for (let round = 0; round < rounds; round++) {
  for (const { settings, times } of ways) {
    wasEmptied = (await chill()) && wasEmptied
    if (settings && (await run(prewarm(settings)(serial, app))) !== "done") stop(`The code of ${app} cannot be read.`)
    await setTimeout(restMs)
    const report = await shell(sh`am start -W -n ${activity}`)
    times.push(
      Number(/^TotalTime: (\d+)/m.exec(report)?.[1] ?? stop("Android timed no launch. Is the phone unlocked?"))
    )
  }
}
await shell(sh`input keyevent HOME`)
for (const { name, times } of ways)
  console.log(
    `${name.padEnd(16)}${String(median(times)).padStart(6)} ms  (${Math.min(...times)} to ${Math.max(...times)})`
  )
if (!wasEmptied)
  console.log("This phone would not empty its page cache, so even the cold starts found the code in memory.")
