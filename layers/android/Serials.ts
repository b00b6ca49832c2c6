/** A phone's serial and its device id, one to one. A byte that an id cannot hold is written as `__` and two hex digits. */
import * as Schema from "effect/Schema"
import { DeviceId } from "../../schema/Primitives.ts"

const prefix = "adb:"

const isDeviceId = Schema.is(DeviceId)

const escaped = (text: string): string => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "__$&")

/** Undefined for a serial that is too long. */
export const deviceOf = (serial: string): DeviceId | undefined => {
  const id = prefix + serial.replace(/[^\w.:-]+|_(?=_[0-9A-F]{2})/g, escaped)
  return isDeviceId(id) ? id : undefined
}

/** Undefined for a device that is no phone. */
export const serialOf = (device: DeviceId): string | undefined =>
  device.startsWith(prefix)
    ? device
        .slice(prefix.length)
        .replace(/(?:__[0-9A-F]{2})+/g, (bytes) => Buffer.from(bytes.replaceAll("_", ""), "hex").toString())
    : undefined
