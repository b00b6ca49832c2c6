/** From sending a foreground event until its decision, with its action done, arrives on the decision stream. */
import { connect } from "node:net"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { Rows } from "../../layers/testing.ts"
import type { DaemonProcess } from "../DaemonProcess.ts"
import type { Figure } from "../Measure.ts"
import { seeded } from "../Person.ts"
import * as Recording from "../Recording.ts"
import { withDaemon } from "./Trial.ts"

const devices = 100
const perSecond = 1000
/** The devices join one by one during this time, so that their windows are out of step, as real ones are. */
const warmUpMs = 10_000
const lengthMs = 30_000

/** So that most switches end in an action. */
const eager = { DIPECS_POLICY_COOLDOWN_MINS: "0", DIPECS_POLICY_ACTIONS_PER_MINUTE: "600" }

/** Returns the sorted latencies. Every other event of a device is a switch. */
const load = async (daemon: DaemonProcess, send: (line: string) => unknown): Promise<Array<number>> => {
  const random = seeded(7)
  const sent = new Map<string, number>()
  const latencies: Array<number> = []
  const sending: Array<unknown> = []
  await daemon.listen(({ actions, decided_at_ms, device_id, firing }) => {
    const sentMs = sent.get(`${device_id} ${decided_at_ms}`)
    if (firing === "early" && sentMs && actions.some(({ state }) => state === "Completed"))
      latencies.push(performance.now() - sentMs)
  })
  const start = performance.now()
  for (let count = 0; count < ((warmUpMs + lengthMs) * perSecond) / 1000; count++) {
    const dueMs = start + (count * 1000) / perSecond
    if (dueMs > performance.now()) await setTimeout(1)
    const [device, turn, atMs] = [`phone${count % devices}`, Math.floor(count / devices), Date.now()]
    if ((count % devices) / devices > (dueMs - start) / warmUpMs) continue
    const isSwitch = (turn + count) % 2 === 0
    const app = `org.example.app${random() < 0.2 ? 3 + Math.floor(random() * 30) : (turn >> 1) % 3}`
    if (isSwitch && dueMs - start > warmUpMs) sent.set(`${device} ${atMs}`, performance.now())
    sending.push(
      send(`${Recording.envelope(device, isSwitch ? Rows.foreground(atMs, app) : Rows.system(atMs), count)}\n`)
    )
  }
  await Promise.all([...sending, setTimeout(500)])
  return latencies.sort((a, b) => a - b)
}

/** One device uploads as fast as it is let, on eight connections. */
const flood = (daemon: DaemonProcess): (() => Promise<unknown>) => {
  const body = Buffer.from(`${[...Recording.lines("dense", 5000)].join("\n")}\n`)
  let [isOn, serial] = [true, 0]
  const connections = Array.from({ length: 8 }, async () => {
    for (;;) {
      if (!isOn) return
      const { retryAfter } = await daemon.call("/v1/events?device=flood", {
        body: Buffer.concat([body, Buffer.from(`{"rawEvent":null,"n":${serial++}}`)])
      })
      if (retryAfter) await setTimeout(Number(retryAfter) * 1000)
    }
  })
  return () => ((isOn = false), Promise.all(connections))
}

export async function* measure(): AsyncGenerator<Figure> {
  for (const way of ["socket", "http", "socket, beside a flooding device"]) {
    const latencies = await withDaemon(["http", "socket:in"], eager, async (daemon, home) => {
      await daemon.status()
      const socket = connect(join(home, "in"))
      const stop = way.includes("flood") ? flood(daemon) : undefined
      const measured = await load(daemon, (body) =>
        way === "http" ? daemon.call("/v1/events", { body }) : socket.write(body)
      )
      await stop?.()
      socket.destroy()
      return measured
    })
    for (const share of [50, 90, 99])
      yield [`${way}, p${share}`, latencies[Math.floor((latencies.length * share) / 100)] ?? NaN, "ms"]
  }
}
