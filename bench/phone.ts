// node bench/phone.ts PACKAGE [SERIAL]
// Times an app's launch on your own phone, with and without a pre-warm, in turns. Unlock the phone first, and keep its screen on.
// Unlike the daemon, this ends the app's process and opens it on the screen.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { setTimeout } from "node:timers/promises"
import * as Adb from "../layers/android/Adb.ts"
import { sh } from "../layers/android/Adb.ts"
import * as Links from "../layers/android/Links.ts"
import { readCode, startProcess } from "../layers/executors/adb/Commands.ts"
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
if (!Adb.isPackage(app)) stop("Name an app's package: node bench/phone.ts org.example.mail [SERIAL]")
const connected = await run(Links.serials)
const serial =
  named ?? (connected.length === 1 ? connected[0] : undefined) ?? stop("Connect one phone, or name its serial.")
const shell = async (script: Adb.Script): Promise<string> => (await run(Adb.shell(serial, script, 60_000))).stdout

const resolved = await shell(sh`cmd package resolve-activity --brief -c android.intent.category.LAUNCHER ${app}`)
const activity = /^\S+\/\S+$/m.exec(resolved)?.[0] ?? stop(`${app} has nothing to launch on this phone.`)

/** Android empties its page cache when this property is set, where the shell may set it. It puts it back to 0 itself. */
const chill = async (): Promise<boolean> => {
  await shell(sh`input keyevent HOME`)
  await setTimeout(restMs)
  const said = await shell(
    sh`am kill ${app}; for try in 1 2 3 4 5 6 7 8; do pidof ${app} >/dev/null || break; sleep 0.25; done; pidof ${app}; setprop perf.drop_caches 3 2>/dev/null && echo dropped`
  )
  if (/^\d/.test(said)) stop(`${app} stays running in the background, so it has no cold start. Try another app.`)
  await setTimeout(restMs)
  return said.includes("dropped")
}

const read = readCode(Schema.decodeSync(Config)({}).adb.read_mb * 2 ** 20)
const ways = Object.entries({ cold: [], "code read": [read], "process started": [read, startProcess] }).map(
  ([name, commands]) => ({ name, commands, times: new Array<number>() })
)
let wasEmptied = true
for (let round = 0; round < rounds; round++) {
  for (const { commands, times } of ways) {
    wasEmptied = (await chill()) && wasEmptied
    const results = await run(Effect.forEach(commands, (command) => command(serial, app)))
    if (results.some((result) => result !== "done")) continue
    await setTimeout(restMs)
    const report = await shell(sh`am start -W -n ${activity}`)
    times.push(
      Number(/^TotalTime: (\d+)/m.exec(report)?.[1] ?? stop("Android timed no launch. Is the phone unlocked?"))
    )
  }
}
await shell(sh`input keyevent HOME`)
for (const { name, times } of ways) {
  const figures = `${String(median(times)).padStart(6)} ms  (${Math.min(...times)} to ${Math.max(...times)})`
  console.log(name.padEnd(16) + (times.length > 0 ? figures : "  cannot be done for this app"))
}
if (!wasEmptied)
  console.log("This phone would not empty its page cache, so even the cold starts found the code in memory.")
