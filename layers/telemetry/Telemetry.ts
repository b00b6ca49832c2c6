/** Telemetry is on when a variable says where it goes. Otherwise none of its code is loaded. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import manifest from "../../package.json" with { type: "json" }
import type { SettingsError } from "../../src/Settings.ts"
import * as Finding from "../Finding.ts"

/** The specification reads an empty variable as one that is not set. */
const variables = (): Record<string, string> =>
  Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (name.startsWith("OTEL_") && value ? [[name, value]] : []))
  )

export const isOn = (): boolean =>
  process.env.OTEL_SDK_DISABLED?.trim().toLowerCase() !== "true" &&
  Object.entries(variables()).some(
    ([name, value]) =>
      /^OTEL_EXPORTER_OTLP_.*ENDPOINT$/.test(name) || (name.endsWith("_EXPORTER") && /otlp/i.test(value))
  )

export const layer: Layer.Layer<never, SettingsError> = Layer.unwrap(
  Effect.promise(async () => (isOn() ? (await import("./Otlp.ts")).layer(variables(), manifest.version) : Layer.empty))
)

export const check: Effect.Effect<Finding.Finding> = Effect.flatten(
  Effect.promise(async () =>
    isOn()
      ? (await import("./Otlp.ts")).check(variables(), manifest.version)
      : Effect.succeed(Finding.off("telemetry", "nothing is exported", "Set OTEL_EXPORTER_OTLP_ENDPOINT."))
  )
)
