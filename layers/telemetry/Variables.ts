/** The `OTEL_*` variables as the specification reads them: words in any case, and an invalid value ignored with a warning. Effect's exporters would stop at either. */
import * as Effect from "effect/Effect"
import { attempt } from "../host/Proc.ts"

export type Variables = Readonly<Record<string, string>>

/** Gives the value as Effect reads it, or nothing if it is invalid. */
type Reader = (value: string) => string | undefined

const like =
  (pattern: RegExp): Reader =>
  (value) =>
    pattern.exec(value.trim().toLowerCase())?.[0]

/** `key=value,…`, percent-encoded. `pattern` is for one pair as it is meant. */
const pairs =
  (pattern: RegExp): Reader =>
  (list) => {
    const items = list.split(",").filter((item) => item.trim() !== "")
    const sound = items.map((item) =>
      attempt(() => {
        const [key = "", ...rest] = item.split("=")
        const parts = [key, rest.join("=")].map((part) => decodeURIComponent(part.trim()))
        return rest.length > 0 && pattern.test(parts.join("=")) && parts.map(encodeURIComponent).join("=")
      })
    )
    return sound.every(Boolean) ? sound.join() : undefined
  }

const readers: ReadonlyArray<readonly [name: RegExp, read: Reader]> = [
  [/_SDK_DISABLED$/, like(/^false$/)],
  [/_(?:TIMEOUT|SCHEDULE_DELAY)$/, like(/^\d{1,10}$/)],
  [/_(?:SIZE|INTERVAL)$/, like(/^[1-9]\d{0,9}$/)],
  [/_EXPORTER$/, like(/^[a-z/, ]+$/)],
  [/_OTLP_.*PROTOCOL$/, like(/^(?:http\/protobuf|http\/json|grpc)$/)],
  [/_COMPRESSION$/, like(/^(?:gzip|none)$/)],
  [/_TEMPORALITY_PREFERENCE$/, like(/^(?:cumulative|delta)$/)],
  [/_SAMPLER$/, like(/^(?:parentbased_)?(?:always_on|always_off|traceidratio)$/)],
  [/_SAMPLER_ARG$/, (value) => (Number(value) >= 0 && Number(value) <= 1 ? `${Number(value)}` : undefined)],
  [/_OTLP_.*HEADERS$/, pairs(/^[\w!#$%&'*+.^`|~-]+=[ -~]*$/)],
  [/_RESOURCE_ATTRIBUTES$/, pairs(/^(?!service\.name=$)[^=]/)]
]

const defaults: Variables = {
  OTEL_EXPORTER_OTLP_TIMEOUT: "10000",
  OTEL_METRIC_EXPORT_INTERVAL: "60000",
  OTEL_BSP_MAX_QUEUE_SIZE: "8192"
}

export const sound: (given: Variables, version: string) => Effect.Effect<Variables> = Effect.fnUntraced(
  function* (given, version) {
    const env = { ...defaults }
    for (const [name, text] of Object.entries(given)) {
      const value = (readers.find(([names]) => names.test(name))?.[1] ?? String)(text)
      // Its value may be a secret.
      if (value === undefined) yield* Effect.logWarning(`${name} is ignored: its value is invalid or not supported.`)
      else env[name] = value
    }
    const own = `service.name=dipecs,service.version=${version}`
    return { ...env, OTEL_RESOURCE_ATTRIBUTES: [own, env.OTEL_RESOURCE_ATTRIBUTES].filter(Boolean).join() }
  }
)
