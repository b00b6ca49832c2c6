#!/usr/bin/env node
// Stands in for adb. Each folder of $PHONES is a phone, which Phones.ts writes.
import { spawn } from "node:child_process"
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

const root = process.env.PHONES
const read = (...path) => readFileSync(join(root, ...path), "utf8")
const phones = () =>
  readdirSync(root)
    .filter((name) => existsSync(join(root, name, "link.json")))
    .map((name) => ({ ...JSON.parse(read(name, "link.json")), folder: join(root, name) }))
    .filter(({ state }) => state !== "unplugged")
const listing = () =>
  phones()
    .map(({ serial, state }) => `${serial}\t${state}\n`)
    .join("")

const fail = (message) => {
  process.stderr.write(`${message}\n`)
  process.exit(1)
}

const refusal = (state) =>
  ({
    offline: "device offline",
    authorizing: "device still authorizing",
    connecting: "device still connecting",
    unauthorized:
      "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set\nTry 'adb kill-server' if that seems wrong.\nOtherwise check for a confirmation dialog on your device."
  })[state] ?? `insufficient permissions for device: ${state}`

/** Calls `tick` until the server or the test is gone, and then `end`. */
const whileServed = (tick, end) => {
  const server = read("server")
  setInterval(() => {
    try {
      return read("server") === server ? tick() : end()
    } catch {
      end()
    }
  }, 20)
}

const args = process.argv.slice(2)
const serial = args[0] === "-s" ? args.splice(0, 2)[1] : undefined

const chosen = () => {
  const [phone, other] = phones().filter((each) => serial === undefined || each.serial === serial)
  if (!phone) fail(serial === undefined ? "adb: no devices/emulators found" : `adb: device '${serial}' not found`)
  if (other) fail("adb: more than one device/emulator")
  return phone.state === "device" ? phone : fail(`adb: ${refusal(phone.state)}`)
}

const commands = {
  version: () => console.log("Android Debug Bridge version 1.0.41\nVersion 35.0.2-12147458"),
  "start-server": () => {},
  "get-state": () => console.log(chosen().state),
  devices: () => console.log(`List of devices attached\n${listing()}`),
  "track-devices": () => {
    let sent
    whileServed(
      () => {
        const list = listing()
        if (list !== sent) process.stdout.write(Buffer.byteLength(list).toString(16).padStart(4, "0") + list)
        sent = list
      },
      () => process.exit(0)
    )
  },
  shell: (...words) => {
    const { api, folder, link } = chosen()
    const line = words.join(" ")
    appendFileSync(join(folder, "commands.jsonl"), `${JSON.stringify(line)}\n`)
    const PATH = [join(folder, "bin"), join(import.meta.dirname, "tools"), process.env.PATH].join(":")
    const env = { PATH, PHONE: folder, API: api }
    const shell = spawn("/bin/sh", ["-c", line], { cwd: folder, env, stdio: "inherit", detached: true })
    const end = (status) => {
      try {
        process.kill(-shell.pid, "SIGKILL")
      } catch {}
      process.exit(status)
    }
    shell.on("exit", (status) => end(status ?? 255))
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => end(255))
    whileServed(
      () => phones().some((each) => each.folder === folder && each.link === link) || end(255),
      () => end(255)
    )
  }
}

;(commands[args[0]] ?? (() => fail(`adb: unknown command ${args[0]}`)))(...args.slice(1))
