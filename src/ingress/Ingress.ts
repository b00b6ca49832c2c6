/** The first stage: reads one row, as a line of JSON or already parsed, into a raw event. */
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import type * as SchemaIssue from "effect/SchemaIssue"
import type { DeviceId } from "../../schema/Primitives.ts"
import { type RawEvent, variants } from "../../schema/RawEvent.ts"
import { AppRow, CollectorEnvelope, collectorVersion } from "../../schema/Row.ts"
import type { RejectionKind } from "../../schema/Trace.ts"
import type { SourceTier } from "../../schema/Vocabulary.ts"
import * as Decoder from "../Decoder.ts"
import * as Lines from "./Lines.ts"

/** What a row says about its event. */
interface Origin {
  readonly device: DeviceId | null | undefined
  readonly tier: SourceTier
  readonly rowId: string | number | null | undefined
  readonly timezone: string | null | undefined
}

/** The row for a line that holds no event. Most lines of a log are such, so it is known without being decoded. */
export const noEvent = { rawEvent: null }

export type Reading =
  | { readonly _tag: "Event"; readonly event: RawEvent; readonly origin: Origin }
  | { readonly _tag: "Blank" | "Skipped" }
  | { readonly _tag: "Rejected"; readonly kind: RejectionKind; readonly field?: string }

export class Ingress extends Context.Service<Ingress, { readonly read: (row: unknown) => Reading }>()(
  "dipecs/Ingress"
) {}

const rejected = (kind: RejectionKind): Reading => ({ _tag: "Rejected", kind })

/** Names the first field at fault. The path holds keys of our schemas only, so it quotes nothing. */
const faultIn = (issue: SchemaIssue.Issue, path: ReadonlyArray<PropertyKey>): Reading => {
  switch (issue._tag) {
    case "Composite":
      return faultIn(issue.issues[0], path)
    case "Pointer":
      return faultIn(issue.issue, [...path, ...issue.path])
    default:
      return {
        _tag: "Rejected",
        kind: issue._tag === "MissingKey" ? "missing_field" : "invalid_field",
        field: path.join(".")
      }
  }
}

/**
 * Reads a part of a row, and hands it on. Decoding only respells enums, so what is well spelt is
 * taken as it is, at a third of the cost. Keys that we do not know stay on it, as far as the air gap.
 */
const part = <A, Known>(
  schema: Schema.Codec<A, unknown>,
  path: ReadonlyArray<string>,
  next: (value: A, known: Known) => Reading
): ((value: unknown, known: Known) => Reading) => {
  const isWellSpelt = Decoder.guard(schema)
  const decode = Decoder.compile(schema)
  return (value, known) => {
    if (isWellSpelt(value)) return next(value, known)
    const decoded = decode(value)
    if (decoded._tag === "Success") return next(decoded.value, known)
    return Option.match(Cause.findErrorOption(decoded.cause), {
      onNone: () => rejected("not_a_row"),
      onSome: (issue) => faultIn(issue, path)
    })
  }
}

export const make = (): Ingress["Service"] => {
  const readers = new Map(
    Object.entries(variants).map(([_tag, schema]) => [
      _tag,
      // `Object.entries` forgets which schema belongs to which name.
      part<unknown, Origin>(schema, [_tag], (fields, origin) => ({
        _tag: "Event",
        event: { _tag, fields } as RawEvent,
        origin
      }))
    ])
  )

  const readEvent = (tagged: unknown, origin: Origin): Reading => {
    if (tagged === null) return { _tag: "Skipped" }
    if (!Predicate.isObject(tagged)) return rejected("unknown_event")
    const names = Object.keys(tagged)
    const name = names[0] ?? ""
    const read = names.length === 1 ? readers.get(name) : undefined
    return read ? read(tagged[name], origin) : rejected("unknown_event")
  }

  const readAppRow = part<typeof AppRow.Type, void>(AppRow, [], ({ deviceContext, eventId, rawEvent }) => {
    const zone = Predicate.isObject(deviceContext) ? deviceContext.timezone : undefined
    const timezone = typeof zone === "string" ? zone : undefined
    return readEvent(rawEvent, { device: null, tier: "PublicApi", rowId: eventId, timezone })
  })

  const readEnvelope = part<typeof CollectorEnvelope.Type, void>(
    CollectorEnvelope,
    [],
    ({ device_id, device_trace_id, raw_event, source_tier, timezone }) =>
      readEvent(raw_event, { device: device_id, tier: source_tier, rowId: device_trace_id, timezone })
  )

  const readValue = (value: unknown): Reading => {
    if (value === noEvent) return { _tag: "Skipped" }
    if (!Predicate.isObject(value)) return rejected("not_a_row")
    if (value.rawEvent !== undefined) return readAppRow(value)
    if (value.schema_version === collectorVersion) return readEnvelope(value)
    return rejected(value.raw_event === undefined ? "not_a_row" : "unsupported_version")
  }

  const readLine = (line: string): Reading => {
    if (line.length > Lines.maxLineBytes + 1) return rejected("line_too_long")
    if (!line.startsWith("{") && line.trim() === "") return { _tag: "Blank" }
    let value: unknown
    try {
      value = JSON.parse(line)
    } catch {
      // The parser's message quotes the line, so it goes no further.
      return rejected("invalid_json")
    }
    return readValue(value)
  }

  return {
    read: (row) =>
      typeof row === "string" ? readLine(row) : row === Lines.tooLong ? rejected("line_too_long") : readValue(row)
  }
}

export const layer: Layer.Layer<Ingress> = Layer.sync(Ingress, make)
