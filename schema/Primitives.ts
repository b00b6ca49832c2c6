/** The scalars that every other schema is made of. */
import * as Schema from "effect/Schema"

/** The only free string that passes the air gap. */
export const AppId = Schema.String.check(
  Schema.isPattern(/^[A-Za-z][A-Za-z0-9_.+-]{0,254}$/, { expected: "an app id such as org.example.mail" })
).pipe(Schema.brand("AppId"))
export type AppId = typeof AppId.Type

export const DeviceId = Schema.String.check(
  Schema.isPattern(/^(?:adb:[A-Za-z0-9_.:-]{1,128}|(?:caller:)?[A-Za-z0-9_.-]{1,64})$/, {
    expected: "a device id of up to 64 letters, digits, _, . and -"
  })
).pipe(Schema.brand("DeviceId"))
export type DeviceId = typeof DeviceId.Type

/** A device that a row may name. Actions on `host` and `adb:` devices are real, so only their own sources speak for them. */
export const ClaimedDeviceId = DeviceId.check(
  Schema.isPattern(/^(?!host$|adb:|caller:)/, {
    expected: "a device other than host, adb:… and caller:…, for which only their own sources speak"
  })
)

/** The device of a row that names none. */
export const localDevice: DeviceId = DeviceId.make("local")

/** This machine, as its own sources see it. */
export const hostDevice: DeviceId = DeviceId.make("host")

/** What the policy remembers of a caller of capabilities is kept as a device's is. */
export const callerDevice = (caller: string): DeviceId => DeviceId.make(`caller:${caller}`)

export const callerOf = (device: DeviceId): string | undefined =>
  device.startsWith("caller:") ? device.slice(7) : undefined

export const Count = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))

/** Milliseconds since 1970, up to the end of the year 9999. */
export const Timestamp = Count.check(Schema.isLessThanOrEqualTo(253_402_300_799_999))

export const Probability = Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0), Schema.isLessThanOrEqualTo(1))

export const Percent = Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0), Schema.isLessThanOrEqualTo(100))

/** Minutes east of UTC. */
export const UtcOffset = Schema.Int.check(Schema.isBetween({ minimum: -1440, maximum: 1440 }))

/** Null or absent. */
export const maybe = <S extends Schema.Constraint>(schema: S): Schema.optional<Schema.NullOr<S>> =>
  Schema.optional(Schema.NullOr(schema))
