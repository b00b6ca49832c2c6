/** The executor of phones that adb reaches. Nothing is shown on a screen, killed, cleared or left changed. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import type { Config } from "../../../schema/Config.ts"
import type { DeviceId } from "../../../schema/Primitives.ts"
import { hourMs } from "../../../schema/Time.ts"
import * as Adb from "../../android/Adb.ts"
import * as Links from "../../android/Links.ts"
import * as Serials from "../../android/Serials.ts"
import * as Finding from "../../Finding.ts"
import { Recent } from "../../host/Recent.ts"
import * as Deeds from "../Deeds.ts"
import type { Kind } from "../Executors.ts"
import * as Commands from "./Commands.ts"

/** An update of the phone or the app may bring what was lacking. */
const lackMs = 24 * hourMs
const maxLacks = 4096

const prewarm =
  ({ read_mb, start_processes }: Config["adb"]): Commands.Command =>
  (serial, app) =>
    Effect.tap(Commands.readCode(Math.floor(read_mb * 2 ** 20))(serial, app), (result) =>
      start_processes && result === "done" ? Commands.startProcess(serial, app) : Effect.void
    )

export const make: Kind["make"] = Effect.fnUntraced(function* (config) {
  const clock = yield* Clock.Clock
  const lacks = new Recent<string, number>(maxLacks)

  const deed = (name: string, command: () => Commands.Command): Deeds.Deed => {
    const keyOf = (device: DeviceId, app: string = ""): string => `${name} ${device} ${app}`
    const isLacking = (key: string): boolean => clock.currentTimeMillisUnsafe() - (lacks.get(key) ?? -Infinity) < lackMs
    return {
      hindrance: (app, device) => {
        if (!Adb.isPackage(app)) return "that is no Android package"
        if (isLacking(keyOf(device))) return `this phone does not let adb ${name}`
        return isLacking(keyOf(device, app)) ? `this phone would not let adb ${name} for this app` : undefined
      },
      execute: Effect.fnUntraced(function* (app, device) {
        const serial = Serials.serialOf(device)
        if (serial === undefined || !Adb.isPackage(app)) return yield* Deeds.fail("refused")
        const result = yield* Effect.catch(command()(serial, app), ({ reason }) =>
          Deeds.fail("unavailable", reason === "unreachable")
        )
        if (result === "never" || result === "not_this_app")
          lacks.set(keyOf(device, result === "never" ? "" : app), clock.currentTimeMillisUnsafe())
        if (result !== "done") return yield* Deeds.fail(result === "never" ? "refused" : "no_effect")
      })
    }
  }

  return {
    serves: (device) => device.startsWith("adb:"),
    executor: Deeds.executor(
      {
        "PreWarmProcess pkg": deed("read code", () => prewarm(config().adb)),
        "ReleaseMemory pkg": deed("trim memory", () => Commands.trim),
        "KeepAlive pkg": deed("grant an exemption", () =>
          Commands.exempt(Math.round(config().adb.keep_alive_secs * 1000))
        )
      },
      "dipecs has nothing of its own on the phone"
    )
  }
})

export const reach: Kind["reach"] = (_, sources) =>
  sources.some(({ speaksFor }) => speaksFor === "adb") ? "phones over adb" : undefined

const parts = { read: "pre-warm", trim: "release memory", exempt: "keep alive" } as const

const ofPhone = (serial: string): Effect.Effect<Array<Finding.Finding>, Adb.AdbError> =>
  Effect.map(Commands.probe(serial), (can) =>
    Struct.keys(parts).map((deed) =>
      can[deed]
        ? Finding.works(`${serial} ${parts[deed]}`, "the phone has the command")
        : Finding.missing(
            `${serial} ${parts[deed]}`,
            "the phone does not let adb do this",
            'Some makers ask for "USB debugging (Security settings)" too.'
          )
    )
  )

/** The source says what is wrong with a phone that cannot be reached. */
export const check: Kind["check"] = (_, sources) =>
  Links.serials.pipe(
    Effect.map((serials) =>
      serials.filter((serial) => sources.some(({ name }) => name === "adb" || name === `adb:${serial}`))
    ),
    Effect.flatMap((serials) =>
      Effect.forEach(serials, (serial) => Effect.orElseSucceed(ofPhone(serial), () => []), { concurrency: 8 })
    ),
    Effect.orElseSucceed(() => []),
    Effect.map((all) => (all.flat().length > 0 ? all.flat() : [Finding.off("phone actions", "no phone is connected")]))
  )
