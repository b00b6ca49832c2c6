/** Stands in for the phone app's action socket, as its source has it. */
import { createHmac } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:net"
import { onTestFinished } from "vitest"

/** `mode` may be changed: `answer`, `await_end`, `stall`, `hang_up`, `babble` or `error`. */
export const bridge = async (token = "sécret token") => {
  const app = { mode: "answer", ran: [], connections: 0, failures: 0, token }
  const isValid = ({ action, auth, expires_at_ms: end, issued_at_ms: start }) => {
    const lines = `dipecs.android.bridge.execute.v1\nissued_at_ms:${start}\nexpires_at_ms:${end}\naction:${Buffer.from(action).length}:${action}`
    const isFresh = start < end && end - start <= 300_000 && Math.abs(Date.now() - start) < 30_000
    return isFresh && auth.hmac_sha256 === createHmac("sha256", app.token).update(lines).digest("hex")
  }
  const answer = (socket, request) => {
    const isGood = request.message_type === "ping" ? request.auth_token === app.token : isValid(request)
    app.failures = isGood ? 0 : app.failures + 1
    if (request.message_type === "ping") return socket.end(isGood ? '{"status":"ok","message":"pong"}' : "")
    if (!isGood) return socket.end('{"status":"rejected","error":"bad hmac"}')
    const { action_type, target } = JSON.parse(request.action).action
    app.ran.push(`${action_type} ${target}`)
    const replies = { hang_up: "", babble: "x".repeat(200_000), error: '{"status":"error","error":"/private/path"}' }
    if (app.mode !== "stall") socket.end(replies[app.mode] ?? '{"status":"ok"}')
  }
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let text = ""
    app.connections++
    onTestFinished(() => void socket.destroy())
    socket.setEncoding("utf8").on("error", () => {})
    socket.on(
      "data",
      (chunk) => (text += chunk).endsWith("}") && app.mode !== "await_end" && answer(socket, JSON.parse(text))
    )
    socket.on("end", () =>
      text === "" ? app.failures++ : app.mode === "await_end" && answer(socket, JSON.parse(text))
    )
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  const { port } = server.address()
  const env = { DIPECS_ANDROID_ACTION_BRIDGE_PORT: String(port), DIPECS_ANDROID_ACTION_BRIDGE_TOKEN: token }
  return Object.assign(app, { port, env, close: () => server.close() })
}
