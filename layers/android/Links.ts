/** Which phones adb has, and what the user must do for one that cannot be used. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { DeviceId } from "../../schema/Primitives.ts"
import * as Adb from "./Adb.ts"
import * as Serials from "./Serials.ts"

export interface Lack {
  /** Reads on from "waiting for". */
  readonly what: string
  readonly remedy: string
}

export type Link = { readonly serial: string } & (
  | { readonly device: DeviceId; readonly lack?: undefined }
  | { readonly device?: undefined; readonly lack: Lack }
)

export const noAdb: Lack = {
  what: "the adb program",
  remedy: "Install adb (apt install adb, or Android's platform tools), or set ADB to its path."
}

export const noPhone = (serial: string): Lack => ({
  what: serial ? `phone ${serial}` : "a phone",
  remedy: "Plug it in with a data cable, and turn on USB debugging in its developer options."
})

export const noAnswer = (serial: string): Lack => ({
  what: `phone ${serial} to answer`,
  remedy: "Let it finish starting. If this lasts, plug it in again."
})

const lackOf = (serial: string, state: string): Lack => {
  if (state === "unauthorized")
    return { what: `phone ${serial} to trust this computer`, remedy: 'Unlock it, and accept "Allow USB debugging?".' }
  if (state.startsWith("no permissions"))
    return {
      what: `permission to open phone ${serial}`,
      remedy:
        "Install the udev rules (apt install android-sdk-platform-tools-common), join the plugdev group, and plug it in again."
    }
  return state === "device"
    ? { what: "a phone with a shorter serial", remedy: "Connect it by its address." }
    : noAnswer(serial)
}

/** An empty `wanted` takes every phone. */
export const list = (wanted: string, timeoutMs?: number): Effect.Effect<Array<Link>, Adb.AdbError> =>
  Effect.flatMap(Adb.run(["devices"], timeoutMs), ({ status, stdout }) =>
    status !== 0
      ? Effect.fail(new Adb.AdbError({ reason: "unreachable" }))
      : Effect.succeed(
          [...stdout.matchAll(/^([^\t\n\0]+)\t(.+)/gm)].flatMap(([, serial = "", state = ""]): Array<Link> => {
            if (wanted && serial !== wanted) return []
            const device = state === "device" ? Serials.deviceOf(serial) : undefined
            return [device ? { serial, device } : { serial, lack: lackOf(serial, state) }]
          })
        )
  )

/** The phones that can be used. */
export const serials: Effect.Effect<Array<string>, Adb.AdbError> = Effect.map(list("", 5000), (links) =>
  links.flatMap(({ device, serial }) => (device ? [serial] : []))
)

/** The list on every change, until the adb server ends. What `track-devices` prints only says when to ask. */
export const track = (wanted: string): Stream.Stream<ReadonlyArray<Link>, Adb.AdbError> =>
  Stream.mapEffect(Adb.stream(["track-devices"]), () => list(wanted))
