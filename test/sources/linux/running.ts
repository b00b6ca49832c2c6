import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import { once } from "node:events"
import { mkdirSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { dirname, join } from "node:path"
import { onTestFinished } from "vitest"
import * as Desktop from "../../../layers/host/Desktop.ts"
import { Inlet } from "../../../layers/sources/Source.ts"
import * as AirGap from "../../../src/airgap/AirGap.ts"
import * as Ingress from "../../../src/ingress/Ingress.ts"
import * as Intake from "../../../src/ingress/Intake.ts"
import { scratch } from "../../processes.ts"

/** A desktop with no apps installed, which notes the windows that it is told of. */
export const bareDesktop = () => {
  const desktop = Desktop.make({ XDG_DATA_HOME: "/nonexistent", XDG_DATA_DIRS: "/nonexistent" })
  const windows = []
  return { ...desktop, windows, focused: (window) => (windows.push(window), desktop.focused(window)) }
}

/** A source's run behind the real ingress and air gap, and what comes of it. */
export const wired = (source, desktop = bareDesktop()) => {
  const seen = { desktop, batches: [], events: [], waiting: undefined }
  const inlet = {
    reader: () => Effect.provide(Intake.make(source.name), Layer.merge(Ingress.layer, AirGap.layer)),
    waitFor: (what) => Effect.sync(() => void (seen.waiting = what)),
    offer: ({ items }) =>
      Effect.sync(() => {
        seen.batches.push(items)
        seen.events.push(...items.map((item) => item.event ?? item))
      })
  }
  const run = source.run.pipe(
    Effect.scoped,
    Effect.provideService(Inlet, inlet),
    Effect.provideService(Desktop.Desktop, desktop)
  )
  return { seen, run }
}

export const running = (source) => {
  const { run, seen } = wired(source)
  const fiber = Effect.runFork(run)
  onTestFinished(() => Effect.runPromise(Fiber.interrupt(fiber)))
  return seen
}

export const checked = (source) => Effect.runPromise(source.check)

/** An `Emit` that keeps raw events. */
export const collecting = () => {
  const events = []
  return { events, emit: (make) => events.push(...make(1).flatMap(Object.values)) }
}

export const tree = (files, root = scratch()) => {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(join(root, name), `${content}\n`, { mode: 0o755 })
  }
  return root
}

export const serve = async (path, onConnection = () => {}) => {
  const clients = []
  const server = createServer((socket) => {
    clients.push(socket.on("error", () => {}))
    onConnection(socket)
  })
  const stop = () => {
    server.close()
    for (const socket of clients) socket.destroy()
  }
  onTestFinished(stop)
  mkdirSync(dirname(path), { recursive: true })
  await once(server.listen(path), "listening")
  return { clients, stop, send: (bytes) => new Promise((done) => clients.at(-1).write(bytes, done)) }
}
