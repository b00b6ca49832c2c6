/** The cloud model for a command. This module is loaded on demand. */
import * as NodeHttpClient from "@effect/platform-node/NodeHttpClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { CloudLlm } from "../../src/backends/CloudLlm.ts"
import * as Ask from "./Ask.ts"
import * as OpenAiCompatible from "./OpenAiCompatible.ts"

export const layer: Layer.Layer<CloudLlm> = Layer.provide(OpenAiCompatible.layer, NodeHttpClient.layerNodeHttp)

export const ask = (...args: Parameters<typeof Ask.run>): Effect.Effect<string, Ask.AskError> =>
  Effect.provide(Ask.run(...args), NodeHttpClient.layerNodeHttp)
