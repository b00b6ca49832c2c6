/** The phone app's action socket: one JSON request for each connection, and one reply. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { createHmac } from "node:crypto"
import { connect } from "node:net"
import type { Config } from "../../../schema/Config.ts"
import type { ActionType } from "../../../schema/Intent.ts"
import { minuteMs } from "../../../schema/Time.ts"

type Address = Config["android_action_bridge"]

/** Only after `unreached` is it certain that the app did nothing. */
export type Answer = "ok" | "rejected" | "error" | "silence" | "unreached"

const lifeMs = minuteMs
const connectMs = 3000
const replyMs = 8000
const maxReplyChars = 65_536

/** The app answers once it has a whole request. `adb forward` takes a half-close for the end, and drops the answer, so that comes late. */
const halfCloseMs = 2000

const decodeReply = Schema.decodeOption(
  Schema.fromJsonString(Schema.Struct({ status: Schema.Literals(["ok", "rejected", "error"]) }))
)

export const ping = (token: string): object => ({ message_type: "ping", auth_token: token })

export const execute = (token: string, action_type: ActionType, target: string, nowMs: number): object => {
  const action = JSON.stringify({ action: { action_type, target, urgency: "Immediate" } })
  const [issued_at_ms, expires_at_ms] = [nowMs, nowMs + lifeMs]
  const signed = [
    "dipecs.android.bridge.execute.v1",
    `issued_at_ms:${issued_at_ms}`,
    `expires_at_ms:${expires_at_ms}`,
    `action:${Buffer.byteLength(action)}:${action}`
  ]
  const hmac_sha256 = createHmac("sha256", token).update(signed.join("\n")).digest("hex")
  return { message_type: "execute", issued_at_ms, expires_at_ms, auth: { hmac_sha256 }, action }
}

/** The request is queued before the connection is made, because the app counts an empty one as an attack. */
export const send = ({ host, port }: Address, request: object): Effect.Effect<Answer> =>
  Effect.callback((resume) => {
    let [answer, reply]: [Answer, string] = ["unreached", ""]
    const socket = connect({ host, port }).setEncoding("utf8")
    const timers = [setTimeout(() => socket.connecting && socket.destroy(), connectMs)]
    socket.write(JSON.stringify(request))
    socket.on("connect", () => {
      answer = "silence"
      timers.push(
        setTimeout(() => socket.end(), halfCloseMs),
        setTimeout(() => socket.destroy(), replyMs)
      )
    })
    socket.on("data", (text) => {
      answer = Option.getOrUndefined(decodeReply((reply += text)))?.status ?? answer
      if (answer !== "silence" || reply.length > maxReplyChars) socket.destroy()
    })
    socket.on("error", () => {})
    socket.on("close", () => {
      timers.forEach(clearTimeout)
      resume(Effect.succeed(answer))
    })
    return Effect.sync(() => socket.destroy())
  })
