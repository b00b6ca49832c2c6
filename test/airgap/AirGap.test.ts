import { expect, it } from "@effect/vitest"
import { Arbitrary, Effect, Layer, Logger, References, Schema } from "effect"
import { RecordingExecutor, Rows, ScriptedBackend } from "../../layers/testing.ts"
import { RawEvent, SanitizedEvent } from "../../schema/index.ts"
import * as FileCategories from "../../src/airgap/FileCategories.ts"
import * as Interactions from "../../src/airgap/Interactions.ts"
import * as TextHint from "../../src/airgap/TextHint.ts"
import { AirGap, DeviceState, Keeper } from "../../src/index.ts"
import { cloud, complex, envelope, finals, open, pass, replay, seeded, T } from "../support.ts"

const rawEvent = Arbitrary.schema(
  Schema.Union(Object.entries(RawEvent.variants).map(([name, fields]) => Schema.TaggedStruct(name, { fields })))
)

it.prop(
  "is total, and gives exactly what the schema allows",
  [rawEvent],
  ([event]) => {
    const sanitized = AirGap.sanitize(event, "Daemon")
    expect(Schema.decodeUnknownSync(SanitizedEvent)(sanitized, { onExcessProperty: "error" })).toEqual(sanitized)
  },
  seeded(300)
)

const marker = "zq7marker"
const mustBeKnown = new Set(["package_name", "transition", "state"])

it.effect.prop(
  "lets no personal string into a record, a request, an action, a log or the kept state",
  [
    Arbitrary.array(rawEvent, { minLength: 10, maxLength: 20 }),
    Schema.String,
    Schema.Literals(["", ".pdf", "@example.org", " 123456"])
  ],
  ([events, noise, suffix]) =>
    Effect.gen(function* () {
      const secret = `${noise}${marker}${suffix}`
      const plant = (fields, spare) =>
        Object.fromEntries(
          Object.entries(fields).map(([key, value]) => [
            key,
            typeof value === "string" && !spare.has(key) ? secret : value
          ])
        )
      const everywhere = {
        activity_class: secret,
        channel_id: secret,
        group_key: secret,
        category: secret,
        extra: secret,
        [secret]: 1
      }
      const rows = events.flatMap(({ _tag, fields }) => [
        {
          eventId: secret,
          text: secret,
          deviceContext: { timezone: secret },
          rawEvent: { [_tag]: { ...plant(fields, mustBeKnown), ...everywhere, timestamp_ms: T } }
        },
        envelope(
          { rawEvent: { [_tag]: { ...plant(fields, new Set()), timestamp_ms: T, package_name: `/${secret}` } } },
          { source: secret, device_trace_id: secret }
        ),
        { rawEvent: { [secret]: fields } },
        `{"${secret}`
      ])
      const hint = { length_chars: 1, script: secret, is_emoji_only: false, extra: secret }
      const forCloud = Rows.notification(T + 20_000, "chat", `${complex} ${marker}`, {
        title_hint: hint,
        semantic_hints: [secret]
      })
      const [model, executor, outputs] = [new ScriptedBackend(), new RecordingExecutor(), []]
      const keep = ({ devices }) =>
        Effect.sync(() =>
          devices.forEach((inputs, device) => outputs.push(inputs, Schema.encodeSync(DeviceState.Json)(device)))
        )
      const { live, trace } = yield* open(
        cloud(model),
        executor.layer,
        Layer.succeed(Keeper.Keeper, { unfinished: Effect.succeed([]), load: () => Effect.succeed(null), keep }),
        Logger.layer([Logger.map(Logger.formatJson, (line) => outputs.push(line))]),
        Layer.succeed(References.MinimumLogLevel, "All")
      )
      yield* live.submit([...rows, Rows.system(T), forCloud])
      yield* pass()
      yield* live.finish
      expect(model.asked.length).toBeGreaterThan(0)
      expect(finals(trace).flatMap((decision) => decision.events).length).toBeGreaterThan(2)
      expect(JSON.stringify([trace.records, model.asked, executor.executed, outputs])).not.toContain(marker)
    }).pipe(Effect.scoped),
  seeded(25)
)

const sanitized = (row) => Effect.map(replay([row]), (trace) => finals(trace)[0].events[0])

it.effect("adds the collector's labels to its own", () =>
  Effect.gen(function* () {
    const event = yield* sanitized(
      Rows.notification(T, "sms", "Your verification code is 123456", { semantic_hints: ["ImageMention", "Odd"] })
    )
    expect(event.semantic_hints).toEqual(["ImageMention", "VerificationCode"])
  })
)

it.effect("marks a notification with neither text nor hints as unread", () =>
  Effect.gen(function* () {
    const text_hint = { length_chars: 4, script: "Latin", is_emoji_only: false }
    const unread = (text, more) =>
      Effect.map(sanitized(Rows.notification(T, "sms", text, more)), (event) => event.text_unread)
    expect(yield* unread("")).toBe(true)
    expect(yield* unread(" ", { semantic_hints: [], text_hint: null })).toBe(true)
    expect(yield* unread("hi")).toBe(false)
    expect(yield* unread("", { text_hint })).toBe(false)
  })
)

it.each([
  ["café", 4, "Latin", false],
  ["你好", 2, "Hanzi", false],
  ["привет", 6, "Cyrillic", false],
  ["مرحبا", 5, "Arabic", false],
  ["ok 好", 4, "Mixed", false],
  ["123", 3, "Unknown", false],
  ["👍🏽 ❤️", 5, "Unknown", true]
])("reduces %s to its length and script", (text, length_chars, script, is_emoji_only) => {
  expect(TextHint.of(text)).toEqual({ length_chars, script, is_emoji_only })
})

it.each([
  ["/sdcard/Report.PDF", "Document"],
  ["C:\\pics\\a.b.jpeg", "Image"],
  ["/a/clip.mkv", "Video"],
  ["/a/song.flac", "Audio"],
  ["/a/all.tar.gz", "Archive"],
  ["/a/main.rs", "Code"],
  ["/a/thing.xyz", "Other"],
  ["/a.pdf/notes", "Unknown"],
  ["/home/.zip", "Unknown"]
])("reduces %s to %s", (path, category) => expect(FileCategories.of(path)).toBe(category))

it.each([
  ["notification", "enqueueNotificationWithTag", "NotifyPost"],
  ["activity_task", "startActivityAsUser", "ActivityLaunch"],
  ["activity", "startChooser", "ShareIntent"],
  ["activity", "bindIsolatedService", "ServiceBind"],
  ["package", "getSharedLibraries", "Unknown"]
])("reduces the call %s.%s to %s", (service, method, kind) => expect(Interactions.of(service, method)).toBe(kind))
