import { Effect, Logger, Schema } from "effect"
import { HttpClient, HttpClientResponse } from "effect/http"
import { expect, it } from "vitest"
import * as Ask from "../../layers/cloud/Ask.ts"
import * as OpenAiCompatible from "../../layers/cloud/OpenAiCompatible.ts"
import * as Aci from "../../schema/Aci.ts"
import { IntentBatch } from "../../schema/Intent.ts"
import { Settings } from "../../schema/Settings.ts"
import { good } from "../servers.ts"
import { marker } from "./Mangler.ts"
import { spoil } from "./SpoiltJson.ts"

const settings = Schema.decodeSync(Settings)({ cloud_llm: { endpoint: "http://127.0.0.1/v1", model: "tiny" } })

/** No request leaves the process. */
const answering = (answer) =>
  Effect.provideService(
    HttpClient.HttpClient,
    HttpClient.make((request) => Effect.sync(() => HttpClientResponse.fromWeb(request, answer())))
  )

const completion = (message) => ({
  choices: [{ message, finish_reason: "stop" }],
  usage: { prompt_tokens: 400, completion_tokens: 50 }
})

it("gets a sound batch or a typed failure from any answer, and keeps none of its words", async () => {
  const context = { events: [{ kind: "AppTransition", app: "chat" }], utc_offset_min: 0, window_start_ms: 0 }
  const ends = new Set()
  await spoil(500, async ({ either, json, pick }) => {
    const status = pick([200, 200, 200, 200, 307, 400, 401, 429, 500])
    const body = json(completion({ content: either(JSON.parse(good)) }), 40)
    const headers = { "retry-after": pick(["", "-1", "1e9", "9".repeat(400), marker]) }
    const kept = []
    const end = await OpenAiCompatible.make(() => settings).pipe(
      Effect.flatMap((client) => client.decide(context, (call) => kept.push(call))),
      Effect.tap((answer) => Effect.sync(() => kept.push(Schema.decodeSync(IntentBatch)(answer)))),
      Effect.match({ onSuccess: () => "answered", onFailure: (error) => (kept.push(error), error.reason) }),
      answering(() => new Response(body, { status, headers })),
      Effect.provide(Logger.layer([Logger.map(Logger.formatSimple, (line) => kept.push(line))])),
      Effect.runPromise
    )
    ends.add(end)
    expect(JSON.stringify(kept)).not.toContain(marker)
  })
  expect([...ends]).toEqual(expect.arrayContaining(["answered", "nonsense", "other_dialect"]))
})

it("calls only what was offered, or says why not, whatever tools a model asks for", async () => {
  const offers = [{ id: "main.note.add", description: "", risk: "Low", params_schema: { type: "object" } }]
  const called = new Set()
  const call = (id, params) => Effect.sync(() => (called.add(id), Aci.ok(JSON.stringify(params))))
  await spoil(200, async ({ either, json }) => {
    const turn = () => {
      const wanted = { name: "main-note-add", arguments: either({ text: "milk" }) }
      return new Response(json(completion({ content: null, tool_calls: [{ id: "c", function: wanted }] }), 30))
    }
    const { failure } = await Effect.runPromise(
      Effect.result(answering(turn)(Ask.run(settings.cloud_llm, { request: "", offers, call })))
    )
    expect(failure?.message ?? "").not.toContain(marker)
  })
  expect([...called]).toEqual(["main.note.add"])
})
