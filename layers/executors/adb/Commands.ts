/** What is run on a phone. Android's commands often exit with 0 when they did nothing, so each effect is read back. */
import * as Effect from "effect/Effect"
import * as Adb from "../../android/Adb.ts"
import { sh } from "../../android/Adb.ts"

/** `never` is for this phone and every app, `not_this_app` for a while, and `no_effect` for this once. */
type Result = "done" | "no_effect" | "not_this_app" | "never"

export type Command = (serial: string, app: string) => Effect.Effect<Result, Adb.AdbError>

const isLacking = ({ status, stderr, stdout }: Adb.Reply): boolean =>
  status === 127 || /^Unknown command|Can't find service|Security ?exception|No shell command/im.test(stdout + stderr)

const installedPath = /^package:(\/[\w.~=+@/-]+\.apk)$/gm

const instructionSets: Readonly<Record<string, string>> = {
  "arm64-v8a": "arm64",
  "armeabi-v7a": "arm",
  x86_64: "x86_64",
  x86: "x86",
  riscv64: "riscv64"
}

/** The folder of compiled code cannot be listed, so its files are named. They come first: a start needs more of them than of an APK. */
const codeFiles = (listing: string): Array<string> => {
  const apks = [...listing.matchAll(installedPath)].map(([, path = ""]) => path).slice(0, 32)
  const set = instructionSets[listing.split("\n")[0] ?? ""] ?? "arm64"
  const compiled = apks.flatMap((apk) =>
    ["art", "odex", "vdex"].map((kind) => apk.replace(/([^/]+)apk$/, `oat/${set}/$1${kind}`))
  )
  return [...compiled, ...apks]
}

/** Reads an app's code into the phone's page cache. No code of the app runs. */
export const readCode = (budgetBytes: number): Command =>
  Effect.fnUntraced(function* (serial, app) {
    const files = codeFiles(yield* Adb.output(serial, sh`getprop ro.product.cpu.abi; pm path ${app}`))
    if (files.length === 0) return "not_this_app"
    const stdout = yield* Adb.output(serial, sh`cat ${files} 2>/dev/null | head -c ${budgetBytes} | wc -c`)
    return Number(stdout) > 0 ? "done" : "not_this_app"
  })

const receiver = "androidx.profileinstaller.ProfileInstallReceiver"

/** Starts an app's process with a broadcast that its receiver ignores. A broadcast would also undo a force-stop, so such an app is left alone. */
export const startProcess: Command = Effect.fnUntraced(function* (serial, app) {
  const stdout = yield* Adb.output(serial, sh`pidof ${app} >/dev/null && echo running || dumpsys package ${app}`)
  if (stdout === "running\n") return "done"
  if (/^ *User 0:.*\bstopped=true/m.test(stdout) || !stdout.includes(`${app}/${receiver}`)) return "not_this_app"
  const started = yield* Adb.shell(serial, sh`am broadcast -n ${`${app}/${receiver}`} >/dev/null; pidof ${app}`)
  return started.status === 0 ? "done" : "not_this_app"
})

/** Android refuses a level that the process already has, and says so. So a second try is the way to read the first one back. */
export const trim: Command = Effect.fnUntraced(function* (serial, app) {
  const send = Adb.shell(serial, sh`am send-trim-memory ${app} BACKGROUND`)
  const isTrimmed = ({ stderr, stdout }: Adb.Reply): boolean => (stdout + stderr).includes("higher trim level")
  const first = yield* send
  if (isLacking(first)) return "never"
  return isTrimmed(first.status === 0 ? yield* send : first) ? "done" : "no_effect"
})

/** Without `--user`, a secure folder or a work profile makes the listing fail. */
const uidOf = (serial: string, app: string): Effect.Effect<number, Adb.AdbError> =>
  Effect.map(Adb.output(serial, sh`cmd package list packages --user 0 -U ${app}`), (listing) =>
    Number.parseInt(
      listing
        .split("\n")
        .find((line) => line.startsWith(`package:${app} uid:`))
        ?.split("uid:")[1] ?? ""
    )
  )

/** Exempts an app from Doze and standby. Android ends that by itself, so a crash or a pulled cable leaves nothing behind. */
export const exempt = (durationMs: number): Command =>
  Effect.fnUntraced(function* (serial, app) {
    const uid = yield* uidOf(serial, app)
    if (Number.isNaN(uid)) return "not_this_app"
    const reply = yield* Adb.shell(
      serial,
      sh`cmd deviceidle tempwhitelist -d ${durationMs} ${app} && cmd deviceidle tempwhitelist`
    )
    if (isLacking(reply)) return "never"
    if (Adb.isDropped(reply)) return "no_effect"
    // The list is of app ids, which are uids without their user.
    return new RegExp(`^\\s*UID=${uid % 100_000}:`, "m").test(reply.stdout) ? "done" : "not_this_app"
  })

/** Looks, without changing anything, which of the tools behind the commands answer. */
export const probe = (serial: string): Effect.Effect<Record<"read" | "trim" | "exempt", boolean>, Adb.AdbError> =>
  Effect.all(
    {
      read: Effect.map(readCode(1)(serial, "com.android.shell"), (result) => result === "done"),
      trim: Effect.map(Adb.shell(serial, sh`am help`), ({ stderr, stdout }) =>
        (stdout + stderr).includes("send-trim-memory")
      ),
      exempt: Effect.zipWith(
        Adb.shell(serial, sh`cmd deviceidle tempwhitelist`),
        uidOf(serial, "com.android.shell"),
        (reply, uid) => reply.status === 0 && !isLacking(reply) && !Number.isNaN(uid)
      )
    },
    { concurrency: 3 }
  )
