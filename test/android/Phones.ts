/** Phones behind a stand-in adb. A phone is a folder, which its tools know as $PHONE, beside its API level as $API. */
import { createHash, randomUUID } from "node:crypto"
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { scratch } from "../processes.ts"

const apis = { 10: 29, 11: 30, 12: 31, 13: 33, 14: 34, 15: 35, 16: 36 }
export const versions = Object.keys(apis).map(Number)

const flagBits = {
  ONGOING_EVENT: 0x2,
  ONLY_ALERT_ONCE: 0x8,
  AUTO_CANCEL: 0x10,
  FOREGROUND_SERVICE: 0x40,
  GROUP_SUMMARY: 0x200
}

/** In one step, because tools read meanwhile. */
const put = (path, text, mode = 0o644) => {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(`${path}~`, String(text), { mode })
  renameSync(`${path}~`, path)
}

export class Phone {
  #offsetMs = 0
  #lastMs = 0

  constructor(folder, serial, version) {
    Object.assign(this, { folder, serial, version, api: apis[version] })
    for (const name of ["commands.jsonl", "log.jsonl", "usage"]) this.write(name, "")
    this.write("props/ro.build.version.release", version)
    this.write("props/ro.build.version.sdk", this.api)
    this.write("props/ro.product.cpu.abi", "arm64-v8a")
    this.write("settings/mode_ringer", 2)
    this.shiftClock(0)
    this.zone("UTC")
    this.battery(80)
    this.network("WIFI")
    this.memory(50)
    this.screen(true)
    this.dumpsys("activity", "")
  }

  write(name, text) {
    put(join(this.folder, name), text)
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8")
  }

  /** A script for `sh`, unless it has a `#!` line. `cmd-NAME` and `dumpsys-NAME` answer for one service. */
  tool(name, script) {
    put(join(this.folder, "bin", name), script.startsWith("#!") ? script : `#!/bin/sh\n${script}\n`, 0o755)
  }

  /** Every line that its shell was given. */
  commands() {
    return this.read("commands.jsonl").split("\n").slice(0, -1).map(JSON.parse)
  }

  /** Drops the link. The state is as `adb devices` shows it, such as `offline` or `unauthorized`. */
  plug(state = "device") {
    this.write("link.json", JSON.stringify({ serial: this.serial, api: this.api, state, link: randomUUID() }))
  }

  unplug() {
    this.plug("unplugged")
  }

  unauthorize() {
    this.plug("unauthorized")
  }

  /** Loses the log and the notifications. */
  reboot(state = "device") {
    this.plug("offline")
    this.write("log.jsonl", "")
    rmSync(join(this.folder, "notifications"), { recursive: true, force: true })
    this.plug(state)
  }

  /** Sets how far its clock is ahead of ours. */
  shiftClock(seconds) {
    ;[this.#offsetMs, this.#lastMs] = [seconds * 1000, 0]
    this.write("clock", seconds)
  }

  zone(name) {
    this.write("props/persist.sys.timezone", name)
  }

  /** Its clock, which never gives the same millisecond twice. */
  now() {
    return (this.#lastMs = Math.max(this.#lastMs + 1, Date.now() + this.#offsetMs))
  }

  dumpsys(service, text) {
    this.write(`dumpsys/${service}`, text)
  }

  battery(level, isPlugged = false) {
    const lines = ["AC powered: false", `USB powered: ${isPlugged}`, `status: ${isPlugged ? 2 : 3}`, `level: ${level}`]
    this.dumpsys(
      "battery",
      `Current Battery Service state:\n  ${lines.join("\n  ")}\n  scale: 100\n  Capacity level: 3\n`
    )
  }

  /** `WIFI`, `CELLULAR`, or null for none. */
  network(transport) {
    const agent = `NetworkAgentInfo{network{100}  nc{[ Transports: ${transport} Capabilities: INTERNET&VALIDATED SSID: "SecretWifi"]}}`
    this.dumpsys(
      "connectivity",
      `Active default network: ${transport ? `100\nCurrent Networks:\n  ${agent}` : "none"}\n`
    )
  }

  memory(availablePercent) {
    this.write(
      "proc/meminfo",
      `MemTotal:  4000000 kB\nMemFree:  90000 kB\nMemAvailable:  ${availablePercent * 40_000} kB\n`
    )
  }

  screen(isOn) {
    this.dumpsys("power", `Power Manager State:\n  mWakefulness=${isOn ? "Awake" : "Asleep"}\n`)
  }

  /** Appends to the events log, as the system unless a uid is given. */
  log(tag, payload, { ms = this.now(), pid = 900, uid = 1000 } = {}) {
    appendFileSync(
      join(this.folder, "log.jsonl"),
      `${JSON.stringify({ ms, uid, pid, tag, payload: String(payload) })}\n`
    )
  }

  /** Appends to usagestats. */
  used(type, app, ms = this.now()) {
    appendFileSync(join(this.folder, "usage"), `${ms} type=${type} package=${app}\n`)
  }

  /** The user opens an app. */
  open(app, ms = this.now()) {
    this.used("ACTIVITY_RESUMED", app, ms)
    this.dumpsys("activity", `  ResumedActivity: ActivityRecord{5d1a2f u0 ${app}/.SecretActivity t12}\n`)
    for (const reason of ["resumeTopActivity", "setFocusedTask"])
      this.log(`${this.version === 10 ? "am" : "wm"}_set_resumed_activity`, `[0,${app}/.SecretActivity,${reason}]`, {
        ms
      })
  }

  lock(isLocked) {
    const shown = Number(isLocked)
    if (this.version === 10) return this.log("sysui_status_bar_state", `[${shown},${shown},0,0,1,0]`, { uid: 10_090 })
    const fields = this.version < 13 ? [shown, 0, 0] : this.version === 13 ? [0, shown, 0, 0] : [0, shown, 0, 0, 0]
    this.log("wm_set_keyguard_shown", `[${fields},setKeyguardShown]`)
  }

  /** An app posts or updates a notification. Returns its key. */
  notify(app, { channel = "secret_channel", flags = [], id = 1, isUpdate = false, tag = null, text, title } = {}) {
    const key = `0|${app}|${id}|${tag}|10123`
    const bits = flags.reduce((sum, flag) => sum | flagBits[flag], 0)
    const said = this.version >= 15 ? flags.join("|") || 0 : `0x${bits.toString(16)}`
    const about = `Notification(channel=${channel} ${this.version === 10 ? "pri=0" : "shortcut=null"} contentView=null vibrate=null sound=null defaults=0x0 flags=${said} color=0x00000000 category=msg vis=PRIVATE)`
    const name = `notifications/${createHash("sha1").update(key).digest("hex")}`
    const record = (extra) =>
      `NotificationRecord(0x0246d84f: pkg=${app} user=UserHandle{0} id=${id} tag=${tag} importance=3 key=${key}: ${about})
  uid=10123 userId=0
  key=${key}
  notification=
        tickerText=null
        extras={
            android.title=${extra(title)}
            android.reduced.images=Boolean (true)
            android.text=${extra(text)}
        }
  publicNotification=
        None
  mImportance=DEFAULT
`
    this.write(
      `${name}.record`,
      record((value) => (value === undefined ? "null" : `String (${value})`))
    )
    this.write(
      `${name}.redacted`,
      record(() => "String")
    )
    this.write(`${name}.key`, key)
    const status = `${Number(isUpdate)}${this.version >= 16 ? ",1" : ""}`
    this.log("notification_enqueue", `[10123,4321,${app},${id},${tag ?? "NULL"},0,${about},${status}]`)
    return key
  }
}

/** An adb with no phone yet. `env` makes a command find it on its PATH; `adb` is its path, for the ADB variable. */
export const phones = (root = scratch()) => {
  const adb = join(root, "bin/adb")
  const killServer = () => put(join(root, "server"), randomUUID())
  killServer()
  mkdirSync(dirname(adb))
  put(
    adb,
    `#!/bin/sh\nPHONES='${root}' exec '${process.execPath}' '${join(import.meta.dirname, "adb.js")}' "$@"\n`,
    0o755
  )
  symlinkSync(process.execPath, join(root, "bin/node"))
  let count = 0
  return {
    adb,
    env: { PATH: `${dirname(adb)}:${process.env.PATH}`, ADB: "" },
    /** Ends every running adb command. The next one finds a new server. */
    killServer,
    add: (serial, version = 14, state = "device") => {
      const phone = new Phone(join(root, `phone${count++}`), serial, version)
      phone.plug(state)
      return phone
    }
  }
}
