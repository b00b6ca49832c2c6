import { once } from "node:events"
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { connect } from "node:net"
import { expect, it } from "vitest"
import { lines } from "../../bench/Recording.ts"
import { Rows } from "../../layers/testing.ts"
import { phones } from "../android/Phones.ts"
import { bytesIn, eventsIn, home, jsonl, root, until } from "../processes.ts"
import { hour, T } from "../support.ts"

const switches = (name, count) =>
  jsonl(Array.from({ length: count }, (_, index) => Rows.foreground(T + index * 60_000, `${name}${index}`)))

/** The daemon gets a small disk of its own, which needs no privilege in a user namespace. */
const onSmallDisk = async (user) => {
  mkdirSync(user.folder, { recursive: true })
  const mount = 'mount -t tmpfs -o size=24m small "$0" && exec "$@"'
  const daemon = await user.start(["http", "file:log"], {}, [
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    mount,
    user.folder
  ])
  const folder = `/proc/${daemon.child.pid}/root${user.folder}`
  const filler = `${folder}/filler`
  return {
    daemon,
    filler,
    folder,
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(25 << 20))).toThrow("ENOSPC")
  }
}

it("forgets on a full disk", async () => {
  const { daemon, fill, folder } = await onSmallDisk(home())
  await daemon.call("/v1/events?device=gone", { body: switches("diary", 1000) })
  await daemon.call("/v1/events", { body: switches("mail", 100) })
  fill()
  expect((await daemon.call("/v1/events?device=gone", { body: switches("diary", 400) })).status).toBe(503)
  expect((await daemon.call("/v1/forget", { body: '{"device":"gone"}' })).body).toEqual({ events: 1400, devices: 1 })
  expect(bytesIn(folder)).not.toContain("diary")
})

it("goes on deciding on a full disk, acknowledges nothing, says why, and loses nothing", async () => {
  const user = home()
  const { daemon, fill, filler } = await onSmallDisk(user)
  const heard = []
  await daemon.listen((decision) => heard.push(decision))
  fill()

  const body = switches("upload", 200)
  expect(await daemon.call("/v1/events?device=phone", { body })).toMatchObject({
    status: 503,
    retryAfter: "5",
    body: { message: expect.stringContaining("disk is full") }
  })
  appendFileSync(user.at("log"), switches("line", 200))
  await until(() => heard.some(({ window_id }) => window_id === "local-200"))
  expect((await daemon.call("/v1/events?device=phone", { body })).status).toBe(503)
  expect((await daemon.status()).daemon).toMatchObject({
    state: "Recording",
    store_failure: expect.stringContaining("disk is full")
  })

  rmSync(filler)
  await until(async () => (await daemon.status()).daemon.store_failure === null)
  expect((await daemon.call("/v1/events?device=phone", { body })).body).toMatchObject({ accepted: 0, repeated: 200 })
  const apps = await until(async () => {
    const stored = eventsIn((await daemon.call("/v1/traces")).body.records).map(({ app }) => app)
    return stored.length >= 400 && stored
  })
  expect([apps.length, new Set(apps).size]).toEqual([400, 400])
  expect(daemon.log.match(/could not keep|storing again/g)).toEqual(["could not keep", "storing again"])
})

/** Sends a request's head, and leaves the body to the test. */
const begin = (daemon, header) => {
  const { hostname, port } = new URL(daemon.url)
  const socket = connect(Number(port), hostname).on("error", () => {})
  socket.write(
    `POST /v1/events HTTP/1.1\r\nHost: ${hostname}\r\nAuthorization: Bearer ${daemon.token}\r\n${header}\r\n\r\n`
  )
  return { socket, status: once(socket, "data").then(([head]) => String(head).split(" ")[1]) }
}

it("refuses a slow, an endless and an oversized request, takes none of their rows, and serves others meanwhile", async () => {
  const user = home()
  const daemon = await user.start(["http"], { DIPECS_HTTP_UPLOAD_TIMEOUT_SECS: "3", DIPECS_HTTP_MAX_UPLOAD_MB: "1" })
  const rows = switches("refused", 500)
  const slow = begin(daemon, "Content-Length: 100000")
  slow.socket.write(rows)
  const oversized = begin(daemon, `Content-Length: ${2 ** 40}`)
  const endless = begin(daemon, "Transfer-Encoding: chunked")
  const pump = () => {
    while (endless.socket.writable && endless.socket.write(`${rows.length.toString(16)}\r\n${rows}\r\n`));
  }
  endless.socket.on("drain", pump)
  pump()
  expect((await daemon.call("/v1/events", { body: switches("taken", 1) })).status).toBe(200)
  expect(await Promise.all([slow.status, oversized.status, endless.status])).toEqual(["408", "413", "413"])
  await until(() => endless.socket.destroyed || endless.socket.readableEnded)

  begin(daemon, "Content-Length: 100")
  await daemon.listen(() => {})
  expect(await daemon.stop()).toBe(0)
  expect(user.apps()).toEqual(["taken0"])
})

it("cuts off a listener that has stopped reading", async () => {
  const daemon = await home().start(["stdin"])
  const stream = await daemon.open("/v1/decisions")
  daemon.child.stdin.write(`${[...lines("sparse", 25_000)].join("\n")}\n`)
  await daemon.accepted(25_000, 120_000)
  await new Promise((closed) =>
    stream
      .on("error", () => {})
      .on("close", closed)
      .resume()
  )
  expect((await daemon.call("/healthz")).status).toBe(200)
})

it("hears a phone whose clock is set back together with ours", async () => {
  const [adb, user] = [phones(), home()]
  const phone = adb.add("A")
  const daemon = await user.start(["adb"], { ...adb.env, NODE_OPTIONS: `--require ${root}/bench/programs/soaked.cjs` })
  const follows = () => phone.commands().filter((line) => line.includes("'-T'")).length
  await until(follows)
  writeFileSync(user.at("clock"), `${-hour}`)
  daemon.child.kill("SIGUSR2")
  await daemon.status()
  // Dated before the change, so that it is still heard, and has the phone asked for its time.
  const ms = phone.now()
  phone.shiftClock(-3600)
  for (const state of [0, 1]) phone.log("screen_toggled", state, { ms })
  await until(() => follows() > 1)
  phone.open("org.mail")
  await until(() => user.json("traces").some(({ foreground }) => foreground === "org.mail"))
})
