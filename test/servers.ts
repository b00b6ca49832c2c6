import { once } from "node:events"
import { createServer } from "node:http"
import { buffer } from "node:stream/consumers"
import { onTestFinished } from "vitest"

/** A server on loopback that notes each request. `answer` gets it with its response, and may be replaced. */
export const serve = async (answer) => {
  const peer = { requests: [], answer, url: "" }
  const server = createServer(async (incoming, response) => {
    const bytes = await buffer(incoming).catch(() => Buffer.alloc(0))
    const request = { path: incoming.url, headers: incoming.headers, text: bytes.toString(), atMs: Date.now() }
    peer.answer(request, response, peer.requests.push(request))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close().closeAllConnections())
  peer.url = `http://127.0.0.1:${server.address().port}`
  return peer
}

export const status =
  (code, body = "", headers = {}) =>
  (_, response) =>
    response.writeHead(code, headers).end(body)

export const completion = (content, choice = {}) =>
  status(
    200,
    JSON.stringify({
      choices: [{ message: { content }, finish_reason: "stop", ...choice }],
      usage: { prompt_tokens: 400, completion_tokens: 50 }
    })
  )

export const proposing = (...targets) =>
  JSON.stringify({
    intents: [
      {
        intent_type: "CheckNotification",
        app: "chat",
        confidence: 0.9,
        risk_level: "Low",
        reason: "file_shared",
        suggested_actions: targets.map((target) => ({
          action_type: target.split(" ")[0],
          target: target.split(" ")[1],
          urgency: "Immediate"
        }))
      }
    ]
  })

export const good = proposing("PreWarmProcess pkg:chat")

export const key = "sk-hush0123456789"
export const cloudAt = ({ url }, more) => ({
  DIPECS_CLOUD_LLM_ENDPOINT: `${url}/v1`,
  DIPECS_CLOUD_LLM_MODEL: "tiny",
  DIPECS_CLOUD_LLM_API_KEY: key,
  ...more
})
