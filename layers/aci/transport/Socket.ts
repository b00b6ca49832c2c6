/** ACI over a Unix socket: one JSON object a line, with an `id` that the answer repeats. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import { statSync } from "node:fs"
import * as Net from "node:net"
import { resolve } from "node:path"
import * as Aci from "../../../schema/Aci.ts"
import { type Line, Splitter, tooLong } from "../../../src/ingress/Lines.ts"
import { attempt } from "../../host/Proc.ts"
import * as UnixSocket from "../../UnixSocket.ts"
import { type AciError, cannot } from "../AciError.ts"
import * as Json from "../Json.ts"
import * as Wire from "./Wire.ts"

const maxIdLength = 128

/** With this many characters gathered, the other side is better off starting on them. */
const worthSending = 1024

/** Short lines of one turn of the event loop share a system call. */
const sender = (socket: Net.Socket): ((text: string) => void) => {
  let gathered = ""
  const flush = (): void => {
    if (gathered !== "") socket.write(gathered)
    gathered = ""
  }
  return (text) => {
    if (gathered === "") process.nextTick(flush)
    gathered += `${text}\n`
    if (gathered.length >= worthSending) flush()
  }
}

const onLines = (socket: Net.Socket, take: (lines: Array<Line>) => void): void => {
  const splitter = new Splitter(Aci.maxMessageBytes)
  socket.on("data", (chunk: Buffer) => take(splitter.push(chunk)))
}

const idOf = (message: unknown): number | string | null => {
  const id = Predicate.hasProperty(message, "id") ? message.id : null
  return typeof id === "number" || (typeof id === "string" && id.length <= maxIdLength) ? id : null
}

const attend = (socket: Net.Socket, start: (message: unknown) => Fiber.Fiber<Aci.Response>): void => {
  const running = new Set<Fiber.Fiber<Aci.Response>>()
  const waiting: Array<Line> = []
  const send = sender(socket)
  const begin = (line: Line): void => {
    if (line === tooLong) return send(Wire.printResponse(Wire.tooLarge, null))
    if (line.trim() === "") return
    const message = Json.parse(line)
    const fiber = start(message)
    running.add(fiber)
    fiber.addObserver((exit) => {
      running.delete(fiber)
      if (!socket.writable) return
      send(Wire.printResponse(Exit.isSuccess(exit) ? exit.value : Wire.crashed, idOf(message)))
      if (socket.isPaused()) process.nextTick(advance)
    })
  }
  const advance = (): void => {
    while (socket.writable && !socket.writableNeedDrain && running.size < Wire.maxCallsInFlight) {
      const line = waiting.shift()
      if (line === undefined) break
      begin(line)
    }
    if (waiting.length > 0) socket.pause()
    else socket.resume()
  }
  onLines(socket, (lines) => {
    for (const line of lines) waiting.push(line)
    advance()
  })
  socket.on("drain", advance)
  socket.on("error", () => {})
  socket.on("close", () => running.forEach((fiber) => fiber.interruptUnsafe()))
}

export const serve: (path: string, call: Aci.Call) => Effect.Effect<string, AciError, Scope.Scope> = Effect.fnUntraced(
  function* (path, call) {
    const fork = yield* FiberSet.makeRuntime<never, Aci.Response, never>()
    const sockets = new Set<Net.Socket>()
    const server = Net.createServer((socket) => {
      sockets.add(socket.on("close", () => sockets.delete(socket)))
      attend(socket, (message) => fork(Wire.answer(call, message)))
    })
    server.maxConnections = Wire.maxConnections
    yield* Effect.addFinalizer(() => Effect.sync(() => sockets.forEach((socket) => socket.destroy())))
    yield* UnixSocket.listen(
      server.on("error", () => {}),
      path,
      cannot(`listen on ${path}`)
    )
    return `unix:${resolve(path)}`
  }
)

/** A client's connection, and the calls that wait on it. */
class Link {
  readonly #socket: Net.Socket
  readonly #send: (text: string) => void
  readonly #pending = new Map<unknown, (response: Aci.Response) => void>()
  readonly #abandoned = new Set<unknown>()

  constructor(path: string, onClose: (link: Link) => void) {
    let [isConnected, why] = [false, "it hung up"]
    this.#socket = Net.connect(path, () => (isConnected = true))
    this.#send = sender(this.#socket)
    this.#socket.on("error", (error: NodeJS.ErrnoException) => (why = error.code ?? why))
    this.#socket.on("close", () => {
      this.close(Wire.unavailable(why, isConnected))
      onClose(this)
    })
    onLines(this.#socket, (lines) => lines.forEach((line) => this.#take(line)))
  }

  /** Only hanging up stops an abandoned call, so such a link takes no more, and closes after its last answer. */
  get takesCalls(): boolean {
    return this.#socket.writable && this.#abandoned.size === 0
  }

  #take(line: Line): void {
    const message = line === tooLong ? undefined : Json.parse(line)
    const id = idOf(message)
    if (this.#abandoned.has(id)) return
    const settle = this.#pending.get(id)
    if (settle === undefined) return this.close(Wire.garbled)
    this.#forget(id)
    settle(Wire.responseOf(message))
  }

  #forget(id: unknown): void {
    this.#pending.delete(id)
    if (this.#abandoned.size > 0 && this.#pending.size === 0) this.#socket.destroy()
  }

  /** Returns how to abandon the call. */
  ask(id: number, text: string, settle: (response: Aci.Response) => void): () => void {
    this.#pending.set(id, settle)
    this.#send(text)
    return () => {
      this.#abandoned.add(id)
      this.#forget(id)
    }
  }

  close(response: Aci.Response): void {
    this.#socket.destroy()
    const settles = [...this.#pending.values()]
    this.#pending.clear()
    for (const settle of settles) settle(response)
  }
}

/** While a provider is stopped, another user could take a path in a shared folder, and be sent its calls. */
const strangeness = (path: string): string | undefined => {
  const owner = attempt(() => statSync(path).uid)
  return owner && owner !== process.getuid?.() ? "its socket is another user's" : undefined
}

export const connect = (path: string): Effect.Effect<Aci.Call, never, Scope.Scope> =>
  Effect.suspend(() => {
    const links = new Set<Link>()
    let lastId = 0
    let newest: Link | undefined
    const ask: Wire.Send = (request, settle) => {
      const id = ++lastId
      const text = Wire.printRequest(request, id)
      if (typeof text !== "string") return settle(text)
      if (!newest?.takesCalls) {
        const fault = UnixSocket.faultOf(path) ?? strangeness(path)
        if (fault) return settle(Wire.unavailable(fault, false))
        links.add((newest = new Link(path, (closed) => links.delete(closed))))
      }
      return newest.ask(id, text, settle)
    }
    return Wire.client(ask, () => links.forEach((link) => link.close(Wire.closed(true))))
  })
