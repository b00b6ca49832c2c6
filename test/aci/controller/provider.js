// A provider that can misbehave. Its folder holds its list, and what it was asked.
import { randomUUID } from "node:crypto"
import { appendFileSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs"
import { createServer } from "node:net"
import { createInterface } from "node:readline"

process.chdir(process.argv[2])
appendFileSync("starts", `${JSON.stringify({ pid: process.pid, env: process.env })}\n`)
let token
const rotate = () => writeFileSync("token", (token = randomUUID()), { mode: 0o600 })
rotate()
let isDeaf = false

rmSync("socket", { force: true })
createServer((socket) => {
  socket.on("error", () => {})
  createInterface(socket)
    .on("error", () => {})
    .on("line", (line) => {
      const { action, id, params, token: given } = JSON.parse(line)
      const reply = (response) => socket.write(`${JSON.stringify({ id, ...response })}\n`)
      const refuse = (status, code) => reply({ code: status, error: { code, message: code } })
      const list = JSON.parse(readFileSync("list", "utf8"))
      if (isDeaf) return
      if (given !== token) return refuse(401, "unauthorized")
      if (action === "aci.list") return reply({ code: 200, data: list })
      if (!list.some((each) => each?.id === action)) return refuse(404, "unknown_action")
      appendFileSync("calls", `${JSON.stringify(action)}\n`)
      if (params.crash) process.exit(1)
      if (params.log) writeSync(2, params.log)
      if (params.refuse) return refuse(401, "unauthorized")
      if (params.pose) return refuse(202, "pending")
      if (params.relay)
        return reply({ code: 503, error: { code: "unavailable", message: "", detail: { sent: false } } })
      if (params.rotate) rotate()
      if (params.deafen) isDeaf = true
      if (!params.hang) reply({ code: 200, data: params })
    })
}).listen("socket")
