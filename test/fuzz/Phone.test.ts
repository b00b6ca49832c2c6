// What a phone answers: its dumps, and the replies of the phone app.
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { once } from "node:events"
import { createServer } from "node:net"
import { writeFileSync } from "node:fs"
import { expect, it, onTestFinished, vi } from "vitest"
import * as Links from "../../layers/android/Links.ts"
import * as Serials from "../../layers/android/Serials.ts"
import * as Wire from "../../layers/executors/bridge/Wire.ts"
import { Changes } from "../../layers/sources/android/Changes.ts"
import { textOf } from "../../layers/sources/android/NotificationText.ts"
import * as Probe from "../../layers/sources/android/Probe.ts"
import { envelope } from "../../layers/sources/Envelope.ts"
import * as Ingress from "../../src/ingress/Ingress.ts"
import { scratch } from "../processes.ts"
import { fuzz, marker } from "./Mangler.ts"

/** Returns the function that sets what `adb` prints. */
const printingAdb = () => {
  const path = join(scratch(), "adb")
  writeFileSync(path, '#!/bin/sh\nexec cat "$0.out"', { mode: 0o755 })
  vi.stubEnv("ADB", path)
  onTestFinished(() => void vi.unstubAllEnvs())
  return (text) => writeFileSync(`${path}.out`, text)
}

const record = (text) =>
  `NotificationRecord(0x1: pkg=org.chat)\n  key=k\n  tickerText=hi\n  extras={\n    android.title=String (Ann)\n    android.text=String (${text})\n  }\n  publicNotification=\n  extras={\n    android.text=null\n  }\n  mUpdateTimeMs=5\n`

it("finds a code in a notification's record or gives no text, whatever stands before it", () =>
  fuzz(1000, (mangler) => {
    textOf(mangler.text(record("hi")), 1, "k")
    const dump = record(`${mangler.personal(record("hi"))} Your verification code is 480913`)
    const text = textOf(dump, 1, "k")
    if (text) expect(JSON.stringify(text), dump).toMatch(/480913|VerificationCode/)
  }))

const status = `clock=1772528400.250000000/+0100\nzone=Europe/Berlin\napi=34\nringer=1\nMemTotal: 900 kB\nMemAvailable: 50 kB
  USB powered: true\n  level: 51\n  scale: 100\nActive default network: 10
  NetworkAgentInfo{network{10} nc{[ Transports: WIFI SSID: "${marker}"]}}
  mWakefulness=Awake\n  topResumedActivity=ActivityRecord{1a u0 org.mail/.Main t1}`

it("makes valid events of a phone's status, or none", () => {
  const [print, { read }] = [printingAdb(), Ingress.make()]
  return fuzz(60, async (mangler) => {
    print(mangler.text(status))
    const probe = await Effect.runPromise(Effect.orElseSucceed(Probe.ask("a", "all"), () => undefined))
    for (const event of probe?.events(new Changes()) ?? []) expect(read(envelope(event))._tag).toBe("Event")
  })
})

it("gives each phone of a list a device that leads back to it, or a remedy", () => {
  const print = printingAdb()
  return fuzz(60, async (mangler) => {
    print(mangler.text("List of devices attached\nR58M\tdevice\n[fe80::1]:5555\tdevice\nb\tno permissions (udev)\n"))
    for (const { device, lack, serial } of await Effect.runPromise(Links.list("")))
      expect(lack ? serial : Serials.serialOf(device)).toBe(serial)
  })
})

it("takes nothing from the phone app's reply but its status", async () => {
  let reply = ""
  const server = createServer((socket) => socket.on("error", () => {}).once("data", () => socket.end(reply)))
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  await fuzz(100, async (mangler) => {
    reply = mangler.text(`{"status":"error","summary":"${marker}","latency_us":5}`)
    const answer = await Effect.runPromise(Wire.send({ host: "127.0.0.1", port: server.address().port }, {}))
    expect(["error", "silence"]).toContain(answer)
  })
})
