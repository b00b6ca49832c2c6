// Collector rows of both shapes, through the whole pipeline.
import { Effect, Schema } from "effect"
import { expect, it } from "vitest"
import { Rows } from "../../layers/testing.ts"
import { TraceRecord } from "../../schema/Trace.ts"
import { envelope, replay, T } from "../support.ts"
import { fuzz, marker } from "./Mangler.ts"

const process = { pid: 7, uid: 10_123 }
const hint = { length_chars: 3, script: "latin", is_emoji_only: false }

/** With this text wherever a collector may put one, and under keys that no schema has. */
const rowsWith = (text) =>
  [
    Rows.of("AppTransition", T, { package_name: "mail", activity_class: text, transition: "Foreground", more: text }),
    Rows.notification(T, "chat", text, { raw_title: text, channel_id: text, group_key: text, category: text }),
    Rows.notification(T, "chat", "", { category: "msg", title_hint: { ...hint, script: "Latin", more: text } }),
    Rows.notification(T, "chat", "", { text_hint: { ...hint, more: text }, semantic_hints: [text, "FileMention"] }),
    Rows.of("NotificationInteraction", T, { package_name: "chat", notification_key: text, action: "removed" }),
    Rows.screen(T, "Interactive"),
    Rows.system(T, { network: text, location_type: text }),
    Rows.of("FileSystemAccess", T, { ...process, file_path: `/home/${text}.pdf`, access_type: "Read" }),
    Rows.of("MemoryState", T, { level: "Pressure", [text]: text })
  ].flatMap((row, index) => [
    { ...row, eventId: `${index}${text}`, deviceContext: { timezone: text }, windowTitle: text },
    envelope(row, { source: text, device_trace_id: `${text}${index}`, timezone: "Asia/Kolkata" })
  ])

const decode = Schema.decodeUnknownSync(Schema.Array(TraceRecord), { onExcessProperty: "error" })

const expectSound = async (lines) => {
  const { errors, records, totals } = await Effect.runPromise(replay(lines))
  decode(records)
  expect(errors.filter(({ kind }) => kind === "defect")).toEqual([])
  expect(totals.lines_total).toBe(lines.filter((line) => line.trim() !== "").length)
  return { records, totals }
}

it("counts each damaged row once, and records only what the trace's schema allows", () =>
  fuzz(60, (mangler) =>
    expectSound(
      rowsWith("Code 482913").flatMap((row) => [
        JSON.stringify(mangler.value(row)) ?? "",
        mangler.text(JSON.stringify(row))
      ])
    )
  ))

it("takes rows with any personal text, and lets none of it through", () =>
  fuzz(60, async (mangler) => {
    const rows = rowsWith(`${marker}${mangler.personal(JSON.stringify(rowsWith("Pay €1,200.50 to @ana: 482913")))}`)
    const { records, totals } = await expectSound(rows.map((row) => JSON.stringify(row)))
    expect(totals.lines_rejected).toBe(0)
    expect(JSON.stringify(records)).not.toContain(marker)
  }))
